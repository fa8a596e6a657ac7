#include "memory/addressing.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "check/registers.hpp"
#include "memory/cached_access.hpp"
#include "memory/spaces.hpp"
#include "run/launch.hpp"
#include "run/workgroup.hpp"

namespace gfxemu {
namespace {

const Row& address_row(const Wave& wave, const Instruction& instruction) {
    return instruction.source[0].present() ? wave.v[instruction.source[0].reg] : zeros;
}

void add(Row& sum, const Row& row, u32 constant) {
    each_lane(max_lanes, [&](size_t lane) { sum[lane] = row[lane] + constant; });
}

void check_address(const Wave& wave, const Instruction& instruction) {
    if (wave.checker == nullptr) return;
    const RegisterChecker& checker = *wave.checker;
    u64 undefined = checker.undefined_lanes(instruction.source[0]) | checker.undefined_lanes(instruction.source[3]);
    if (instruction.meaning->form != Form::Lds) undefined |= checker.undefined_lanes(instruction.source[2]);
    undefined &= wave.exec();
    if (undefined == 0) return;
    const std::string detail = format("the address of lane %u is undefined", lowest_bit(undefined));
    wave.group->report(checker.undefined_use(instruction, detail, checker.origin_of_sources(instruction, undefined), undefined));
}

void issue(Wave& wave, const Instruction& instruction, Counter counter) {
    // A load into LDS is counted by its second half.
    if (wave.checker == nullptr || instruction.result.reg == vgpr::spare) return;
    if (counter == Counter::Memory && !instruction.result.present() && wave.group->launch().target().rdna())
        return wave.checker->count_only(Counter::Store);
    wave.checker->issue(counter, instruction, wave.exec());
}

// A buffer's descriptor, in four SGPRs.
struct Buffer {
    Buffer(const u32* words, Generation generation)
        : base(join(words[0], words[1] & 0xffff)),
          stride(field(words[1], 16, 14)),
          records(words[2]),
          swizzled(field(words[1], generation >= Generation::Rdna3 ? 30 : 31, 2) != 0),
          adds_lane(bit(words[3], 23)),
          range_check(generation >= Generation::Rdna1 ? field(words[3], 28, 2) : 3) {}

    // The first offset that is out of range, for a buffer with no index. RDNA checks against the stride, the index, nothing, or the size.
    u32 limit(u32 scalar_offset) const {
        if (range_check == 3 || records == 0) return records - std::min(records, scalar_offset);
        return range_check == 0 ? stride : ~0U;
    }

    u64 base;
    u32 stride;
    u32 records;
    bool swizzled;
    bool adds_lane;
    u32 range_check;
};

// `limit` is the first offset that is out of range, for which the hardware reads zeros and drops writes.
void access_buffer(Wave& wave, const Instruction& instruction, u64 base, const Row& offsets, u64 lanes, u32 limit) {
    const Registers registers = registers_of(instruction);
    const auto lanes_with = [&](unsigned word) {
        return limit <= 4 * word ? 0 : lanes_passing(lanes, [&](size_t lane) { return offsets[lane] < limit - 4 * word; });
    };
    const u64 whole = lanes_with(registers.count - 1);
    access_global(wave, instruction, registers, {base, offsets, zeros}, whole);
    if (whole == lanes) return;

    transfer_nothing(wave, instruction, registers, lanes & ~whole);
    if (instruction.meaning->access.direction == Direction::Atomic) return;
    for (unsigned word = 0; word + 1 < registers.count; ++word)
        access_global(wave, instruction, {registers.first + word, 1}, {base + u64{4} * word, offsets, zeros}, lanes_with(word) & ~whole);
}

}  // namespace

void run_lds(Wave& wave, const Instruction& instruction) {
    check_address(wave, instruction);
    const Access& access = instruction.meaning->access;
    const Registers registers = registers_of(instruction);
    Row offsets;
    add(offsets, address_row(wave, instruction), u32(instruction.immediate[0]));
    const i32 apart = instruction.immediate[1] - instruction.immediate[0];
    const bool loads = access.direction == Direction::Load;
    if (access.pair_stride == 0) {
        access_lds(wave, instruction, registers, offsets, wave.exec());
    } else if (loads && registers.count == 1 && apart >= 0) {
        // Most of a GEMM's reads are these pairs of words, and one pass serves both.
        access_lds(wave, instruction, {registers.first, 2, u32(apart)}, offsets, wave.exec());
    } else {
        access_lds(wave, instruction, registers, offsets, wave.exec());
        const unsigned second = loads ? registers.first + registers.count : instruction.source[2].reg;
        add(offsets, offsets, u32(apart));
        access_lds(wave, instruction, {second, registers.count}, offsets, wave.exec());
    }
    issue(wave, instruction, Counter::Lds);
}

void run_flat(Wave& wave, const Instruction& instruction) {
    check_address(wave, instruction);
    const Registers registers = registers_of(instruction);
    const Row& low = wave.v[instruction.source[0].reg];
    const Row& high = wave.v[instruction.source[0].reg + 1];
    const u64 active = wave.exec();
    u64 shared = 0;
    u64 own = 0;
    if (lanes_passing(active, [&](size_t lane) { return high[lane] < GFXEMU_SHARED_APERTURE; }) != active) {
        shared = active & lanes_where(wave.lanes, [&](size_t lane) { return high[lane] == GFXEMU_SHARED_APERTURE; });
        own = active & lanes_where(wave.lanes, [&](size_t lane) { return high[lane] == GFXEMU_PRIVATE_APERTURE; });
        Row offsets;
        add(offsets, low, u32(instruction.immediate[0]));
        access_lds(wave, instruction, registers, offsets, shared);
        access_scratch(wave, instruction, registers, offsets, own);
    }
    access_global(wave, instruction, registers, {u64(i64{instruction.immediate[0]}), low, high}, active & ~shared & ~own);
    if (shared != 0)
        issue(wave, instruction, Counter::Lds);
    else if (wave.checker != nullptr)  // Compilers' waits rely on its being counted even so.
        wave.checker->count_only(Counter::Lds);
    if (shared != active || active == 0) issue(wave, instruction, Counter::Memory);
}

void run_global(Wave& wave, const Instruction& instruction) {
    check_address(wave, instruction);
    const unsigned reg = instruction.source[0].reg;
    const u64 base = wave.scalar64(instruction, 2) + u64(i64{instruction.immediate[0]});
    const Row& high = instruction.source[2].present() ? zeros : wave.v[reg + 1];
    access_global(wave, instruction, registers_of(instruction), {base, wave.v[reg], high}, wave.exec());
    issue(wave, instruction, Counter::Memory);
}

void run_scratch(Wave& wave, const Instruction& instruction) {
    check_address(wave, instruction);
    Row offsets;
    add(offsets, address_row(wave, instruction), wave.scalar32(instruction, 2) + u32(instruction.immediate[0]));
    access_scratch(wave, instruction, registers_of(instruction), offsets, wave.exec());
    issue(wave, instruction, Counter::Memory);
}

void run_buffer(Wave& wave, const Instruction& instruction) {
    check_address(wave, instruction);
    const Generation generation = wave.group->launch().target().generation;
    const Buffer buffer(&wave.s[instruction.source[2].reg], generation);
    const u32 scalar_offset = wave.scalar32(instruction, 3);
    const bool indexed = (instruction.immediate[1] & HasIndex) != 0;
    const Row& given = (instruction.immediate[1] & HasOffset) != 0 ? wave.v[instruction.source[0].reg + unsigned(indexed)] : zeros;
    Row offsets;
    add(offsets, given, u32(instruction.immediate[0]));

    if (buffer.swizzled && buffer.adds_lane && !indexed) {
        // Scratch. The scalar parts count the bytes of all lanes.
        add(offsets, offsets, u32(i32(u32(buffer.base) + scalar_offset) / i32(wave.lanes)));
        access_scratch(wave, instruction, registers_of(instruction), offsets, wave.exec());
    } else if (buffer.swizzled || buffer.adds_lane || (indexed && buffer.stride != 0)) {
        fail(GFXEMU_UNSUPPORTED, "the emulator lacks structured and swizzled buffers");
    } else {
        // From RDNA 2, a word is out of range if its last byte is.
        const u32 last_byte = generation >= Generation::Rdna2 ? instruction.meaning->access.bytes - 1U : 0;
        const u32 limit = std::max(buffer.limit(scalar_offset), last_byte) - last_byte;
        if (generation == Generation::Gcn3) note_descriptor(wave, instruction, wave.s[instruction.source[2].reg + 3]);
        access_buffer(wave, instruction, buffer.base + scalar_offset, offsets, wave.exec(), limit);
    }
    issue(wave, instruction, Counter::Memory);
}

void run_store_into_lds(Wave& wave, const Instruction& instruction) {
    const u32 start = (wave.s[sgpr::m0] & u32(instruction.immediate[1])) + u32(instruction.immediate[0]);
    // Three words take the room of four.
    const u32 stride = instruction.meaning->access.words == 1 ? 4 : 16;
    Row offsets;
    each_lane(max_lanes, [&](size_t lane) { offsets[lane] = start + stride * u32(lane); });
    access_lds(wave, instruction, registers_of(instruction), offsets, wave.exec());
    if (wave.checker != nullptr) wave.checker->count_only(Counter::Memory);
}

}  // namespace gfxemu
