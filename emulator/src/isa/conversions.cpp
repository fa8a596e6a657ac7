// Conversions between vector types.
#include "isa/arithmetic.hpp"
#include "isa/lanewise.hpp"
#include "isa/narrow_floats.hpp"

namespace gfxemu {
namespace {

template <class To, class From>
Meaning cast() {
    return lanewise([](From a) { return To(a); });
}

template <class To, class From>
Meaning truncate() {
    return lanewise([](From a) { return to_integer<To>(a); });
}

template <unsigned index>
Meaning from_byte() {
    return lanewise([](u32 a) { return f32(i32((a >> (8 * index)) & 0xff)); });
}

template <u32 (*narrow)(f32)>
Meaning to_two_bytes(Generation since) {
    const Meaning meaning = lanewise([](f32 a, f32 b) { return narrow(a) | (narrow(b) << 8); });
    return meaning.returns(Type::U16).with(KeepsHalf).in_mode(FloatMode::SingleNearest).since(since);
}

template <f32 (*widen)(u32)>
void define_widening(const std::string& format, Generation since) {
    define("v_cvt_f32_" + format, lanewise([](u32 a) { return widen(a); }).since(since));
    const Meaning pair = lanewise([](u32 a) { return join(bits_of(widen(a)), bits_of(widen(a >> 8))); });
    define("v_cvt_pk_f32_" + format, pair.takes(Type::U16).since(since));
}

u32 signed_norm(f32 value) { return u32(to_integer<i32>(std::nearbyint(median(-1.F, is_nan(value) ? 0 : value, 1.F) * 32767))); }
u32 unsigned_norm(f32 value) { return to_integer<u16>(std::nearbyint(value * 65535)); }

void define_packing() {
    const auto define_picking = [](const char* opcode, const Meaning& meaning) { define(opcode, meaning.flows(Flow::All)); };
    define_picking("v_cvt_pkrtz_f16_f32", lanewise([](f32 a, f32 b) {
                       return pack_halves(float_to_half(a, Rounding::TowardZero), float_to_half(b, Rounding::TowardZero));
                   }));
    define_picking("v_cvt_pk_f16_f32", lanewise([](f32 a, f32 b) {
                       return pack_halves(float_to_half(a, Rounding::Nearest), float_to_half(b, Rounding::Nearest));
                   }));
    define_picking("v_cvt_pk_bf16_f32", lanewise([](f32 a, f32 b) { return pack_halves(to_bfloat(a), to_bfloat(b)); }));
    define_picking("v_cvt_pknorm_i16_f32", lanewise([](f32 a, f32 b) { return pack_halves(signed_norm(a), signed_norm(b)); }));
    define_picking("v_cvt_pknorm_u16_f32", lanewise([](f32 a, f32 b) { return pack_halves(unsigned_norm(a), unsigned_norm(b)); }));
    define_picking("v_cvt_pk_u16_u32", lanewise([](u32 a, u32 b) { return pack_halves(saturate<u16>(a), saturate<u16>(b)); }));
    define_picking("v_cvt_pk_i16_i32", lanewise([](i32 a, i32 b) { return pack_halves(u32(saturate<i16>(a)), u32(saturate<i16>(b))); }));
    define_picking("v_cvt_pk_u8_f32", lanewise([](f32 a, u32 index, u32 word) {
                       const unsigned shift = 8 * (index & 3);
                       return u32(replace_bits(word, 0xffU << shift, u32{to_integer<u8>(std::nearbyint(a))} << shift));
                   }));
}

}  // namespace

void define_conversions() {
    define("v_cvt_f32_i32", cast<f32, i32>());
    define("v_cvt_f32_u32", cast<f32, u32>());
    define("v_cvt_f64_i32", cast<f64, i32>());
    define("v_cvt_f64_u32", cast<f64, u32>());
    define("v_cvt_f32_f64", cast<f32, f64>());
    define("v_cvt_f64_f32", cast<f64, f32>());
    define("v_cvt_f32_f16", cast<f32, f32>().takes(Type::F16));
    define("v_cvt_f32_bf16", lanewise([](u32 a) { return from_bfloat(a); }).takes(Type::Bits16).with(PlainBits));
    define("v_cvt_f16_f32", cast<f32, f32>().returns(Type::F16));
    define("v_cvt_f16_i16", cast<f32, i32>().takes(Type::I16).returns(Type::F16));
    define("v_cvt_f16_u16", cast<f32, i32>().takes(Type::U16).returns(Type::F16));
    define("v_cvt_i32_i16", cast<i32, i32>().takes(Type::I16));
    define("v_cvt_u32_u16", cast<i32, i32>().takes(Type::U16));
    define("v_cvt_f32_ubyte0", from_byte<0>());
    define("v_cvt_f32_ubyte1", from_byte<1>());
    define("v_cvt_f32_ubyte2", from_byte<2>());
    define("v_cvt_f32_ubyte3", from_byte<3>());
    define("v_cvt_off_f32_i4", lanewise([](u32 a) { return f32(sign_extend(a, 4)) / 16; }));

    define("v_cvt_i32_f32", truncate<i32, f32>());
    define("v_cvt_u32_f32", truncate<u32, f32>());
    define("v_cvt_i32_f64", truncate<i32, f64>());
    define("v_cvt_u32_f64", truncate<u32, f64>());
    define("v_cvt_i16_f16",
           lanewise([](f32 a) { return median(-0x8000, to_integer<i32>(a), 0x7fff); }).takes(Type::F16).returns(Type::I16));
    define("v_cvt_u16_f16", lanewise([](f32 a) { return median(0, to_integer<i32>(a), 0xffff); }).takes(Type::F16).returns(Type::U16));
    define("v_cvt_flr_i32_f32", lanewise([](f32 a) { return to_integer<i32>(std::floor(a)); }));
    define("v_cvt_rpi_i32_f32", lanewise([](f32 a) { return to_integer<i32>(std::floor(f64{a} + 0.5)); }));
    define("v_cvt_pk_fp8_f32", to_two_bytes<to_fnuz<3, 8>>(Generation::Cdna3));
    define("v_cvt_pk_bf8_f32", to_two_bytes<to_fnuz<2, 16>>(Generation::Cdna3));
    define("v_cvt_pk_fp8_f32", to_two_bytes<to_fp8>(Generation::Cdna4));
    define("v_cvt_pk_bf8_f32", to_two_bytes<to_bf8>(Generation::Cdna4));
    define_widening<from_fp8_fnuz>("fp8", Generation::Cdna3);
    define_widening<from_bf8_fnuz>("bf8", Generation::Cdna3);
    define_widening<from_fp8>("fp8", Generation::Cdna4);
    define_widening<from_bf8>("bf8", Generation::Cdna4);
    define_packing();
}

}  // namespace gfxemu
