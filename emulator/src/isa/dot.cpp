// Dot products within one lane. The ISA does not say how those of floats round, so we round the exact sum once.
#include "isa/lanewise.hpp"
#include "isa/narrow_floats.hpp"

namespace gfxemu {
namespace {

template <unsigned bits, bool is_signed>
i32 item(u32 word, unsigned at) {
    return is_signed ? sign_extend(word >> at, bits) : i32(field(word, at, bits));
}

template <class Sum, unsigned bits, bool a_signed, bool b_signed>
Sum products(u32 a, u32 b) {
    Sum sum = 0;
#pragma GCC unroll 8
    for (unsigned at = 0; at < 32; at += bits) sum += Sum(item<bits, a_signed>(a, at)) * Sum(item<bits, b_signed>(b, at));
    return sum;
}

// Returns the form that wraps around.
template <class Result, unsigned bits, bool a_signed, bool b_signed>
Meaning define_integer_dot(std::initializer_list<const char*> opcodes) {
    const Meaning wrapping = lanewise([](u32 a, u32 b, u32 c) { return products<u32, bits, a_signed, b_signed>(a, b) + c; });
    const Meaning clamping =
        lanewise([](u32 a, u32 b, Result c) { return saturate<Result>(products<i64, bits, a_signed, b_signed>(a, b) + c); });
    for (const char* opcode : opcodes) {
        define(opcode, wrapping);
        define(opcode + std::string(" clamp"), clamping);
    }
    return wrapping;
}

template <f32 (*widen)(u32)>
f32 float_dot(u32 a, u32 b, f32 c) {
    return f32(f64{widen(a)} * widen(b) + f64{widen(a >> 16)} * widen(b >> 16) + c);
}

}  // namespace

void define_dots() {
    define("v_dot2c_i32_i16", define_integer_dot<i32, 16, true, true>({"v_dot2_i32_i16"}).with(ReadsResult));
    define("v_dot4c_i32_i8", define_integer_dot<i32, 8, true, true>({"v_dot4_i32_i8", "v_dot4_i32_iu8 ii"}).with(ReadsResult));
    define("v_dot8c_i32_i4", define_integer_dot<i32, 4, true, true>({"v_dot8_i32_i4", "v_dot8_i32_iu4 ii"}).with(ReadsResult));
    define_integer_dot<u32, 16, false, false>({"v_dot2_u32_u16"});
    define_integer_dot<u32, 8, false, false>({"v_dot4_u32_u8"});
    define_integer_dot<u32, 4, false, false>({"v_dot8_u32_u4"});
    define_integer_dot<i32, 8, false, false>({"v_dot4_i32_iu8 uu"});
    define_integer_dot<i32, 8, true, false>({"v_dot4_i32_iu8 iu"});
    define_integer_dot<i32, 8, false, true>({"v_dot4_i32_iu8 ui"});

    const Meaning halves = lanewise([](u32 a, u32 b, f32 c) { return float_dot<from_half>(a, b, c); }).with(PackedHalves);
    define("v_dot2_f32_f16", halves);
    define("v_dot2c_f32_f16", halves.with(ReadsResult));
    define("v_dot2_f16_f16", halves.takes(Type::U32, Type::U32, Type::F16).returns(Type::F16));
    const Meaning bfloats = lanewise([](u32 a, u32 b, f32 c) { return float_dot<from_bfloat>(a, b, c); });
    define("v_dot2_f32_bf16", bfloats.with(PlainBits));
    define("v_dot2_f32_bf16", bfloats.since(Generation::Rdna3));
    define("v_dot2c_f32_bf16", bfloats.with(PlainBits | ReadsResult));
    define("v_dot2_bf16_bf16", lanewise([](u32 a, u32 b, u32 c) { return to_bfloat(float_dot<from_bfloat>(a, b, from_bfloat(c))); })
                                   .takes(Type::U32, Type::U32, Type::Bits16)
                                   .returns(Type::Bits16));
}

}  // namespace gfxemu
