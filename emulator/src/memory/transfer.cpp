#include "memory/transfer.hpp"

#include "base/error.hpp"
#include "check/accesses.hpp"
#include "decode/roles.hpp"
#include "run/launch.hpp"
#include "run/workgroup.hpp"

namespace gfxemu {
namespace {

// Puts a byte or a half where the instruction wants it.
void place_small(Wave& wave, const Instruction& instruction, unsigned reg, Row& loaded, u64 lanes) {
    const Access& access = instruction.meaning->access;
    const unsigned unused = access.sign_extend ? 32 - 8U * access.bytes : 0;
    const unsigned shift = access.half == Half::High ? 16 : 0;
    const u32 part = access.half == Half::Whole ? ~0U : 0xffffU << shift;
    const u32 kept = instruction.result.preserve ? ~part : 0;
    const Row& old = wave.v[reg];
    if (access.sign_extend || access.half != Half::Whole)
        each_lane(wave.lanes,
                  [&](size_t lane) { loaded[lane] = ((u32(i32(loaded[lane] << unused) >> unused) << shift) & part) | (old[lane] & kept); });
    blend(wave.v[reg], loaded, lanes);
}

void load(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Pattern& pattern) {
    const Access& access = instruction.meaning->access;
    const bool is_plain = pattern.bytes == 4 || (!access.sign_extend && access.half == Half::Whole);
    Row small;
    Row* const loaded = is_plain ? &wave.v[registers.first] : &small;
    gather(loaded, span.bytes, pattern);
    if (wave.checker != nullptr) check_load(wave, instruction, registers, span, pattern, loaded);
    if (!is_plain) place_small(wave, instruction, registers.first, small, pattern.lanes);
}

void store(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Pattern& pattern) {
    const Row* values = &wave.v[registers.first];
    Row high;
    if (instruction.meaning->access.half == Half::High) {
        each_lane(wave.lanes, [&](size_t lane) { high[lane] = (*values)[lane] >> 16; });
        values = &high;
    }
    if (wave.checker != nullptr) check_store(wave, instruction, registers, span, pattern, values);
    scatter(span.bytes, values, pattern);
}

// The host, and other devices, may work on the same word.
template <class Word>
u64 update(u8* address, AtomicOperation operation, u64 data, u64 second) {
    auto* word = reinterpret_cast<Word*>(address);
    Word old = __atomic_load_n(word, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(word, &old, Word(operation(old, data, second)), false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED)) {
    }
    return old;
}

void check_atomic_on_host(const Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern) {
    const Generation generation = wave.group->launch().target().generation;
    const char* fault = nullptr;
    if (generation == Generation::Gcn3 && !instruction.result.present() && !instruction.meaning->has(Overwrites))
        fault = "on gfx8, an atomic whose result is unused stores its operand in fine-grained host memory";
    if (generation == Generation::Cdna2 && instruction.meaning->has(OnFloats))
        fault = "on gfx90a, an atomic on floats does nothing in fine-grained host memory";
    if (fault == nullptr) return;
    const Location location = span.location(pattern.offsets[lowest_bit(pattern.lanes)]);
    wave.group->report({Fault::IllegalInstruction, wave.spot(instruction, pattern.lanes), fault, {}, location});
}

void atomic(Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern) {
    const Meaning& meaning = *instruction.meaning;
    const bool wide = pattern.words == 2;
    const Operand& data = instruction.source[data_source];
    const unsigned second = meaning.form == Form::Lds ? instruction.source[second_data_source].reg : data.reg + pattern.words;
    Row before[2];
    if (wave.checker != nullptr) check_atomic(wave, instruction, span, pattern, before);
    if (wave.checker != nullptr && span.allocation != nullptr && span.allocation->fine_grained)
        check_atomic_on_host(wave, instruction, span, pattern);
    wave.use(instruction.float_mode);

    each_bit(pattern.lanes, [&](unsigned lane) {
        u8* address = span.bytes.data + pattern.offsets[lane];
        if (reinterpret_cast<u64>(address) % (wide ? 8 : 4) != 0)
            wave.abandon(Fault::IllegalInstruction, instruction, "its address is not aligned");
        const auto value = [&](unsigned reg) { return join(wave.v[reg][lane], wide ? wave.v[reg + 1][lane] : 0); };
        const u64 old = (wide ? update<u64> : update<u32>)(address, meaning.access.atomic, value(data.reg), value(second));
        for (unsigned word = 0; word < instruction.result.count; ++word)
            wave.v[instruction.result.reg + word][lane] = u32(old >> (32 * word));
    });
    if (wave.checker != nullptr) finish_atomic(wave, instruction, span, pattern, before);
}

}  // namespace

Registers registers_of(const Instruction& instruction) {
    const Access& access = instruction.meaning->access;
    return {access.direction == Direction::Store ? instruction.source[data_source].reg : instruction.result.reg, access.words};
}

bool meet_others(Wave& wave, const Instruction& instruction, const Span& span) {
    if (span.space == Space::Scratch) return false;
    if (instruction.role() == Role::Unknown) {
        const Role role = find_role(wave.group->launch().program(), *wave.block, instruction);
        __atomic_store_n(&instruction.known_role, u8(role), __ATOMIC_RELAXED);
    }
    const bool polls = instruction.role() == Role::Poll;
    const Direction direction = instruction.meaning->access.direction;
    if (!polls && !instruction.coherent && direction != Direction::Atomic) return false;
    if (span.space == Space::Lds) return true;
    wave.group->take_turn();
    if (span.allocation != nullptr &&
        (polls ? !span.allocation->device_only : span.allocation->fine_grained && direction == Direction::Store))
        wave.group->launch().order().operation().talks = true;
    return true;
}

void transfer(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Row& offsets, u64 lanes) {
    if (lanes == 0) return;
    const Access& access = instruction.meaning->access;
    const Pattern pattern{offsets, lanes, access.bytes, registers.count, registers.step};
    wave.group->cost.counts[GFXEMU_MEMORY_BYTES + size_t(span.space)] += u64(__builtin_popcountll(lanes)) * access.bytes * registers.count;
    const bool shared = (instruction.role() != Role::Plain || instruction.coherent || access.direction == Direction::Atomic) &&
                        meet_others(wave, instruction, span);

    switch (access.direction) {
        case Direction::Load: load(wave, instruction, registers, span, pattern); break;
        case Direction::Store: store(wave, instruction, registers, span, pattern); break;
        case Direction::Atomic: atomic(wave, instruction, span, pattern); break;
    }
    if (shared && instruction.result.present()) {
        const unsigned lane = lowest_bit(lanes);
        wave.note_poll(instruction, reinterpret_cast<u64>(span.bytes.data + offsets[lane]), wave.v[registers.first][lane]);
    }
}

void transfer_nothing(Wave& wave, const Instruction& instruction, const Registers& registers, u64 lanes, std::optional<Origin::Kind> past) {
    if (lanes == 0 || !instruction.result.present()) return;
    for (unsigned reg = registers.first; reg < registers.first + registers.count; ++reg) {
        Row loaded = zeros;
        place_small(wave, instruction, reg, loaded, lanes);
        if (wave.checker == nullptr) continue;
        const bool undefined = past && !wave.checker->strict();
        wave.checker->set_written(instruction.result, reg, lanes, undefined ? lanes : 0);
        if (undefined) wave.checker->set_origin(Place::Vector, reg, {instruction.address, *past});
    }
}

}  // namespace gfxemu
