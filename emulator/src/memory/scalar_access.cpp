// The scalar unit's accesses to memory.
#include <algorithm>

#include "check/accesses.hpp"
#include "memory/addressing.hpp"
#include "memory/cached_access.hpp"
#include "memory/spaces.hpp"
#include "run/launch.hpp"
#include "run/workgroup.hpp"

namespace gfxemu {
namespace {

u64 offset_of(const Wave& wave, const Instruction& instruction) {
    const RegisterChecker* checker = wave.checker;
    if (checker != nullptr && (checker->undefined_lanes(instruction.source[0]) | checker->undefined_lanes(instruction.source[3])) != 0)
        wave.group->report(checker->undefined_use(instruction, "its address is undefined", checker->origin_of_sources(instruction, 0), 0));
    return wave.scalar32(instruction, 3) + u64(i64{instruction.immediate[0]});
}

// A copy of a known length is a move or two, and any other is a call.
void copy_words(u32* to, const u8* from, u32 bytes, unsigned words) {
    switch (bytes == 4 * words ? words : 0) {
        case 1: std::memcpy(to, from, 4); break;
        case 2: std::memcpy(to, from, 8); break;
        case 4: std::memcpy(to, from, 16); break;
        case 8: std::memcpy(to, from, 32); break;
        default: std::fill_n(to, words, 0); std::memcpy(to, from, bytes);
    }
}

// Reads `length` bytes. The rest of the result is zero. `word3` is of the descriptor, if there is one.
void load_scalars(Wave& wave, const Instruction& instruction, u64 unaligned, u32 length, std::optional<u32> word3 = {}) {
    const Access& access = instruction.meaning->access;
    RegisterChecker* checker = wave.checker;
    const unsigned reg = instruction.result.reg;
    if (checker != nullptr) {
        checker->define_scalars(reg, access.words);
        checker->issue(Counter::Scalar, instruction, ~u64{0});
    }
    const u64 address = unaligned & ~u64{access.bytes - 1U};
    const Allocation* allocation = length != 0 ? wave.group->find_allocation(address) : nullptr;
    if (allocation == nullptr) {
        if (length != 0) report_stray(wave, instruction, address, length, 0);
        std::fill_n(&wave.s[reg], access.words, 0);
        return;
    }
    const u64 offset = address - allocation->address;
    const auto inside = u32(std::min<u64>(length, allocation->size - offset));
    if (inside < length && !is_widened(*allocation, address, std::min(length, 16U))) report_stray(wave, instruction, address, length, 0);
    const bool polls =
        (instruction.coherent || allocation->stamps != nullptr) && meet_others(wave, instruction, window_on(*allocation, address));

    wave.group->cost.counts[GFXEMU_MEMORY_BYTES] += inside;
    copy_words(&wave.s[reg], allocation->data + offset, inside, access.words);
    if (checker != nullptr) {
        const Span span = window_on(*allocation, address);
        check_scalar_load(wave, instruction, span, u32(offset - span.start), inside);
        for (u32 word = (inside + 3) / 4; !checker->strict() && 4 * word < length; ++word) {
            checker->set_undefined(Place::Scalar, reg + word, ~u64{0}, low_bits(32));
            checker->set_origin(Place::Scalar, reg + word, {instruction.address, Origin::PastAllocation});
        }
    }
    if (wave.group->caches() != nullptr) pass_scalar_cache(wave, instruction, *allocation, offset, inside, word3);
    if (access.sign_extend) wave.s[reg] = u32(sign_extend(wave.s[reg], 8U * access.bytes));
    if (polls) wave.note_poll(instruction, address, wave.s[reg]);
}

u32 whole_length(const Instruction& instruction) { return u32{instruction.meaning->access.bytes} * instruction.meaning->access.words; }

}  // namespace

void run_scalar_load(Wave& wave, const Instruction& instruction) {
    load_scalars(wave, instruction, wave.scalar64(instruction, 0) + offset_of(wave, instruction), whole_length(instruction));
}

void run_scalar_buffer_load(Wave& wave, const Instruction& instruction) {
    const u32* descriptor = &wave.s[instruction.source[0].reg];
    const u64 size = u64{descriptor[2]} * std::max(field(descriptor[1], 16, 14), 1U);
    const u64 offset = offset_of(wave, instruction);
    const auto length = u32(std::min<u64>(whole_length(instruction), size - std::min(size, offset)));
    note_descriptor(wave, instruction, descriptor[3]);
    load_scalars(wave, instruction, join(descriptor[0], descriptor[1] & 0xffff) + offset, length, descriptor[3]);
}

void run_scalar_atomic(Wave& wave, const Instruction& instruction) {
    const u64 address = (wave.scalar64(instruction, 0) + offset_of(wave, instruction)) & ~u64{3};
    const Allocation* allocation = wave.group->find_allocation(address);
    if (allocation == nullptr || !allocation->holds(address + 3)) return report_stray(wave, instruction, address, 4, 0);
    const Span span = window_on(*allocation, address);
    meet_others(wave, instruction, span);
    Row offsets;
    fill(offsets, u32(address - allocation->address - span.start), max_lanes);
    const Pattern pattern{offsets, 1, 4, 1};
    Row before;
    if (wave.checker != nullptr) check_atomic(wave, instruction, span, pattern, &before);
    u8* const word = span.bytes.data + offsets[0];
    const auto old = read_as<u32>(word);
    write_as(word, u32(instruction.meaning->access.atomic(old, wave.scalar32(instruction, 1), 0)));
    if (wave.checker != nullptr) finish_atomic(wave, instruction, span, pattern, &before);
    if (!instruction.result.present()) return;
    wave.s[instruction.result.reg] = old;
    if (wave.checker != nullptr) wave.checker->issue(Counter::Scalar, instruction, ~u64{0});
}

}  // namespace gfxemu
