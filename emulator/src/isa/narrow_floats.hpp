// Floats of 16 bits and fewer, as dot and matrix products read them. Branch-free, so that loops over them vectorise.
#pragma once

#include "base/row.hpp"
#include "isa/arithmetic.hpp"

namespace gfxemu {

// The number that the low bits stand for, were no pattern kept for infinities and NaNs.
template <unsigned exponent_bits, unsigned fraction_bits, unsigned bias>
inline f32 finite_value(u32 bits) {
    const u32 magnitude = field(bits, 0, exponent_bits + fraction_bits);
    const u32 normal = (magnitude << (23 - fraction_bits)) + ((127 - bias) << 23);
    const u32 denormal = bits_of(f32(i32(magnitude)) * bit_cast<f32>((128 - bias - fraction_bits) << 23));
    const u32 small = all_or_none(magnitude >> fraction_bits == 0);
    return bit_cast<f32>((denormal & small) | (normal & ~small) | (field(bits, exponent_bits + fraction_bits, 1) << 31));
}

inline f32 from_half(u32 bits) {
    const u32 special = all_or_none((bits & 0x7c00) == 0x7c00) & Ieee<f32>::infinity;
    return bit_cast<f32>(bits_of(finite_value<5, 10, 15>(bits)) | special);
}

inline f32 from_bfloat(u32 bits) { return bit_cast<f32>(bits << 16); }

inline u32 to_bfloat(f32 value) {
    const u32 bits = bits_of(value);
    return (is_nan(value) ? bits | Ieee<f32>::quiet : bits + 0x7fff + field(bits, 16, 1)) >> 16;
}

inline f32 nan_if(bool condition, f32 value) { return bit_cast<f32>(bits_of(value) | (all_or_none(condition) & 0x7fc00000)); }

// CDNA 4 and RDNA 4 have the formats of the Open Compute Project. CDNA 3's have no infinity, and a NaN in place of -0.
inline f32 from_fp8(u32 bits) { return nan_if((bits & 0x7f) == 0x7f, finite_value<4, 3, 7>(bits)); }
inline f32 from_bf8(u32 bits) { return from_half(bits << 8); }
inline f32 from_fp8_fnuz(u32 bits) { return nan_if((bits & 0xff) == 0x80, finite_value<4, 3, 8>(bits)); }
inline f32 from_bf8_fnuz(u32 bits) { return nan_if((bits & 0xff) == 0x80, finite_value<5, 2, 16>(bits)); }

// These have neither infinities nor NaNs.
inline f32 from_fp6(u32 bits) { return finite_value<2, 3, 1>(bits); }
inline f32 from_bf6(u32 bits) { return finite_value<3, 2, 3>(bits); }
inline f32 from_fp4(u32 bits) { return finite_value<2, 1, 1>(bits); }

// A scale is eight bits of exponent. As a double, its product with any float is exact.
inline f64 from_scale(u32 exponent) { return bit_cast<f64>(exponent == 0xff ? u64{0xfff} << 51 : u64{exponent + 1023 - 127} << 52); }

// The inverse of finite_value for the magnitude, to the nearest even. What is too large gives a number past the format's last.
template <unsigned fraction_bits, unsigned bias>
inline u32 nearest_magnitude(f32 value) {
    constexpr unsigned dropped = 23 - fraction_bits;
    const u32 bits = field(bits_of(value), 0, 31);
    if (bits < (128 - bias) << 23) return u32(std::nearbyint(std::ldexp(std::fabs(value), int{bias + fraction_bits - 1})));
    return (bits - ((127 - bias) << 23) + (1U << (dropped - 1)) - 1 + field(bits, dropped, 1)) >> dropped;
}

inline u32 sign_of_byte(f32 value) { return field(bits_of(value), 31, 1) << 7; }

// None of these saturates.
inline u32 to_fp8(f32 value) { return sign_of_byte(value) | lesser(nearest_magnitude<3, 7>(value), 0x7fU); }
inline u32 to_bf8(f32 value) { return sign_of_byte(value) | (is_nan(value) ? 0x7e : lesser(nearest_magnitude<2, 15>(value), 0x7cU)); }

// What is too large, or a NaN, gives the largest.
inline u32 to_fp6(f32 value) { return (sign_of_byte(value) >> 2) | lesser(nearest_magnitude<3, 1>(value), 31U); }
inline u32 to_bf6(f32 value) { return (sign_of_byte(value) >> 2) | lesser(nearest_magnitude<2, 3>(value), 31U); }
inline u32 to_fp4(f32 value) { return (sign_of_byte(value) >> 4) | lesser(nearest_magnitude<1, 1>(value), 7U); }

template <unsigned fraction_bits, unsigned bias>
inline u32 to_fnuz(f32 value) {
    const u32 magnitude = nearest_magnitude<fraction_bits, bias>(value);
    if (magnitude > 0x7f) return 0x80;
    return magnitude == 0 ? 0 : sign_of_byte(value) | magnitude;
}

}  // namespace gfxemu
