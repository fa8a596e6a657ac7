// Instructions that move values between lanes, or choose their registers as they run.
#include "base/error.hpp"
#include "check/registers.hpp"
#include "isa/arithmetic.hpp"
#include "isa/operands.hpp"
#include "run/launch.hpp"
#include "run/workgroup.hpp"

namespace gfxemu {
namespace {

u64 undefined_in(const Wave& wave, const Operand& operand) { return wave.checker != nullptr ? wave.checker->undefined_lanes(operand) : 0; }

void write_lanes(Wave& wave, unsigned reg, const Row& values, u64 lanes, u64 undefined) {
    blend(wave.v[reg], values, lanes);
    if (wave.checker != nullptr) wave.checker->set_undefined(Place::Vector, reg, lanes, undefined);
}

void read_lane_at(Wave& wave, const Instruction& instruction, unsigned lane) {
    const Operand& source = instruction.source[0];
    const bool undefined = bit(undefined_in(wave, source) | undefined_in(wave, instruction.source[1]), lane);
    wave.s[instruction.result.reg] = source.place == Place::Vector ? wave.v[source.reg][lane] : wave.scalar32(instruction, 0);
    if (wave.checker != nullptr) wave.checker->set_undefined(Place::Scalar, instruction.result.reg, ~u64{0}, all_or_none(undefined));
}

void read_lane(Wave& wave, const Instruction& instruction) { read_lane_at(wave, instruction, wave.scalar32(instruction, 1) % wave.lanes); }

void read_first_lane(Wave& wave, const Instruction& instruction) {
    read_lane_at(wave, instruction, wave.exec() == 0 ? 0 : lowest_bit(wave.exec()));
}

void write_lane(Wave& wave, const Instruction& instruction) {
    const Operand& source = instruction.source[0];
    const unsigned lane = wave.scalar32(instruction, 1) % wave.lanes;
    wave.v[instruction.result.reg][lane] = wave.scalar32(instruction, 0);
    if (wave.checker == nullptr) return;
    // This is how masks are spilled, of which some bits may be undefined.
    const bool undefined = source.place == Place::Scalar && wave.checker->undefined(Place::Scalar, source.reg) == low_bits(32);
    wave.checker->set_undefined(Place::Vector, instruction.result.reg, u64{1} << lane, undefined ? ~u64{0} : 0);
}

// Counts the bits of one half of a mask that belong to lower lanes.
template <unsigned first_lane>
void count_lower(Wave& wave, const Instruction& instruction) {
    Row room[2][2];
    const Row& mask = *source_rows(wave, instruction, 0, room[0]);
    const Row& start = *source_rows(wave, instruction, 1, room[1]);
    Row counts;
    each_lane(wave.lanes, [&](size_t lane) {
        const u32 lower = u32(greater(i32(lane) - i32{first_lane}, 0));
        counts[lane] = count_ones(mask[lane] & (lower >= 32 ? ~0U : ~(~0U << (lower & 31)))) + start[lane];
    });
    blend(wave.v[instruction.result.reg], counts, wave.exec());
}

// The lanes whose source lane is in `mask`.
u64 lanes_from(const Wave& wave, const Row& sources, u64 mask) {
    if (mask == 0) return 0;
    const auto low = u32(mask);
    const auto high = u32(mask >> 32);
    const u64 having = lanes_where(wave.lanes, [&](size_t lane) { return sources[lane] != no_lane; });
    if (mask == ~u64{0}) return having;
    Row chosen;
    each_lane(wave.lanes, [&](size_t lane) {
        const u32 upper = all_or_none((sources[lane] & 32) != 0);
        chosen[lane] = ((high & upper) | (low & ~upper)) << (~sources[lane] & 31);
    });
    return having & signs(chosen, wave.lanes);
}

// Each active lane reads its source lane, or zero if that is not among `readable`.
void pull(Wave& wave, unsigned to, unsigned from, const Row& sources, u64 readable, u64 written) {
    Row values;
    permute(values, wave.v[from], sources, reach_of(written));
    const unsigned first_lanes = reach_of(readable);
    const bool all_read =
        readable == low_bits(first_lanes) && lanes_passing(written, [&](size_t lane) { return sources[lane] < first_lanes; }) == written;
    if (!all_read) blend(values, zeros, written & ~lanes_from(wave, sources, readable));
    const u64 undefined = wave.checker != nullptr ? lanes_from(wave, sources, readable & wave.checker->undefined(Place::Vector, from)) : 0;
    write_lanes(wave, to, values, written, undefined);
}

void issue_to_lds(Wave& wave, const Instruction& instruction) {
    if (wave.checker != nullptr) wave.checker->issue(Counter::Lds, instruction, wave.exec());
}

// Before RDNA 4, RDNA permutes within each half of a wave of 64.
void lanes_addressed(Row& lanes, const Wave& wave, const Instruction& instruction) {
    const Row& addresses = wave.v[instruction.source[0].reg];
    const Target& target = wave.group->launch().target();
    const u32 reach = target.rdna() && target.generation < Generation::Rdna4 ? 31 : wave.lanes - 1;
    const auto offset = u32(instruction.immediate[0]);
    each_lane(max_lanes, [&](size_t lane) { lanes[lane] = (((addresses[lane] + offset) >> 2) & reach) | (u32(lane) & ~reach); });
}

void permute_backward(Wave& wave, const Instruction& instruction) {
    Row sources;
    lanes_addressed(sources, wave, instruction);
    pull(wave, instruction.result.reg, instruction.source[1].reg, sources, wave.exec(), wave.exec());
    issue_to_lds(wave, instruction);
}

void permute_forward(Wave& wave, const Instruction& instruction) {
    Row targets;
    Row sources;
    lanes_addressed(targets, wave, instruction);
    fill(sources, no_lane, max_lanes);
    each_bit(wave.exec(), [&](unsigned lane) { sources[targets[lane]] = lane; });
    pull(wave, instruction.result.reg, instruction.source[1].reg, sources, wave.exec(), wave.exec());
    issue_to_lds(wave, instruction);
}

void swizzle(Wave& wave, const Instruction& instruction) {
    pull(wave, instruction.result.reg, instruction.source[0].reg, *instruction.lane_sources, wave.exec(), wave.exec());
    issue_to_lds(wave, instruction);
}

// The first step of a DPP instruction: moves its source across lanes, and turns off the lanes that are not to be written.
// The constants are the lanes that the masks allow, whether a lane with no source gets zero, and whether inactive lanes can be read.
void move_across(Wave& wave, const Instruction& instruction) {
    const Row& sources = *instruction.lane_sources;
    const u64 readable = instruction.constant[3] != 0 ? wave.all_lanes : wave.exec();
    const u64 written =
        wave.exec() & instruction.constant[1] & (instruction.constant[2] != 0 ? ~u64{0} : lanes_from(wave, sources, readable));
    for (unsigned word = 0; word < instruction.result.count; ++word)
        pull(wave, instruction.result.reg + word, instruction.source[0].reg + word, sources, readable, written);
    wave.set_mask(sgpr::exec, written);
}

// Each lane reads the lane that its four bits name, in its own row of 16 or the neighbouring one.
template <u32 other_row>
void permute_rows(Wave& wave, const Instruction& instruction) {
    const u64 selectors = join(wave.scalar32(instruction, 1), wave.scalar32(instruction, 2));
    Row sources;
    for (u32 lane = 0; lane < max_lanes; ++lane) sources[lane] = ((lane & ~15U) ^ other_row) | field(selectors, 4 * (lane & 15), 4);
    const u64 readable = bit(u32(instruction.immediate[0]), 0) ? wave.all_lanes : wave.exec();
    const u64 written = wave.exec() & (bit(u32(instruction.immediate[0]), 1) ? ~u64{0} : lanes_from(wave, sources, readable));
    pull(wave, instruction.result.reg, instruction.source[0].reg, sources, readable, written);
}

void swap_halves(Wave& wave, const Instruction& instruction) {
    if (wave.lanes == 32) return;
    Row sources;
    each_lane(max_lanes, [&](size_t lane) { sources[lane] = u32(lane) ^ 32; });
    pull(wave, instruction.result.reg, instruction.source[0].reg, sources, wave.all_lanes, wave.exec());
}

void swap_registers(Wave& wave, const Instruction& instruction) {
    const Row old = wave.v[instruction.result.reg];
    const u64 undefined = undefined_in(wave, instruction.result);
    write_lanes(wave, instruction.result.reg, wave.v[instruction.source[0].reg], wave.exec(), undefined_in(wave, instruction.source[0]));
    write_lanes(wave, instruction.source[0].reg, old, wave.exec(), undefined);
}

// The result's lanes that have the bit `apart` trade values with the source's lanes that lack it.
template <unsigned apart>
void swap_rows(Wave& wave, const Instruction& instruction) {
    Row partners;
    each_lane(max_lanes, [&](size_t lane) { partners[lane] = u32(lane) ^ apart; });
    const u64 active = wave.exec();
    if (lanes_from(wave, partners, active) != active) fail(GFXEMU_UNSUPPORTED, "the emulator lacks swaps with inactive lanes");
    const u64 upper = active & lanes_where(max_lanes, [](size_t lane) { return (lane & apart) != 0; });
    Row leaving;
    permute(leaving, wave.v[instruction.result.reg], partners, max_lanes);
    const u64 undefined = lanes_from(wave, partners, undefined_in(wave, instruction.result));
    pull(wave, instruction.result.reg, instruction.source[0].reg, partners, active, upper);
    write_lanes(wave, instruction.source[0].reg, leaving, active & ~upper, undefined);
}

// A move whose source or destination M0 shifts. Past the kernel's registers, it reads v0 and writes nothing.
template <bool shift_source, bool shift_result>
void move_relative(Wave& wave, const Instruction& instruction) {
    const u32 shift = wave.s[sgpr::m0] & (wave.group->launch().target().rdna() ? 0x3ff : 0xff);
    const unsigned limit = wave.group->launch().descriptor().vgprs;
    Instruction move = instruction;
    if (shift_source) move.source[0].reg = u16(move.source[0].reg + shift < limit ? move.source[0].reg + shift : 0);
    if (shift_result && move.result.reg + shift >= limit) return;
    if (shift_result) move.result.reg = u16(move.result.reg + shift);
    Row room[2];
    write_lanes(wave, move.result.reg, *source_rows(wave, move, 0, room), wave.exec(), undefined_in(wave, move.source[0]));
}

template <unsigned words, bool shift_source>
void move_scalar_relative(Wave& wave, const Instruction& instruction) {
    const u64 from = u64{instruction.source[0].reg} + (shift_source ? wave.s[sgpr::m0] : 0);
    const u64 to = u64{instruction.result.reg} + (shift_source ? 0 : wave.s[sgpr::m0]);
    if (to + words > sgpr::ttmp) return;
    const u64 value = shift_source ? wave.pair(from < sgpr::ttmp ? unsigned(from) : 0) : wave.scalar64(instruction, 0);
    std::memcpy(&wave.s[to], &value, size_t{4} * words);
    for (unsigned word = 0; wave.checker != nullptr && word < words; ++word) {
        const bool follows = shift_source && from < sgpr::ttmp && wave.checker->strict();
        const u64 undefined = follows ? wave.checker->undefined(Place::Scalar, unsigned(from) + word) : 0;
        wave.checker->set_undefined(Place::Scalar, unsigned(to) + word, ~u64{0}, undefined);
    }
}

template <class... Types>
Meaning own(Handler run, Form form, Types... sources) {
    return meaning_of(run, form, Type::U32).takes(sources...).flows(Flow::Own);
}

}  // namespace

void define_cross_lane() {
    constexpr Type word = Type::U32;
    define("v_readlane_b32", own(read_lane, Form::Vector, word, word));
    define("v_readfirstlane_b32", own(read_first_lane, Form::Vector, word));
    define("v_writelane_b32", own(write_lane, Form::Vector, word, word));
    define("v_mbcnt_lo_u32_b32", own(count_lower<0>, Form::Vector, word, word).flows(Flow::Any));
    define("v_mbcnt_hi_u32_b32", own(count_lower<32>, Form::Vector, word, word).flows(Flow::Any));
    define("v_permlane16_b32", own(permute_rows<0>, Form::Vector, word, word, word));
    define("v_permlanex16_b32", own(permute_rows<16>, Form::Vector, word, word, word));
    define("v_permlane64_b32", own(swap_halves, Form::Vector, word));
    define("v_permlane16_swap_b32", own(swap_rows<16>, Form::Vector, word));
    define("v_permlane32_swap_b32", own(swap_rows<32>, Form::Vector, word));
    define("v_swap_b32", own(swap_registers, Form::Vector, word));
    define("dpp", own(move_across, Form::Vector, word));
    define("ds_bpermute_b32", own(permute_backward, Form::Lds, word).with(SkipsLds));
    define("ds_permute_b32", own(permute_forward, Form::Lds, word).with(SkipsLds));
    define("ds_swizzle_b32", own(swizzle, Form::Lds, word).with(SkipsLds));

    define("v_movrels_b32", own(move_relative<true, false>, Form::Vector, word, word).with(ReadsM0));
    define("v_movreld_b32", own(move_relative<false, true>, Form::Vector, word, word).with(ReadsM0));
    define("v_movrelsd_b32", own(move_relative<true, true>, Form::Vector, word, word).with(ReadsM0));
    define("s_movrels_b32", own(move_scalar_relative<1, true>, Form::Scalar, word, word).with(ReadsM0));
    define("s_movreld_b32", own(move_scalar_relative<1, false>, Form::Scalar, word, word).with(ReadsM0));
    define("s_movrels_b64", own(move_scalar_relative<2, true>, Form::Scalar, Type::U64, word).with(ReadsM0));
    define("s_movreld_b64", own(move_scalar_relative<2, false>, Form::Scalar, Type::U64, word).with(ReadsM0));
}

}  // namespace gfxemu
