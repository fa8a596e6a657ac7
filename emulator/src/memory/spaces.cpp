#include "memory/spaces.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "check/states.hpp"
#include "memory/cached_access.hpp"
#include "run/launch.hpp"
#include "run/workgroup.hpp"

namespace gfxemu {
namespace {

constexpr u64 larger_than_caches = 8 << 20;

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
        const u64 just_before = lanes_where(max_lanes, [&](size_t lane) { return moved[lane] + 1024 <= 1020; });
        const u64 astray = lanes_inside(lanes & ~inside, moved, 1, wave.group->launch().target().lds_bytes) | (lanes & just_before);
        transfer(wave, instruction, part, wave.group->lds(), moved, inside);
        transfer_nothing(wave, instruction, part, astray, Origin::PastLds);
        transfer_nothing(wave, instruction, part, lanes & ~inside & ~astray);
        if (astray != 0 && !is_load(instruction))
            wave.report(Fault::OutOfBounds, instruction,
                        format("writes LDS at %#x, but the workgroup has %#x bytes", moved[lowest_bit(astray)], size), astray);
    }
}

// The checker will visit its shadows of these bytes one after the other. This way it waits for memory only once.
void prefetch(const Span& span, const Row& offsets, u64 lanes, u32 length, bool writes) {
    constexpr u64 line = 64;
    const u64 first = offsets[lowest_bit(lanes)];
    const u64 end = std::min<u64>(offsets[highest_bit(lanes)] + length, first + u64{max_lanes} * 16);
    const Stamps& stamps = *span.allocation->stamps;
    for (u64 offset = first; offset < end; offset += line) {
        __builtin_prefetch(span.bytes.data + offset);
        __builtin_prefetch(stamps.reads.data() + span.start + offset);
        if (span.states != nullptr) __builtin_prefetch(span.states + offset);
        if (writes) __builtin_prefetch(stamps.writes.data() + span.start + offset);
    }
}

// The words past the end are undefined.
void load_widened(Wave& wave, const Instruction& instruction, const Registers& registers, const Allocation& allocation, u64 address,
                  unsigned lane) {
    const u64 offset = address - allocation.address;
    if (const Launch& launch = wave.group->launch();
        launch.is_trial() && launch.racing().race(allocation.data + offset, u32(allocation.size - offset), wave))
        wave.report(Fault::UndefinedValue, instruction, "reads racing bytes that a trial cannot follow");
    u8 bytes[16] = {};
    u8 states[16];
    std::memcpy(bytes, allocation.data + offset, allocation.size - offset);
    for (u64 at = 0; at < sizeof states; ++at)
        states[at] = allocation.states != nullptr && offset + at < allocation.size
                         ? allocation.states[offset + at] ^ allocation.state_flip()
                         : state::written;
    transfer(wave, instruction, registers, {Space::Global, {bytes, sizeof bytes}, nullptr, states}, zeros, u64{1} << lane);
    const auto inside = unsigned(round_up(allocation.size - offset, 4) / 4);
    transfer_nothing(wave, instruction, {registers.first + inside, registers.count - inside}, u64{1} << lane, Origin::PastAllocation);
    if (wave.group->caches() != nullptr)
        pass_vector_cache(wave, instruction, {registers.first, inside}, allocation, offset, zeros, u64{1} << lane);
}

void access_lds_within(Wave& wave, const Instruction& instruction, const Registers& registers, const Row& offsets, u64 lanes, u32 size) {
    const u64 inside = lanes_inside(lanes, offsets, length_of(instruction, registers), size);
    transfer(wave, instruction, registers, wave.group->lds(), offsets, inside);
    if (inside != lanes) access_lds_edge(wave, instruction, registers, offsets, lanes & ~inside, size);
}

// gfx8 checks addresses against M0 as well, even flat ones, and rounds them down.
void access_lds_of_gfx8(Wave& wave, const Instruction& instruction, const Registers& registers, const Row& offsets, u64 lanes) {
    const Form form = instruction.meaning->form;
    const u32 size = std::min(wave.group->lds().bytes.size, form == Form::Buffer ? ~0U : wave.s[sgpr::m0]);
    if (form == Form::Flat && wave.checker != nullptr && wave.checker->undefined(Place::Scalar, sgpr::m0) != 0)
        wave.report(Fault::IllegalInstruction, instruction, "gfx8 checks a flat access to LDS against M0, which was never set", lanes);
    const u32 low = instruction.meaning->access.bytes - 1U;
    const u64 unaligned =
        lanes & ~lanes_passing(lanes, [&](size_t lane) { return ((offsets[lane] & low) == 0) | (offsets[lane] >= size); });
    if (unaligned == 0) return access_lds_within(wave, instruction, registers, offsets, lanes, size);
    if (wave.checker != nullptr)
        wave.report(Fault::IllegalInstruction, instruction,
                    format("its address in LDS, %#x, is not aligned, and gfx8 rounds it down", offsets[lowest_bit(unaligned)]), unaligned);
    Row rounded;
    each_lane(max_lanes, [&](size_t lane) { rounded[lane] = offsets[lane] & ~low; });
    access_lds_within(wave, instruction, registers, rounded, lanes, size);
}

}  // namespace

Span window_on(const Allocation& allocation, u64 address) {
    constexpr u64 reach = 1 << 30;
    const u64 offset = address - allocation.address;
    const u64 start = offset > reach ? (offset - reach) & ~u64{63} : 0;
    const auto size = u32(std::min(allocation.size - start, 2 * reach - 64));
    return {Space::Global,
            {allocation.data + start, size},
            allocation.tags != nullptr ? allocation.tags + start : nullptr,
            allocation.states != nullptr ? allocation.states + start : nullptr,
            allocation.state_flip(),
            &allocation,
            start};
}

void access_lds(Wave& wave, const Instruction& instruction, const Registers& registers, const Row& offsets, u64 lanes) {
    if (lanes == 0) return;
    if (wave.is_gfx8)
        access_lds_of_gfx8(wave, instruction, registers, offsets, lanes);
    else
        access_lds_within(wave, instruction, registers, offsets, lanes, wave.group->lds().bytes.size);
}

void access_scratch(Wave& wave, const Instruction& instruction, const Registers& registers, const Row& offsets, u64 lanes) {
    const u32 size = wave.group->launch().scratch_bytes();
    const u64 inside = lanes_inside(lanes, offsets, length_of(instruction, registers), size);
    Row placed;
    each_lane(max_lanes, [&](size_t lane) { placed[lane] = offsets[lane] + u32(lane) * size; });
    transfer(wave, instruction, registers, wave.group->scratch(wave.index), placed, inside);
    if (inside == lanes) return;
    // Compilers hoist loads from private arrays above the test of the index.
    transfer_nothing(wave, instruction, registers, lanes & ~inside, Origin::PastScratch);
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
        if (allocation == nullptr || !allocation->holds(address + length - 1)) {
            const u64 lane = u64{1} << first;
            if (allocation == nullptr || !is_load(instruction) || !is_widened(*allocation, address, length))
                report_stray(wave, instruction, address, length, lane);
            if (allocation != nullptr)
                load_widened(wave, instruction, registers, *allocation, address, first);
            else
                transfer_nothing(wave, instruction, registers, lane);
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
        if (span.has_stamps() && allocation->size > larger_than_caches) prefetch(span, offsets, inside, length, !is_load(instruction));
        transfer(wave, instruction, registers, span, offsets, inside);
        if (wave.group->caches() != nullptr) pass_vector_cache(wave, instruction, registers, *allocation, span.start, offsets, inside);
        lanes &= ~inside;
    }
}

bool is_widened(const Allocation& allocation, u64 address, u32 length) {
    return length >= 4 && allocation.holds(address) && address % (length == 12 ? 16 : length) == 0;
}

void report_stray(const Wave& wave, const Instruction& instruction, u64 address, u32 length, u64 lanes) {
    constexpr u64 near = 1 << 16;
    constexpr u64 page = 4096;
    constexpr u64 margin = 256;
    const char* verb = is_load(instruction) ? "reads" : "writes";
    const Allocation* below = wave.group->launch().memory().below(address);
    const Allocation* above = wave.group->launch().memory().above(address);
    const bool just_after =
        below != nullptr && address < std::max(round_up(below->address + below->size, page), below->address + below->size + margin);
    const bool just_before = !just_after && above != nullptr && above->address - address <= margin;
    const bool goes_on = is_load(instruction) && (just_after || just_before);
    if (goes_on && wave.group->findings().has(Fault::OutOfBounds, instruction.address)) return;

    Finding finding{Fault::OutOfBounds, wave.spot(instruction, lanes),
                    format("%s %u bytes at %#lx, which is in no allocation", verb, length, address)};
    if (just_before) {
        finding.detail = format("%s %u bytes at %lu before an allocation of %lu", verb, length, above->address - address, above->size);
    } else if (below != nullptr && address - below->address < below->size + near) {
        finding.detail = format("%s %u bytes at offset %lu of an allocation of %lu", verb, length, address - below->address, below->size);
        finding.location = below->location(address - below->address);
    }
    wave.group->report(finding);
    if (goes_on) return;
    wave.group->stray_address = address;
    throw Error(GFXEMU_FINDING, finding.detail);
}

}  // namespace gfxemu
