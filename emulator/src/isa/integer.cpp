// Vector arithmetic on integers.
#include "isa/arithmetic.hpp"
#include "isa/lanewise.hpp"

namespace gfxemu {
namespace {

u32 u24(u32 value) { return value & 0xffffff; }
i32 i24(u32 value) { return sign_extend(value, 24); }

// A 16-bit opcode and its packed form, from the 32-bit meaning.
void define_16_bit(const std::string& name, const Meaning& meaning, Type type) {
    define("v_" + name, meaning.on(type));
    define("v_pk_" + name, meaning.on(type).in_form(Form::Packed));
}

// The carry is the top bit of these, as in a full adder.
Flagged<u32> add_with_carry(u32 a, u32 b, Bit carry) {
    const u32 sum = a + b - carry.word;
    return {sum, (a & b) | ((a | b) & ~sum)};
}

Flagged<u32> subtract_with_borrow(u32 a, u32 b, Bit borrow) {
    const u32 difference = a - b + borrow.word;
    return {difference, (~a & b) | (~(a ^ b) & difference)};
}

void define_sums() {
    const Meaning add = lanewise([](u32 a, u32 b) { return a + b; });
    const Meaning subtract = lanewise([](u32 a, u32 b) { return a - b; });
    const Meaning subtract_reversed = lanewise([](u32 a, u32 b) { return b - a; });
    define("v_add_u32", add);
    define("v_add_i32", add);
    define("v_sub_u32", subtract);
    define("v_sub_i32", subtract);
    define("v_subrev_u32", subtract_reversed);
    define("v_add_u32 clamp", lanewise([](u32 a, u32 b) { return a + lesser(b, ~a); }));
    define("v_sub_u32 clamp", lanewise([](u32 a, u32 b) { return a - lesser(a, b); }));
    define("v_subrev_u32 clamp", lanewise([](u32 a, u32 b) { return b - lesser(a, b); }));
    define("v_add_i32 clamp", lanewise([](i32 a, i32 b) { return saturate<i32>(i64{a} + b); }));
    define("v_sub_i32 clamp", lanewise([](i32 a, i32 b) { return saturate<i32>(i64{a} - b); }));
    define_16_bit("add_u16", add.with(Saturates), Type::U16);
    define_16_bit("sub_u16", subtract.with(Saturates), Type::U16);
    define_16_bit("add_i16", add.with(Saturates | KeepsHalf), Type::I16);
    define_16_bit("sub_i16", subtract.with(Saturates | KeepsHalf), Type::I16);
    define("v_subrev_u16", subtract_reversed.on(Type::U16).with(Saturates));

    define("v_add_co_u32", lanewise([](u32 a, u32 b) { return add_with_carry(a, b, Bit{0}); }));
    define("v_sub_co_u32", lanewise([](u32 a, u32 b) { return subtract_with_borrow(a, b, Bit{0}); }));
    define("v_subrev_co_u32", lanewise([](u32 a, u32 b) { return subtract_with_borrow(b, a, Bit{0}); }));
    define("v_addc_co_u32", lanewise([](u32 a, u32 b, Bit c) { return add_with_carry(a, b, c); }));
    define("v_subb_co_u32", lanewise([](u32 a, u32 b, Bit c) { return subtract_with_borrow(a, b, c); }));
    define("v_subbrev_co_u32", lanewise([](u32 a, u32 b, Bit c) { return subtract_with_borrow(b, a, c); }));
    define("v_add_co_u32 clamp", lanewise([](u32 a, u32 b) { return flagged(a + lesser(b, ~a), b > ~a); }));
    define("v_sub_co_u32 clamp", lanewise([](u32 a, u32 b) { return flagged(a - lesser(a, b), b > a); }));
    define("v_subrev_co_u32 clamp", lanewise([](u32 a, u32 b) { return flagged(b - lesser(a, b), a > b); }));

    define("v_add3_u32", lanewise([](u32 a, u32 b, u32 c) { return a + b + c; }));
    define("v_xad_u32", lanewise([](u32 a, u32 b, u32 c) { return (a ^ b) + c; }));
    define("v_lshl_add_u32", lanewise([](u32 a, u32 b, u32 c) { return (a << (b & 31)) + c; }));
    define("v_add_lshl_u32", lanewise([](u32 a, u32 b, u32 c) { return (a + b) << (c & 31); }));
    define("v_lshl_add_u64", lanewise([](u64 a, u32 b, u64 c) { return (a << (b & 7)) + c; }).with(CarriesUp));
}

void define_products() {
    const Meaning multiply = lanewise([](u32 a, u32 b) { return a * b; });
    const Meaning multiply_add = lanewise([](u32 a, u32 b, u32 c) { return a * b + c; });
    define("v_mul_lo_u32", multiply);
    define("v_mul_hi_u32", lanewise([](u32 a, u32 b) { return u32((u64{a} * b) >> 32); }));
    define("v_mul_hi_i32", lanewise([](i32 a, i32 b) { return i32((i64{a} * b) >> 32); }));
    define("v_mul_u32_u24", lanewise([](u32 a, u32 b) { return u24(a) * u24(b); }));
    define("v_mul_i32_i24", lanewise([](u32 a, u32 b) { return u32(i24(a)) * u32(i24(b)); }));
    define("v_mul_hi_u32_u24", lanewise([](u32 a, u32 b) { return u32((u64{u24(a)} * u24(b)) >> 32); }));
    define("v_mul_hi_i32_i24", lanewise([](u32 a, u32 b) { return i32((i64{i24(a)} * i24(b)) >> 32); }));
    define("v_mad_u32_u24", lanewise([](u32 a, u32 b, u32 c) { return u24(a) * u24(b) + c; }));
    define("v_mad_i32_i24", lanewise([](u32 a, u32 b, u32 c) { return u32(i24(a)) * u32(i24(b)) + c; }));
    define_16_bit("mul_lo_u16", multiply, Type::U16);
    define_16_bit("mad_u16", multiply_add.with(KeepsHalf), Type::U16);
    define_16_bit("mad_i16", multiply_add.with(KeepsHalf | Saturates), Type::I16);
    define("v_mad_legacy_u16", multiply_add.on(Type::U16));
    define("v_mad_legacy_i16", multiply_add.on(Type::I16).with(Saturates));
    define("v_mad_u32_u16", multiply_add.takes(Type::U16, Type::U16, Type::U32));
    define("v_mad_i32_i16", multiply_add.takes(Type::I16, Type::I16, Type::I32));

    // The flag is bit 64 of the exact sum.
    define("v_mad_u64_u32", lanewise([](u32 a, u32 b, u64 c) {
                                const u64 sum = u64{a} * b + c;
                                return flagged(sum, sum < c);
                            }).with(CarriesUp));
    define("v_mad_i64_i32", lanewise([](i32 a, i32 b, i64 c) {
                                const i64 product = i64{a} * b;
                                const i64 sum = i64(u64(product) + u64(c));
                                return flagged(sum, ((product & c) | ((product | c) & ~sum)) < 0);
                            }).with(CarriesUp));
}

template <class T>
void define_extremes(const std::string& sign, Type narrow) {
    const Meaning minimum = lanewise([](T a, T b) { return lesser(a, b); });
    const Meaning maximum = lanewise([](T a, T b) { return greater(a, b); });
    define("v_min_" + sign + "32", minimum);
    define("v_max_" + sign + "32", maximum);
    define_16_bit("min_" + sign + "16", minimum, narrow);
    define_16_bit("max_" + sign + "16", maximum, narrow);

    const auto define_both = [&](const std::string& name, const Meaning& meaning) {
        define(name + sign + "32", meaning);
        define(name + sign + "16", meaning.on(narrow).with(KeepsHalf));
    };
    define_both("v_min3_", lanewise([](T a, T b, T c) { return lesser(lesser(a, b), c); }));
    define_both("v_max3_", lanewise([](T a, T b, T c) { return greater(greater(a, b), c); }));
    define_both("v_med3_", lanewise([](T a, T b, T c) { return median(a, b, c); }));
    define_both("v_minmax_", lanewise([](T a, T b, T c) { return greater(lesser(a, b), c); }));
    define_both("v_maxmin_", lanewise([](T a, T b, T c) { return lesser(greater(a, b), c); }));
}

template <unsigned bits>
u32 sum_of_distances(u32 a, u32 b) {
    u32 sum = 0;
    for (unsigned at = 0; at < 32; at += bits) sum += distance(field(a, at, bits), field(b, at, bits));
    return sum;
}

void define_distances() {
    define("v_sad_u8", lanewise([](u32 a, u32 b, u32 c) { return sum_of_distances<8>(a, b) + c; }));
    define("v_sad_hi_u8", lanewise([](u32 a, u32 b, u32 c) { return (sum_of_distances<8>(a, b) << 16) + c; }));
    define("v_sad_u16", lanewise([](u32 a, u32 b, u32 c) { return sum_of_distances<16>(a, b) + c; }));
    define("v_sad_u32", lanewise([](u32 a, u32 b, u32 c) { return distance(a, b) + c; }));
}

}  // namespace

void define_integer() {
    define_sums();
    define_products();
    define_extremes<u32>("u", Type::U16);
    define_extremes<i32>("i", Type::I16);
    define_distances();
}

}  // namespace gfxemu
