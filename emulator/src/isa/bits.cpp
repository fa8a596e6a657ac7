// Vector moves, logic, shifts and bit fields.
#include "isa/arithmetic.hpp"
#include "isa/lanewise.hpp"

namespace gfxemu {
namespace {

// Compilers build values from registers of which only a part is defined.
template <class Function>
Meaning picking(Function function) {
    return lanewise(function).flows(Flow::All);
}

u32 ones(u32 count) { return ~(~0U << (count & 31)); }

u32 funnel_shift(u32 high, u32 low, u32 count) { return (low >> count) | ((high << 1) << (31 - count)); }

// One byte of v_perm_b32: 0 to 7 pick a byte, 8 to 11 spread a sign, 12 is zero, and the rest is all ones.
u32 permuted_byte(u32 high, u32 low, u32 selector) {
    const u32 index = selector < 8 ? selector : 2 * selector + 1;
    const u32 byte = (((index & 4) != 0 ? high : low) >> (8 * (index & 3))) & 0xff;
    const u32 picked = selector < 8 ? byte : (byte >> 7) * 0xff;
    const u32 fixed = selector == 12 ? 0 : 0xff;
    return selector < 12 ? picked : fixed;
}

u32 choose_bits(u32 mask, u32 if_set, u32 if_clear) { return (mask & if_set) | (~mask & if_clear); }

// Each bit of the result is bit 4a + 2b + c of the table.
u32 look_up_bits(u32 a, u32 b, u32 c, u32 table) {
    const auto by_c = [&](unsigned row) { return choose_bits(c, -((table >> (row + 1)) & 1), -((table >> row) & 1)); };
    return choose_bits(a, choose_bits(b, by_c(6), by_c(4)), choose_bits(b, by_c(2), by_c(0)));
}

template <class Byte>
Meaning shift_to_bytes() {
    const Meaning meaning = picking([](i32 a, i32 b, u32 count) {
        const auto byte = [&](i32 value) { return u32{u8(saturate<Byte>(value >> (count & 31)))}; };
        return byte(a) | (byte(b) << 8);
    });
    return meaning.returns(Type::U16).with(KeepsHalf);
}

void define_moves() {
    const Meaning move = lanewise([](u32 a) { return a; });
    const Meaning select = lanewise([](u32 a, u32 b, Bit mask) { return mask ? b : a; }).with(ReadsVcc).flows(Flow::Select);
    for (const char* opcode : {"v_mov_b32", "v_accvgpr_read_b32", "v_accvgpr_write_b32", "v_accvgpr_mov_b32"})
        define(opcode, move.with(Moves));
    define("v_mov_b16", move.on(Type::Bits16));
    define("v_mov_b64", lanewise([](u64 a) { return a; }).with(Moves));
    define("v_cndmask_b32", select);
    define("v_cndmask_b16", select.on(Type::Bits16));
    define("v_pk_mov_b32", move.in_form(Form::Packed).takes(Type::U32, Type::U32));
    define("v_pack_b32_f16", picking([](u32 a, u32 b) { return pack_halves(a, b); }).takes(Type::Bits16, Type::Bits16));
}

void define_logic() {
    const auto define_both = [](const std::string& name, const Meaning& meaning) {
        define(name + "_b32", meaning);
        define(name + "_b16", meaning.on(Type::U16));
    };
    define_both("v_not", lanewise([](u32 a) { return ~a; }));
    define_both("v_and", picking([](u32 a, u32 b) { return a & b; }).with(Masks));
    define_both("v_or", picking([](u32 a, u32 b) { return a | b; }));
    define_both("v_xor", lanewise([](u32 a, u32 b) { return a ^ b; }));
    define("v_xnor_b32", lanewise([](u32 a, u32 b) { return ~(a ^ b); }));
    define("v_or3_b32", picking([](u32 a, u32 b, u32 c) { return a | b | c; }));
    define("v_xor3_b32", lanewise([](u32 a, u32 b, u32 c) { return a ^ b ^ c; }));
    define("v_and_or_b32", picking([](u32 a, u32 b, u32 c) { return (a & b) | c; }).with(Masks));
    define("v_lshl_or_b32", picking([](u32 a, u32 b, u32 c) { return (a << (b & 31)) | c; }));
    define("v_bfi_b32", picking([](u32 mask, u32 a, u32 b) { return choose_bits(mask, a, b); }));
    define_both("v_bitop3",
                picking([](u32 a, u32 b, u32 c, u32 table) { return look_up_bits(a, b, c, table); }).with(ReadsTable | KeepsHalf));
    define("v_prng_b32", lanewise([](u32 a) { return (a << 1) ^ (all_or_none(a >> 31 != 0) & 197); }));
}

void define_shifts() {
    define("v_lshlrev_b32", lanewise([](u32 count, u32 a) { return a << (count & 31); }));
    define("v_lshrrev_b32", lanewise([](u32 count, u32 a) { return a >> (count & 31); }));
    define("v_ashrrev_i32", lanewise([](u32 count, i32 a) { return a >> (count & 31); }));
    define("v_lshlrev_b64", lanewise([](u32 count, u64 a) { return a << u64{count & 63}; }));
    define("v_lshrrev_b64", lanewise([](u32 count, u64 a) { return a >> u64{count & 63}; }));
    define("v_ashrrev_i64", lanewise([](u32 count, i64 a) { return a >> i64{count & 63}; }));

    const auto define_both = [](const std::string& name, const Meaning& meaning) {
        define("v_" + name, meaning);
        define("v_pk_" + name, meaning.in_form(Form::Packed));
    };
    const Meaning right = lanewise([](u32 count, i32 a) { return a >> (count & 15); });
    define_both("lshlrev_b16", lanewise([](u32 count, u32 a) { return a << (count & 15); }).on(Type::U16));
    define_both("lshrrev_b16", right.on(Type::U16));
    define_both("ashrrev_i16", right.on(Type::I16));

    define("v_ashr_pk_i8_i32", shift_to_bytes<i8>());
    define("v_ashr_pk_u8_i32", shift_to_bytes<u8>());
    define("v_alignbit_b32", picking([](u32 high, u32 low, u32 count) { return funnel_shift(high, low, count & 31); }));
    define("v_alignbyte_b32", picking([](u32 high, u32 low, u32 count) { return funnel_shift(high, low, 8 * (count & 3)); }));
}

void define_fields() {
    define("v_bfe_u32", lanewise([](u32 a, u32 first, u32 count) { return (a >> (first & 31)) & ones(count); }));
    define("v_bfe_i32", lanewise([](i32 a, u32 first, u32 count) {
               const u32 above = -count & 31;
               return u32(i32(u32(a >> (first & 31)) << above) >> above) & all_or_none(above != 0);
           }));
    define("v_bfm_b32", lanewise([](u32 count, u32 first) { return ones(count) << (first & 31); }));
    define("v_bfrev_b32", lanewise([](u32 a) { return reverse_bits(a); }));
    define("v_bcnt_u32_b32", lanewise([](u32 a, u32 b) { return count_ones(a) + b; }));
    define("v_ffbh_u32", lanewise([](u32 a) { return leading_zeros(a); }));
    define("v_ffbh_i32", lanewise([](i32 a) { return leading_zeros(u32(a < 0 ? ~a : a)); }));
    define("v_ffbl_b32", lanewise([](u32 a) { return trailing_zeros(a); }));
    define("v_perm_b32", picking([](u32 high, u32 low, u32 selectors) {
               const auto byte = [&](unsigned at) { return permuted_byte(high, low, (selectors >> at) & 0xff) << at; };
               return byte(0) | byte(8) | byte(16) | byte(24);
           }));
}

}  // namespace

void define_bits() {
    define_moves();
    define_logic();
    define_shifts();
    define_fields();
}

}  // namespace gfxemu
