#include "memory/spaces.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "check/registers.hpp"
#include "memory/cached_access.hpp"
#include "run/launch.hpp"
#include "run/workgroup.hpp"

namespace gfxemu {
namespace {

u32 length_of(const Instruction& instruction, const Registers& registers) {
    return registers.step * (registers.count - 1) + instruction.meaning->access.bytes;
}

bool is_load(const Instruction& instruction) { return instruction.meaning->access.direction == Direction::Load; }

u64 lanes_inside(u64 lanes, const Row& offsets, u32 length, u32 size) {
    if (length > size) return 0;
    return lanes_passing(lanes, [&, last = size - length](size_t lane) { return offsets[lane] <= last; });
}

// The hardware checks each word against the end of LDS. It reads zeros past it, and drops writes.
void access_lds_edge(Wave& wave, const Instruction& instruction, const Registers& registers, const Row& offsets, u64 lanes, u32 size) {
    const bool whole = instruction.meaning->access.direction == Direction::Atomic;
    const unsigned step = whole ? registers.count : 1;
    for (unsigned word = 0; word < registers.count; word += step) {
        const Registers part{registers.first + word, step};
        Row moved;
        each_lane(max_lanes, [&](size_t lane) { moved[lane] = offsets[lane] + registers.step * word; });
        const u64 inside = lanes_inside(lanes, moved, length_of(instruction, part), size);
        // Hand-written kernels turn a lane off with an address that no LDS has.
        const u64 astray = lanes_inside(lanes & ~inside, moved, 1, wave.group->launch().target().lds_bytes);
        transfer(wave, instruction, part, wave.group->lds(), moved, inside);
        transfer_nothing(wave, instruction, part, astray, false);
        transfer_nothing(wave, instruction, part, lanes & ~inside & ~astray, true);
        if (astray != 0 && !is_load(instruction))
            wave.report(Fault::OutOfBounds, instruction,
                        format("writes LDS at %#x, but the workgroup has %#x bytes", moved[lowest_bit(astray)], size));
    }
}

// Up to 2 GiB of the allocation, around the address.
Span window_on(const Allocation& allocation, u64 address) {
    constexpr u64 reach = 1 << 30;
    const u64 offset = address - allocation.address;
    const u64 start = offset > reach ? (offset - reach) & ~u64{63} : 0;
    const auto size = u32(std::min(allocation.size - start, 2 * reach - 64));
    return {Space::Global,
            {allocation.data + start, size},
            allocation.tags != nullptr ? allocation.tags + start : nullptr,
            allocation.stamps != nullptr ? allocation.stamps->data() + start : nullptr,
            allocation.taint.get(),
            start};
}

// The words past the end are undefined.
void load_widened(Wave& wave, const Instruction& instruction, const Registers& registers, const Allocation& allocation, u64 address,
                  unsigned lane) {
    const u64 offset = address - allocation.address;
    if (const Launch& launch = wave.group->launch();
        launch.is_trial() && launch.racing().race(allocation.data + offset, u32(allocation.size - offset), wave.group->index()))
        wave.report(Fault::UndefinedValue, instruction, "reads racing bytes that a trial cannot follow");
    u32 words[4] = {};
    std::memcpy(words, allocation.data + offset, allocation.size - offset);
    Row offsets;
    fill(offsets, 0, max_lanes);
    transfer(wave, instruction, registers, {Space::Global, {reinterpret_cast<u8*>(words), sizeof words}}, offsets, u64{1} << lane);
    const auto inside = unsigned(round_up(allocation.size - offset, 4) / 4);
    transfer_nothing(wave, instruction, {registers.first + inside, registers.count - inside}, u64{1} << lane, false);
    if (wave.group->caches() != nullptr)
        pass_vector_cache(wave, instruction, {registers.first, inside}, allocation, offset, zeros, u64{1} << lane);
}

}  // namespace

void access_lds(Wave& wave, const Instruction& instruction, const Registers& registers, const Row& offsets, u64 lanes) {
    const Span& lds = wave.group->lds();
    const bool limited_by_m0 = instruction.meaning->form == Form::Lds && instruction.source[3].present();
    const u32 size = limited_by_m0 ? std::min(lds.bytes.size, wave.s[sgpr::m0]) : lds.bytes.size;
    const u64 inside = lanes_inside(lanes, offsets, length_of(instruction, registers), size);
    transfer(wave, instruction, registers, lds, offsets, inside);
    if (inside != lanes) access_lds_edge(wave, instruction, registers, offsets, lanes & ~inside, size);
}

void access_scratch(Wave& wave, const Instruction& instruction, const Registers& registers, const Row& offsets, u64 lanes) {
    const u32 size = wave.group->launch().scratch_bytes();
    const u64 inside = lanes_inside(lanes, offsets, length_of(instruction, registers), size);
    Row placed;
    each_lane(max_lanes, [&](size_t lane) { placed[lane] = offsets[lane] + u32(lane) * size; });
    transfer(wave, instruction, registers, wave.group->scratch(wave.index), placed, inside);
    if (inside == lanes) return;
    // Compilers hoist loads from private arrays above the test of the index.
    transfer_nothing(wave, instruction, registers, lanes & ~inside, false);
    if (!is_load(instruction))
        wave.abandon(Fault::OutOfBounds, instruction,
                     format("writes scratch at %#x, but a work-item has %#x bytes", offsets[lowest_bit(lanes & ~inside)], size));
}

void access_global(Wave& wave, const Instruction& instruction, const Registers& registers, const Addresses& addresses, u64 lanes) {
    const u32 length = length_of(instruction, registers);
    // Each turn serves all lanes in one allocation, which is nearly always all of them.
    while (lanes != 0) {
        const unsigned first = lowest_bit(lanes);
        const u64 address = addresses.of(first);
        const Allocation* allocation = wave.group->find_allocation(address);
        if (allocation == nullptr) abandon_outside(wave, instruction, address, length);
        if (!allocation->holds(address + length - 1)) {
            if (!is_load(instruction) || !is_widened(*allocation, address, length)) abandon_outside(wave, instruction, address, length);
            load_widened(wave, instruction, registers, *allocation, address, first);
            lanes &= lanes - 1;
            continue;
        }

        const Span span = window_on(*allocation, address);
        const u64 start = allocation->address + span.start - addresses.base;
        const auto start_low = u32(start);
        const auto start_high = u32(start >> 32);
        const u32 last = span.bytes.size - length;
        Row offsets;
        const u64 inside = lanes_passing(lanes, [&](size_t lane) {
            const u32 low = addresses.low[lane];
            offsets[lane] = low - start_low;
            return (addresses.high[lane] - u32(low < start_low) == start_high) & (low - start_low <= last);
        });
        transfer(wave, instruction, registers, span, offsets, inside);
        if (wave.group->caches() != nullptr) pass_vector_cache(wave, instruction, registers, *allocation, span.start, offsets, inside);
        lanes &= ~inside;
    }
}

bool is_widened(const Allocation& allocation, u64 address, u32 length) {
    return length >= 4 && allocation.holds(address) && address % (length == 12 ? 16 : length) == 0;
}

void abandon_outside(const Wave& wave, const Instruction& instruction, u64 address, u32 length) {
    constexpr u64 near = 1 << 16;
    const char* verb = is_load(instruction) ? "reads" : "writes";
    wave.group->stray_address = address;
    const Allocation* below = wave.group->launch().memory().below(address);
    if (below != nullptr && address - below->address < below->size + near)
        wave.abandon(Fault::OutOfBounds, instruction,
                     format("%s %u bytes at offset %lu of an allocation of %lu", verb, length, address - below->address, below->size));
    wave.abandon(Fault::OutOfBounds, instruction, format("%s %u bytes at %#lx, which is in no allocation", verb, length, address));
}

}  // namespace gfxemu
