// Vector arithmetic on floats. Halves are computed as floats and rounded afterwards, which is exact for all but a fused sum.
#include "isa/arithmetic.hpp"
#include "isa/lanewise.hpp"

// Their later versions would keep the library out of images with an older C library.
asm(".symver exp2f, exp2f@GLIBC_2.2.5");
asm(".symver log2, log2@GLIBC_2.2.5");

namespace gfxemu {
namespace {

template <class T>
const char* const suffix = sizeof(T) == 8 ? "_f64" : "_f32";

// Defines the opcode for T, and for halves too if T is f32.
template <class T>
void define_sizes(const std::string& name, const Meaning& meaning, u32 half_traits = 0) {
    define(name + suffix<T>, meaning);
    if (sizeof(T) == 4) define(name + "_f16", meaning.on(Type::F16).with(half_traits));
}

// The three spellings of a multiply-add: with three sources, with the destination as the third, and with a constant.
void define_multiply_add(const std::string& plain, const std::string& accumulating, const std::string& type, const Meaning& meaning) {
    define("v_" + plain + type, meaning);
    define("v_" + accumulating + type, meaning.with(ReadsResult));
    define("v_" + plain + "ak" + type, meaning);
    define("v_" + plain + "mk" + type, meaning);
}

// To the nearest half, with no denormals.
f32 as_normal_half(f32 value) {
    const u32 magnitude = magnitude_of(value);
    const u32 rounded = (magnitude + 0xfff + ((magnitude >> 13) & 1)) & ~0x1fffU;
    const u32 unless_small = rounded > bits_of(65504.F) ? Ieee<f32>::infinity : rounded;
    const u32 in_range = rounded < bits_of(0x1p-14F) ? 0 : unless_small;
    return is_nan(value) ? value : bit_cast<f32>((bits_of(value) & Ieee<f32>::sign) | in_range);
}

// Zero times anything is zero.
f32 legacy_product(f32 a, f32 b) { return ((a == 0) | (b == 0)) ? 0.F : a * b; }

void define_multiply_adds() {
    const Meaning unfused = lanewise([](f32 a, f32 b, f32 c) { return a * b + c; }).in_mode(FloatMode::Flushing);
    const Meaning fused = lanewise([](f32 a, f32 b, f32 c) { return std::fma(a, b, c); });
    const Meaning unfused_half = lanewise([](f32 a, f32 b, f32 c) {
                                     return as_normal_half(as_normal_half(as_normal_half(a) * as_normal_half(b)) + as_normal_half(c));
                                 }).on(Type::F16);
    const Meaning fused_half = lanewise([](f32 a, f32 b, f32 c) { return add_rounding_to_odd(a * b, c); }).on(Type::F16);
    define_multiply_add("mad", "mac", "_f32", unfused);
    define_multiply_add("fma", "fmac", "_f32", fused);
    define_multiply_add("fma", "fmac", "_f64", lanewise([](f64 a, f64 b, f64 c) { return std::fma(a, b, c); }));
    define_multiply_add("mad", "mac", "_f16", unfused_half.with(KeepsHalf));
    define_multiply_add("fma", "fmac", "_f16", fused_half.with(KeepsHalf));
    define("v_mad_legacy_f16", unfused_half);
    define("v_fma_legacy_f16", fused_half);
    define("v_pk_fma_f16", fused_half.in_form(Form::Packed));
    define("v_pk_fmac_f16", fused_half.in_form(Form::Packed).with(ReadsResult));
    define("v_pk_fma_f32", fused.in_form(Form::Packed));

    for (const auto& [name, meaning] : {std::pair{"v_mad_mix", unfused}, std::pair{"v_fma_mix", fused.in_mode(FloatMode::Single)}}) {
        const Meaning mixed = meaning.in_form(Form::Mixed);
        define(name + std::string("_f32"), mixed);
        define(name + std::string("lo_f16"), mixed.returns(Type::F16).with(KeepsHalf));
        define(name + std::string("hi_f16"), mixed.returns(Type::F16).with(KeepsHalf | HighHalf));
    }

    define("v_mul_legacy_f32", lanewise([](f32 a, f32 b) { return legacy_product(a, b); }));
    const Meaning fused_legacy = lanewise([](f32 a, f32 b, f32 c) { return ((a == 0) | (b == 0)) ? c + 0.F : std::fma(a, b, c); });
    define_multiply_add("fma", "fmac", "_legacy_f32", fused_legacy);
    define("v_mad_legacy_f32", lanewise([](f32 a, f32 b, f32 c) { return legacy_product(a, b) + c; }).in_mode(FloatMode::Flushing));
}

template <class T>
void define_sum_and_product() {
    for (const auto& [name, meaning] :
         {std::pair{"add", lanewise([](T a, T b) { return a + b; })}, std::pair{"mul", lanewise([](T a, T b) { return a * b; })}}) {
        define_sizes<T>(std::string("v_") + name, meaning);
        define_sizes<T>(std::string("v_pk_") + name, meaning.in_form(Form::Packed));
    }
}

template <class T, bool maximum>
void define_extreme(const std::string& name) {
    const Meaning flushing = lanewise([](T a, T b) { return flushed(extreme<maximum>(a, b)); }).since(Generation::Vega);
    define_sizes<T>("v_" + name, lanewise([](T a, T b) { return extreme<maximum>(a, b); }));
    define_sizes<T>("v_" + name, flushing);
    define_sizes<T>("v_" + name, lanewise([](T a, T b) { return flushed(extreme_number<maximum>(a, b)); }).since(Generation::Rdna4));
    if constexpr (sizeof(T) == 4) {
        define("v_pk_" + name + "_f16", flushing.on(Type::F16).in_form(Form::Packed));
        define_sizes<T>("v_" + name + "3", lanewise([](T a, T b, T c) { return extreme<maximum>(extreme<maximum>(a, b), c); }), KeepsHalf);
        define_sizes<T>(maximum ? "v_maxmin" : "v_minmax",
                        lanewise([](T a, T b, T c) { return flushed(extreme<!maximum>(extreme<maximum>(a, b), c)); }));
    }
}

// As IEEE 754-2019 has it: any NaN wins.
template <bool maximum>
f32 strict_extreme(f32 a, f32 b) {
    const f32 unless_a = is_nan(b) ? quieted(b) : extreme_number<maximum>(a, b);
    return is_nan(a) ? quieted(a) : unless_a;
}

template <bool maximum>
void define_strict_extreme(const std::string& name) {
    const Meaning meaning =
        lanewise([](f32 a, f32 b, f32 c) { return flushed(strict_extreme<maximum>(strict_extreme<maximum>(a, b), c)); });
    define("v_" + name + "3_f32", meaning);
    define("v_pk_" + name + "3_f16", meaning.on(Type::F16).in_form(Form::Packed));
}

f32 median_number(f32 a, f32 b, f32 c) {
    const f32 low = extreme<false>(a, b);
    if (is_nan(a) || is_nan(b) || is_nan(c)) return extreme<false>(low, c);
    return extreme<true>(low, extreme<false>(extreme<true>(a, b), c));
}

template <class T>
T fraction_below(T value, T limit) {
    const T fraction = value - std::floor(value);
    return fraction > limit ? limit : fraction;
}

template <class T>
i32 exponent_of(T value) {
    int exponent = 0;
    if (value != 0 && std::isfinite(value)) std::frexp(value, &exponent);
    return exponent;
}

template <class T>
T mantissa_of(T value) {
    int exponent = 0;
    return value == 0 ? flushed(value) : std::frexp(value, &exponent);
}

// In a wider type the product is exact, so only the conversion rounds.
f32 scale_by_power(f32 value, i32 power) { return f32(f64{value} * bit_cast<f64>(u64(median(-400, power, 400) + 1023) << 52)); }
f64 scale_by_power(f64 value, i32 power) { return std::ldexp(flushed(value), power); }

template <class T>
void define_parts() {
    const FloatMode nearest = sizeof(T) == 8 ? FloatMode::DoubleNearest : FloatMode::SingleNearest;
    define_sizes<T>("v_floor", lanewise([](T a) { return std::floor(a); }));
    define_sizes<T>("v_ceil", lanewise([](T a) { return std::ceil(a); }));
    define_sizes<T>("v_trunc", lanewise([](T a) { return std::trunc(a); }));
    define_sizes<T>("v_rndne", lanewise([](T a) { return std::nearbyint(a); }).in_mode(nearest));
    define_sizes<T>("v_frexp_mant", lanewise([](T a) { return mantissa_of(a); }));

    const Meaning exponent = lanewise([](T a) { return exponent_of(a); });
    const Meaning scale = lanewise([](T a, i32 power) { return scale_by_power(a, power); });
    define(std::string("v_frexp_exp_i32") + suffix<T>, exponent);
    define(std::string("v_ldexp") + suffix<T>, scale);
    define(std::string("v_fract") + suffix<T>, lanewise([](T a) { return fraction_below(a, 1 - std::numeric_limits<T>::epsilon() / 2); }));
    if constexpr (sizeof(T) == 4) {
        define("v_frexp_exp_i16_f16", exponent.takes(Type::F16).returns(Type::I16));
        define("v_ldexp_f16", scale.takes(Type::F16, Type::I16).returns(Type::F16));
        define("v_fract_f16", lanewise([](f32 a) { return fraction_below(a, 1 - 0x1p-11F); }).on(Type::F16));
    }
}

// Of an angle in turns. Exact at each quarter turn.
f64 sine_of_turns(f64 turns) {
    constexpr f64 turn = 6.283185307179586;
    const f64 reduced = turns - std::round(turns);
    if (reduced == 0) return turns == 0 ? turns : 0;
    const f64 mirrored = (reduced > 0 ? 0.5 : -0.5) - reduced;
    return std::sin(turn * (std::abs(reduced) > 0.25 ? mirrored : reduced));
}

// The hardware approximates these to about one unit in the last place, by tables that are not published. We round the true value.
void define_approximations() {
    const auto define_both = [](const std::string& name, const Meaning& meaning) {
        define(name + "_f32", meaning.in_mode(FloatMode::Flushing));
        define(name + "_f16", meaning.on(Type::F16));
    };
    const Meaning reciprocal = lanewise([](f32 a) { return 1 / a; });
    define_both("v_rcp", reciprocal);
    define_both("v_rcp_iflag", reciprocal);
    define_both("v_sqrt", lanewise([](f32 a) { return std::sqrt(a); }));
    define_both("v_rsq", lanewise([](f32 a) { return f32(1 / std::sqrt(f64{a})); }));
    define_both("v_exp", lanewise([](f32 a) { return std::exp2(a); }));
    define_both("v_log", lanewise([](f32 a) { return f32(std::log2(f64{a})); }));
    define_sizes<f32>("v_sin", lanewise([](f32 a) { return f32(sine_of_turns(a)); }));
    define_sizes<f32>("v_cos", lanewise([](f32 a) { return f32(sine_of_turns(f64{a} - std::round(a) + 0.25)); }));
    define("v_rcp_f64", lanewise([](f64 a) { return 1 / a; }));
    define("v_sqrt_f64", lanewise([](f64 a) { return std::sqrt(a); }));
    define("v_rsq_f64", lanewise([](f64 a) { return 1 / std::sqrt(a); }));
}

}  // namespace

void define_float() {
    define_sum_and_product<f32>();
    define_sum_and_product<f64>();
    define_sizes<f32>("v_sub", lanewise([](f32 a, f32 b) { return a - b; }));
    define_sizes<f32>("v_subrev", lanewise([](f32 a, f32 b) { return b - a; }));
    define_multiply_adds();
    define_extreme<f32, false>("min");
    define_extreme<f32, true>("max");
    define_extreme<f64, false>("min");
    define_extreme<f64, true>("max");
    define_strict_extreme<false>("minimum");
    define_strict_extreme<true>("maximum");
    define_sizes<f32>("v_med3", lanewise([](f32 a, f32 b, f32 c) { return median_number(a, b, c); }), KeepsHalf);
    define_parts<f32>();
    define_parts<f64>();
    define_approximations();
}

}  // namespace gfxemu
