#include "memory/transfer.hpp"

#include "base/error.hpp"
#include "check/global_races.hpp"
#include "check/registers.hpp"
#include "check/tags.hpp"
#include "run/launch.hpp"
#include "run/workgroup.hpp"

namespace gfxemu {
namespace {

constexpr unsigned data_source = 1;
constexpr unsigned second_data_source = 2;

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

void set_loaded(Wave& wave, const Instruction& instruction, unsigned reg, u64 lanes, u64 undefined) {
    wave.checker->set_written(instruction.result, reg, lanes, undefined);
}

bool may_race(const Launch& launch) { return launch.workgroups() > 1 && !launch.is_chore(); }

bool checks_races(const Wave& wave, const Span& span) {
    return span.stamps != nullptr && may_race(wave.group->launch()) && !wave.checker->strict();
}

// The lanes for which a trial takes this word for undefined.
u64 racing_lanes(const Wave& wave, const Span& span, const Pattern& pattern, unsigned word) {
    u64 racing = 0;
    each_bit(pattern.lanes, [&](unsigned lane) {
        const u8* const start = span.bytes.data + pattern.offsets[lane] + size_t{4} * word;
        racing |= u64{wave.group->launch().racing().race(start, pattern.bytes, wave.group->index())} << lane;
    });
    return racing;
}

// Fills `old`, unless the launch has no races to look for.
void before_overwrite(Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern, Row* old) {
    Launch& launch = wave.group->launch();
    if (!may_race(launch)) return;
    // The host may be watching.
    if (span.taint == nullptr && (instruction.coherent || instruction.meaning->access.direction == Direction::Atomic))
        launch.forbid_undoing();
    gather(old, span.bytes, pattern);
    launch.note_overwrite(span, pattern, old);
}

void check_load(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Pattern& pattern) {
    if (span.space == Space::Global && wave.checker->strict()) {
        for (unsigned word = 0; word < registers.count; ++word)
            set_loaded(wave, instruction, registers.first + word, pattern.lanes, racing_lanes(wave, span, pattern, word));
        return;
    }
    if (span.tags == nullptr) {
        const bool tainted = span.taint != nullptr && span.taint->present() && pattern.bytes == 4;
        for (unsigned reg = registers.first; reg < registers.first + registers.count; ++reg) {
            const auto is_taint = [&](size_t lane) { return wave.v[reg][lane] == Taint::word; };
            const u64 undefined = tainted ? pattern.lanes & lanes_where(wave.lanes, is_taint) : 0;
            set_loaded(wave, instruction, reg, pattern.lanes, undefined);
            if (undefined == 0 || !wave.group->launch().is_chore() || wave.group->carried) continue;
            const u64 offset = span.start + pattern.offsets[lowest_bit(undefined)] + u64{4} * (reg - registers.first);
            wave.group->carried = undefined_read(span.taint->origin(), offset);
        }
        // A coherent load is an atomic one, and the atomic store that it waits for may look like any other.
        if (checks_races(wave, span) && !instruction.coherent) stamp_read(wave, instruction, pattern, span);
        return;
    }
    Row tags[4];
    gather(tags, span.tag_bytes(), pattern);
    const u32 wholly = tag::in_each_byte(tag::undefined, pattern.bytes);
    bool marked = false;
    for (unsigned word = 0; word < registers.count; ++word) {
        u64 undefined = pattern.lanes & lanes_where(wave.lanes, [&](size_t lane) { return tags[word][lane] != 0; });
        if (undefined != 0) {
            marked = true;
            const u32 least = wave.checker->strict() ? 1 : wholly;
            undefined &= lanes_where(wave.lanes, [&](size_t lane) { return (tags[word][lane] & wholly) >= least; });
        }
        set_loaded(wave, instruction, registers.first + word, pattern.lanes, undefined);
    }
    if (span.space == Space::Lds) wave.group->lds_races().read(wave, instruction, pattern, marked ? tags : nullptr);
}

void load(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Pattern& pattern) {
    const Access& access = instruction.meaning->access;
    if (pattern.bytes == 4 || (!access.sign_extend && access.half == Half::Whole)) {
        gather(&wave.v[registers.first], span.bytes, pattern);
    } else {
        Row loaded;
        gather(&loaded, span.bytes, pattern);
        place_small(wave, instruction, registers.first, loaded, pattern.lanes);
    }
    if (wave.checker != nullptr) check_load(wave, instruction, registers, span, pattern);
}

void check_stored_value(const Wave& wave, const Instruction& instruction, const Registers& registers, u64 lanes) {
    for (unsigned reg = registers.first; reg < registers.first + registers.count; ++reg)
        if (const u64 undefined = lanes & wave.checker->undefined(Place::Vector, reg); undefined != 0) {
            std::optional<Finding>& carried = wave.group->carried;
            if (!carried)
                return wave.report(Fault::UndefinedValue, instruction, format("lane %u stores an undefined value", lowest_bit(undefined)));
            carried->workgroup = wave.group->index();
            return wave.group->findings().add(*carried);
        }
    if (const u64 undefined = wave.checker->undefined_exec(); undefined != 0)
        wave.report(Fault::UndefinedValue, instruction,
                    format("whether lane %u stores depends on an undefined value", lowest_bit(undefined)));
}

bool takes_taint(const Span& span, const Pattern& pattern) { return span.taint != nullptr && pattern.bytes == 4; }

// Overwrites the words that were stored from undefined lanes.
void store_taint(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Pattern& pattern) {
    for (unsigned word = 0; word < registers.count; ++word) {
        const u64 undefined = pattern.lanes & wave.checker->undefined(Place::Vector, registers.first + word);
        if (undefined == 0) continue;
        if (const std::optional<Finding>& carried = wave.group->carried; carried && carried->elsewhere)
            span.taint->inherit(*carried->elsewhere);
        else
            span.taint->note(wave.group->launch(), instruction.address);
        each_bit(undefined, [&](unsigned lane) { write_as(span.bytes.data + pattern.offsets[lane] + size_t{4} * word, Taint::word); });
    }
}

void check_store(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Pattern& pattern,
                 const Row* values) {
    if (span.space == Space::Global) {
        check_stored_value(wave, instruction, registers, takes_taint(span, pattern) && !wave.checker->strict() ? 0 : pattern.lanes);
        Row old[4];
        before_overwrite(wave, instruction, span, pattern, old);
        if (checks_races(wave, span)) stamp_write(wave, instruction, pattern, span, old, values);
        return;
    }
    Row tags[4];
    for (unsigned word = 0; word < registers.count; ++word) {
        expand(tags[word], wave.checker->undefined(Place::Vector, registers.first + word));
        each_lane(wave.lanes, [&](size_t lane) { tags[word][lane] &= tag::in_each_byte(tag::undefined); });
    }
    if (span.space == Space::Lds)
        wave.group->lds_races().write(wave, instruction, pattern, span.bytes, values, tags);
    else
        scatter(span.tag_bytes(), tags, pattern);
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
    if (wave.checker != nullptr && takes_taint(span, pattern)) store_taint(wave, instruction, registers, span, pattern);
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

bool meets_undefined(const Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern) {
    u64 undefined = wave.checker->undefined_lanes(instruction.source[second_data_source]);
    Row tags[2] = {};
    if (span.tags != nullptr) gather(tags, span.tag_bytes(), pattern);
    for (unsigned word = 0; word < pattern.words; ++word) {
        undefined |= lanes_where(wave.lanes, [&](size_t lane) { return (tags[word][lane] & tag::in_each_byte(tag::undefined)) != 0; });
        if (span.space == Space::Global) undefined |= racing_lanes(wave, span, pattern, word);
    }
    return (undefined & pattern.lanes) != 0;
}

// Atomics do not race with each other, so they leave no marks. In LDS, they can still meet a plain write.
void check_atomic(Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern) {
    const Operand& data = instruction.source[data_source];
    const bool strict = wave.checker->strict();
    if (span.space == Space::Global || strict) check_stored_value(wave, instruction, {data.reg, data.count}, pattern.lanes);
    if (span.space == Space::Global) {
        Row old[2];
        before_overwrite(wave, instruction, span, pattern, old);
    }
    // A trial follows no value through an atomic.
    if (strict && meets_undefined(wave, instruction, span, pattern))
        wave.report(Fault::UndefinedValue, instruction, "works on an undefined value");
    if (span.space == Space::Lds) {
        Row tags[2];
        gather(tags, span.tag_bytes(), pattern);
        wave.group->lds_races().read(wave, instruction, pattern, tags);
        if (instruction.meaning->has(Overwrites)) {
            for (Row& row : tags) each_lane(wave.lanes, [&](size_t lane) { row[lane] &= ~tag::in_each_byte(tag::undefined); });
            scatter(span.tag_bytes(), tags, pattern);
        }
    }
    for (unsigned word = 0; word < instruction.result.count; ++word)
        set_loaded(wave, instruction, instruction.result.reg + word, pattern.lanes, 0);
}

void atomic(Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern) {
    const Meaning& meaning = *instruction.meaning;
    const bool wide = pattern.words == 2;
    const Operand& data = instruction.source[data_source];
    const unsigned second = meaning.form == Form::Lds ? instruction.source[second_data_source].reg : data.reg + pattern.words;
    if (wave.checker != nullptr) check_atomic(wave, instruction, span, pattern);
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
}

}  // namespace

Registers registers_of(const Instruction& instruction) {
    const Access& access = instruction.meaning->access;
    return {access.direction == Direction::Store ? instruction.source[data_source].reg : instruction.result.reg, access.words};
}

void transfer(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Row& offsets, u64 lanes) {
    if (lanes == 0) return;
    const Access& access = instruction.meaning->access;
    const Pattern pattern{offsets, lanes, access.bytes, registers.count, registers.step};
    const bool shared = instruction.coherent || access.direction == Direction::Atomic;
    if (shared && span.space == Space::Global) wave.group->take_turn();

    switch (access.direction) {
        case Direction::Load: load(wave, instruction, registers, span, pattern); break;
        case Direction::Store: store(wave, instruction, registers, span, pattern); break;
        case Direction::Atomic: atomic(wave, instruction, span, pattern); break;
    }
    if (shared && instruction.result.present()) {
        const unsigned lane = lowest_bit(lanes);
        wave.note_poll(reinterpret_cast<u64>(span.bytes.data + offsets[lane]), wave.v[registers.first][lane]);
    }
}

void transfer_nothing(Wave& wave, const Instruction& instruction, const Registers& registers, u64 lanes, bool defined) {
    if (lanes == 0 || !instruction.result.present()) return;
    for (unsigned reg = registers.first; reg < registers.first + registers.count; ++reg) {
        Row loaded = zeros;
        place_small(wave, instruction, reg, loaded, lanes);
        if (wave.checker != nullptr) set_loaded(wave, instruction, reg, lanes, defined || wave.checker->strict() ? 0 : lanes);
    }
}

}  // namespace gfxemu
