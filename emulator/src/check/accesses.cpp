#include "check/accesses.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "check/global_races.hpp"
#include "check/states.hpp"
#include "check/tags.hpp"
#include "run/launch.hpp"
#include "run/workgroup.hpp"

namespace gfxemu {
namespace {

constexpr u32 all_written = tag::in_each_byte(state::written);
constexpr u32 undefined_tags = tag::in_each_byte(tag::undefined);

// All ones in each byte that is zero.
constexpr u32 zero_bytes(u32 word) {
    constexpr u32 low = tag::in_each_byte(0x7f);
    return (~(((word & low) + low) | word) >> 7 & tag::in_each_byte(1)) * 0xff;
}

// All ones in each byte whose state is not `written`.
constexpr u32 unwritten_bytes(u32 states) { return ~zero_bytes(~states); }

u32 size_mask(const Pattern& pattern) { return u32(low_bits(8 * pattern.bytes)); }

template <class Test>
u64 lanes_of(const Pattern& pattern, Test test) {
    return pattern.lanes & lanes_where(reach_of(pattern.lanes), test);
}

// A small word is filled up with `written`.
void gather_states(Row* states, const Span& span, const Pattern& pattern) {
    gather(states, span.state_bytes(), pattern);
    const u32 flip = tag::in_each_byte(span.state_flip);
    const u32 beyond = ~size_mask(pattern);
    for (unsigned word = 0; (flip | beyond) != 0 && word < pattern.words; ++word)
        each_lane(reach_of(pattern.lanes), [&](size_t lane) { states[word][lane] = (states[word][lane] ^ flip) | beyond; });
}

void scatter_states(const Span& span, Row* states, const Pattern& pattern) {
    const u32 flip = tag::in_each_byte(span.state_flip);
    for (unsigned word = 0; flip != 0 && word < pattern.words; ++word)
        each_lane(reach_of(pattern.lanes), [&](size_t lane) { states[word][lane] ^= flip; });
    scatter(span.state_bytes(), states, pattern);
}

// An undefined byte that a kernel has stored keeps its value, of which some bits may be meant.
constexpr u32 with_pattern(u32 value, u32 states) {
    static_assert(state::never_written == 0 && state::pattern == 0xff);
    return value | zero_bytes(states);
}

void put_pattern(Row& values, const Row& states, const Pattern& pattern) {
    Row changed;
    each_lane(max_lanes, [&](size_t lane) { changed[lane] = with_pattern(values[lane], states[lane]); });
    blend(values, changed, pattern.lanes);
}

// The lanes for which a trial takes this word for undefined.
u64 racing_lanes(const Wave& wave, const Span& span, const Pattern& pattern, unsigned word) {
    u64 racing = 0;
    each_bit(pattern.lanes, [&](unsigned lane) {
        const u8* const start = span.bytes.data + pattern.offsets[lane] + size_t{4} * word;
        racing |= u64{wave.group->launch().racing().race(start, pattern.bytes, wave)} << lane;
    });
    return racing;
}

// Gives a register the states of what it has loaded, in `lanes`. It counts as undefined where all of them are.
void take_states(Wave& wave, const Instruction& instruction, unsigned reg, const Pattern& pattern, Row& states, u64 lanes) {
    const u32 size = size_mask(pattern);
    const u64 wholly = lanes & lanes_of(pattern, [&](size_t lane) { return unwritten_bytes(states[lane]) == size; });
    wave.checker->set_written(instruction.result, reg, pattern.lanes, wave.checker->strict() ? lanes : wholly);
    if (instruction.meaning->access.half != Half::Whole) return;
    if (pattern.bytes < 4) each_bit(wholly, [&](unsigned lane) { states[lane] = tag::in_each_byte(u8(states[lane])); });
    wave.checker->set_states(reg, states, lanes);
}

void load_global(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Pattern& pattern,
                 Row* loaded) {
    RegisterChecker& checker = *wave.checker;
    if (checker.strict()) {
        for (unsigned word = 0; word < registers.count; ++word)
            checker.set_written(instruction.result, registers.first + word, pattern.lanes, racing_lanes(wave, span, pattern, word));
        return;
    }
    Row states[4];
    if (span.states != nullptr) gather_states(states, span, pattern);
    for (unsigned word = 0; word < registers.count; ++word) {
        const unsigned reg = registers.first + word;
        const u64 lanes = span.states == nullptr ? 0 : lanes_of(pattern, [&](size_t lane) { return states[word][lane] != all_written; });
        if (lanes == 0) {
            checker.set_written(instruction.result, reg, pattern.lanes, 0);
            continue;
        }
        const bool is_unwritten = !state::has_blame(u8(states[word][lowest_bit(lanes)]));
        put_pattern(loaded[word], states[word], pattern);
        take_states(wave, instruction, reg, pattern, states[word], lanes);
        checker.set_origin(Place::Vector, reg, {instruction.address, is_unwritten ? Origin::NeverWritten : Origin::Memory});
    }
    stamp_read(wave, instruction, span, pattern);
}

Origin origin_in(const Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern, unsigned word, u64 lanes) {
    if (span.space != Space::Lds) return {instruction.address, span.space == Space::Scratch ? Origin::Scratch : Origin::Arguments};
    const u32 size = wave.group->launch().dispatch().packet.lds_bytes;
    if ((lanes & lanes_of(pattern, [&](size_t lane) { return pattern.offsets[lane] + pattern.step * word >= size; })) != 0)
        return {instruction.address, Origin::PastLds};
    return wave.group->origin_in_lds.value_or(Origin{instruction.address, Origin::Lds});
}

void load_tagged(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Pattern& pattern) {
    Row tags[4];
    gather(tags, span.tag_bytes(), pattern);
    bool marked = false;
    for (unsigned word = 0; word < registers.count; ++word) {
        const unsigned reg = registers.first + word;
        const Row& found = tags[word];
        u64 lanes = pattern.lanes & lanes_where(wave.lanes, [&](size_t lane) { return found[lane] != 0; });
        marked |= lanes != 0;
        if (lanes != 0) lanes = lanes_of(pattern, [&](size_t lane) { return (found[lane] & undefined_tags) != 0; });
        if (lanes == 0) {
            wave.checker->set_written(instruction.result, reg, pattern.lanes, 0);
            continue;
        }
        Row states;
        each_lane(max_lanes, [&](size_t lane) { states[lane] = ~(((found[lane] & undefined_tags) >> 7) * 0xff); });
        take_states(wave, instruction, reg, pattern, states, lanes);
        wave.checker->set_origin(Place::Vector, reg, origin_in(wave, instruction, span, pattern, word, lanes));
    }
    if (span.space == Space::Lds) wave.group->lds_races().read(wave, instruction, pattern, marked ? tags : nullptr);
}

// The states of what a register would store. What is undefined and has none is `unblamed` if it cannot be padding.
void states_in(Row& states, const Wave& wave, const Instruction& instruction, unsigned reg, const Pattern& pattern) {
    const RegisterChecker& checker = *wave.checker;
    const Origin& origin = checker.origin(Place::Vector, reg);
    const u32 unknown =
        tag::in_each_byte(origin.computed || origin.kind == Origin::PastAllocation ? state::unblamed : state::never_written);
    expand(states, ~checker.undefined(Place::Vector, reg));
    each_lane(max_lanes, [&](size_t lane) { states[lane] |= unknown; });
    if (checker.lanes_with_states(reg) != 0) blend(states, checker.states(reg), checker.lanes_with_states(reg));
    const unsigned shift = instruction.meaning->access.half == Half::High ? 16 : 0;
    const u32 beyond = ~size_mask(pattern);
    each_lane(max_lanes, [&](size_t lane) { states[lane] = (states[lane] >> shift) | beyond; });
}

u64 doubtful_lanes(const RegisterChecker& checker, unsigned reg) {
    return checker.undefined(Place::Vector, reg) | checker.lanes_with_states(reg);
}

void store_tagged(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Pattern& pattern,
                  const Row* values) {
    Row tags[4];
    for (unsigned word = 0; word < registers.count; ++word) {
        const unsigned reg = registers.first + word;
        if ((doubtful_lanes(*wave.checker, reg) & pattern.lanes) == 0) {
            fill(tags[word], 0, wave.lanes);
            continue;
        }
        states_in(tags[word], wave, instruction, reg, pattern);
        each_lane(wave.lanes, [&](size_t lane) { tags[word][lane] = unwritten_bytes(tags[word][lane]) & undefined_tags; });
        if (const Origin& origin = wave.checker->origin(Place::Vector, reg); span.space == Space::Lds && origin.kind != Origin::Register)
            wave.group->origin_in_lds = Origin{origin.address, origin.kind};
    }
    if (span.space != Space::Lds) return scatter(span.tag_bytes(), tags, pattern);
    // A card rounds the size up, so such a write harms nobody. But a kernel that uses it again has too small an array.
    if (const u32 size = wave.group->launch().dispatch().packet.lds_bytes; size != span.bytes.size && !wave.checker->strict())
        for (unsigned word = 0; word < registers.count; ++word)
            each_lane(wave.lanes, [&, ahead = pattern.step * word](size_t lane) {
                tags[word][lane] |= undefined_tags & all_or_none(pattern.offsets[lane] + ahead >= size);
            });
    wave.group->lds_races().write(wave, instruction, pattern, span.bytes, values, tags);
}

Finding undefined_store(const Wave& wave, const Instruction& instruction, unsigned reg, u64 lanes, bool now) {
    const std::string who = now ? format("lane %u ", lowest_bit(lanes)) : "";
    return wave.checker->undefined_use(instruction, who + "stores an undefined value", wave.checker->origin(Place::Vector, reg), lanes);
}

void check_stored_value(const Wave& wave, const Instruction& instruction, const Registers& registers, u64 lanes) {
    for (unsigned reg = registers.first; reg < registers.first + registers.count; ++reg)
        if (const u64 undefined = lanes & wave.checker->undefined(Place::Vector, reg); undefined != 0)
            return wave.group->report(undefined_store(wave, instruction, reg, undefined, true));
}

void check_storing_lanes(const Wave& wave, const Instruction& instruction) {
    if (const u64 lanes = wave.checker->undefined_exec(); lanes != 0) {
        const std::string detail = format("whether lane %u stores depends on an undefined value", lowest_bit(lanes));
        wave.group->report(wave.checker->undefined_use(instruction, detail, wave.checker->origin(Place::Scalar, sgpr::exec), lanes));
    }
}

// Decides the states of a store that holds undefined bytes, and reports those that go to the host.
void settle_states(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Pattern& pattern,
                   Row* states) {
    Launch& launch = wave.group->launch();
    u64 partly_defined = 0;
    for (unsigned word = 0; word < registers.count; ++word) {
        states_in(states[word], wave, instruction, registers.first + word, pattern);
        partly_defined |= lanes_of(pattern, [&](size_t lane) { return unwritten_bytes(states[word][lane]) != size_mask(pattern); });
    }
    for (unsigned word = 0; word < registers.count; ++word) {
        const unsigned reg = registers.first + word;
        std::optional<u8> blamed;
        for (u64 lanes = lanes_of(pattern, [&](size_t lane) { return states[word][lane] != all_written; }); lanes != 0;
             lanes &= lanes - 1) {
            const unsigned lane = lowest_bit(lanes);
            u8* const bytes = reinterpret_cast<u8*>(&states[word][lane]);
            for (unsigned byte = 0; byte < pattern.bytes; ++byte) {
                u8& value = bytes[byte];
                if (launch.is_chore() && value == state::unblamed) value = state::never_written;
                if (!launch.is_chore() && value == state::never_written)
                    value = bit(partly_defined, lane) ? state::padding : state::unblamed;
                if (!state::has_blame(value)) continue;
                if (span.states != nullptr) {
                    if (value != state::unblamed) continue;
                    if (!blamed) blamed = launch.blame(undefined_store(wave, instruction, reg, lanes, false));
                    value = *blamed;
                    continue;
                }
                Finding finding = undefined_store(wave, instruction, reg, lanes, true);
                const Location location = span.location(pattern.offsets[lane] + 4 * word + byte);
                finding.location = location;
                if (launch.is_chore()) finding.elsewhere = std::make_shared<Report>(undefined_read(value, location));
                return wave.group->report(finding);
            }
        }
    }
}

void before_overwrite(Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern, Row* old) {
    Launch& launch = wave.group->launch();
    // The host may be watching.
    const bool is_watched = span.allocation == nullptr || !span.allocation->device_only;
    if (is_watched && (instruction.coherent || instruction.meaning->access.direction == Direction::Atomic)) launch.forbid_undoing();
    gather(old, span.bytes, pattern);
    launch.note_overwrite(span, pattern, old);
}

// A value that is overwritten before anything uses it does no harm.
void store_in_trial(const Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span,
                    const Pattern& pattern) {
    RacingWords& racing = wave.group->launch().racing();
    for (unsigned word = 0; word < registers.count; ++word) {
        const u64 undefined = wave.checker->undefined(Place::Vector, registers.first + word);
        each_bit(pattern.lanes, [&](unsigned lane) {
            if (!racing.note_store(span.bytes.data + pattern.offsets[lane] + size_t{4} * word, pattern.bytes, bit(undefined, lane)))
                wave.report(Fault::UndefinedValue, instruction, "stores more undefined values than a trial can follow");
        });
    }
}

void store_global(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Pattern& pattern,
                  const Row* values) {
    const RegisterChecker& checker = *wave.checker;
    check_storing_lanes(wave, instruction);
    Row old[4];
    before_overwrite(wave, instruction, span, pattern, old);
    if (checker.strict()) return store_in_trial(wave, instruction, registers, span, pattern);

    u64 doubtful = 0;
    for (unsigned word = 0; word < registers.count; ++word) doubtful |= pattern.lanes & doubtful_lanes(checker, registers.first + word);
    Row fresh[4];
    Row states[4];
    if (doubtful != 0) settle_states(wave, instruction, registers, span, pattern, fresh);
    if (span.states != nullptr) gather_states(states, span, pattern);
    const u32 size = size_mask(pattern);
    u64 changing[4] = {};
    u64 restated = 0;
    for (unsigned word = 0; word < registers.count; ++word) {
        changing[word] = lanes_of(pattern, [&](size_t lane) { return ((old[word][lane] ^ values[word][lane]) & size) != 0; });
        if (span.states == nullptr) continue;
        if (doubtful == 0) fill(fresh[word], all_written, wave.lanes);
        const u64 lanes = lanes_of(pattern, [&](size_t lane) { return states[word][lane] != fresh[word][lane]; });
        changing[word] |= lanes;
        restated |= lanes;
    }
    stamp_write(wave, instruction, span, pattern, changing, values);
    if (restated != 0) scatter_states(span, fresh, pattern);
}

// An atomic on an undefined word leaves one. Returns the lanes that met one.
u64 meet_unwritten(Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern, Row* old) {
    Row states[2];
    gather_states(states, span, pattern);
    u64 any = 0;
    u64 wholly = pattern.lanes;
    for (unsigned word = 0; word < pattern.words; ++word) {
        any |= lanes_of(pattern, [&](size_t lane) { return states[word][lane] != all_written; });
        wholly &= lanes_of(pattern, [&](size_t lane) { return unwritten_bytes(states[word][lane]) == ~0U; });
    }
    if (any == 0) return 0;
    const u64 spoiled = instruction.meaning->has(Overwrites) ? 0 : wholly;
    u8 blamed = state::written;
    if (spoiled != 0) {
        const u8 found = u8(states[0][lowest_bit(spoiled)]);
        const Finding finding{Fault::UndefinedValue, wave.spot(instruction, spoiled),
                              "makes an undefined value from memory that was never written"};
        blamed = state::has_blame(found) ? found : wave.group->launch().blame(finding);
    }
    for (unsigned word = 0; word < pattern.words; ++word) {
        put_pattern(old[word], states[word], pattern);
        expand(states[word], ~spoiled);
        each_lane(max_lanes, [&](size_t lane) { states[word][lane] |= tag::in_each_byte(blamed); });
    }
    const Pattern touched{pattern.offsets, any, 4, pattern.words};
    scatter(span.bytes, old, touched);
    scatter_states(span, states, touched);
    return wholly;
}

}  // namespace

void check_load(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Pattern& pattern,
                Row* loaded) {
    if (span.tags != nullptr)
        load_tagged(wave, instruction, registers, span, pattern);
    else
        load_global(wave, instruction, registers, span, pattern, loaded);
}

void check_scalar_load(Wave& wave, const Instruction& instruction, const Span& span, u32 offset, u32 length) {
    RegisterChecker& checker = *wave.checker;
    const auto set_undefined = [&](u32 at, Origin::Kind kind) {
        checker.set_undefined(Place::Scalar, instruction.result.reg + at / 4, ~u64{0}, low_bits(32));
        checker.set_origin(Place::Scalar, instruction.result.reg + at / 4, {instruction.address, kind});
    };
    for (u32 at = 0; at < length; at += 4) {
        const u32 size = std::min(4U, length - at);
        if (checker.strict()) {
            if (wave.group->launch().racing().race(span.bytes.data + offset + at, size, wave)) set_undefined(at, Origin::Memory);
        } else if (span.tags != nullptr) {
            if (span.tags[offset + at] == tag::undefined) set_undefined(at, Origin::Arguments);
        } else if (span.states != nullptr) {
            const auto state_at = [&](u32 byte) { return u8(span.states[offset + at + byte] ^ span.state_flip); };
            u32 states = all_written;
            for (u32 byte = 0; byte < size; ++byte) states ^= u32{u8(~state_at(byte))} << (8 * byte);
            u32& value = wave.s[instruction.result.reg + at / 4];
            value = with_pattern(value, states);
            if (unwritten_bytes(states) == low_bits(8 * size))
                set_undefined(at, state::has_blame(state_at(0)) ? Origin::Memory : Origin::NeverWritten);
        }
    }
    if (checker.strict() || !span.has_stamps()) return;
    Row offsets;
    each_lane(lane_step, [&](size_t lane) { offsets[lane] = offset + 4 * u32(lane); });
    stamp_read(wave, instruction, span, {offsets, low_bits(std::max(length / 4, 1U)), length >= 4 ? 4 : length >= 2 ? 2U : 1U, 1});
}

void check_store(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Pattern& pattern,
                 const Row* values) {
    (span.space == Space::Global ? store_global : store_tagged)(wave, instruction, registers, span, pattern, values);
}

void check_atomic(Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern, Row* old) {
    RegisterChecker& checker = *wave.checker;
    const Operand& data = instruction.source[data_source];
    const bool vector = instruction.meaning->form != Form::ScalarMemory;
    if (vector && (span.space == Space::Global || checker.strict())) {
        check_stored_value(wave, instruction, {data.reg, data.count}, pattern.lanes);
        check_storing_lanes(wave, instruction);
    }
    u64 undefined = 0;
    if (span.space == Space::Global) {
        before_overwrite(wave, instruction, span, pattern, old);
        for (unsigned word = 0; checker.strict() && word < pattern.words; ++word) undefined |= racing_lanes(wave, span, pattern, word);
        if (!checker.strict() && span.states != nullptr) undefined = meet_unwritten(wave, instruction, span, pattern, old);
    } else {
        Row tags[2];
        gather(tags, span.tag_bytes(), pattern);
        for (unsigned word = 0; checker.strict() && word < pattern.words; ++word)
            undefined |= lanes_of(pattern, [&](size_t lane) { return (tags[word][lane] & undefined_tags) != 0; });
        if (span.space == Space::Lds) wave.group->lds_races().atomic(wave, instruction, pattern, tags);
        if (instruction.meaning->has(Overwrites)) {
            for (unsigned word = 0; word < pattern.words; ++word)
                each_lane(wave.lanes, [&](size_t lane) { tags[word][lane] &= ~undefined_tags; });
            scatter(span.tag_bytes(), tags, pattern);
        }
    }
    // A trial follows no value through an atomic.
    if (checker.strict() && (undefined | (pattern.lanes & checker.undefined_lanes(instruction.source[second_data_source]))) != 0)
        wave.report(Fault::UndefinedValue, instruction, "works on an undefined value");
    for (unsigned word = 0; vector && word < instruction.result.count; ++word) {
        checker.set_written(instruction.result, instruction.result.reg + word, pattern.lanes, undefined);
        if (undefined != 0) checker.set_origin(Place::Vector, instruction.result.reg + word, {instruction.address, Origin::NeverWritten});
    }
}

void finish_atomic(Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern, const Row* old) {
    if (span.space != Space::Global || wave.checker->strict()) return;
    Row fresh[2];
    gather(fresh, span.bytes, pattern);
    u64 lanes = 0;
    for (unsigned word = 0; word < pattern.words; ++word)
        lanes |= lanes_of(pattern, [&](size_t lane) { return fresh[word][lane] != old[word][lane]; });
    const u64 changing[] = {lanes, lanes};
    stamp_write(wave, instruction, span, pattern, changing);
}

}  // namespace gfxemu
