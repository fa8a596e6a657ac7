// The half of RegisterChecker that follows undefined values. Computing with them is fine, and compilers do it all the time.
// They are reported where they decide a branch or an address, or are stored in global memory.
#include "check/registers.hpp"
#include "run/workgroup.hpp"

namespace gfxemu {
namespace {

// Setting a bit-field starts with a mask that keeps the top of its byte, half or word. One that reads a field seldom does.
bool clears_a_field(const Instruction& instruction) {
    for (unsigned index = 0; instruction.meaning->has(Masks) && index < 2; ++index) {
        const auto mask = u32(instruction.constant[index]);
        const bool keeps_top = mask >> 30 == 3 || mask >> 14 == 3 || mask >> 6 == 3;
        if (instruction.source[index].place == Place::Constant && keeps_top && (mask & (mask + 1)) != 0) return true;
    }
    return false;
}

}  // namespace

void RegisterChecker::define_scalars(unsigned first, unsigned count) {
    for (unsigned reg = first; reg < first + count; ++reg) set_undefined(Place::Scalar, reg, ~u64{0}, 0);
}

void RegisterChecker::set_states(unsigned reg, const Row& states, u64 lanes) {
    const u16 slot = slot_of(Place::Vector, reg);
    blend(states_[reg], states, lanes);
    with_states_[slot] |= lanes;
    refresh(slot);
}

Origin RegisterChecker::origin_of_sources(const Instruction& instruction, u64 lanes) const {
    Origin found;
    for (const Operand& source : instruction.source)
        for (unsigned word = 0; source.in_registers() && word < source.count; ++word) {
            if ((undefined(source.place, source.reg + word) & (source.place == Place::Vector ? lanes : ~u64{0})) == 0) continue;
            found = origin(source.place, source.reg + word);
            if (found.kind != Origin::Register) return found;
        }
    return found;
}

void RegisterChecker::pass_origin(const Instruction& instruction, u64 spoiled) {
    if (spoiled == 0) return;
    Origin found = origin_of_sources(instruction, spoiled);
    found.computed |= !instruction.meaning->has(Moves);
    for (const Operand* result : {&instruction.result, &instruction.flag})
        for (unsigned word = 0; result->in_registers() && word < result->count; ++word)
            set_origin(result->place, result->reg + word, found);
    if (instruction.meaning->has(WritesExec)) set_origin(Place::Scalar, sgpr::exec, found);
}

Finding RegisterChecker::undefined_use(const Instruction& instruction, const std::string& detail, const Origin& origin, u64 lanes) const {
    constexpr const char* places[] = {"",
                                      "memory that was never written",
                                      "memory that a kernel left undefined",
                                      "an argument that was not given",
                                      "a private variable that was never set",
                                      "LDS that was never set",
                                      "LDS",
                                      "a work-item's scratch",
                                      "an allocation"};
    const Spot use = wave_.spot(instruction, lanes);
    if (origin.kind == Origin::Register || strict_) return {Fault::UndefinedValue, use, detail};
    const Spot read{origin.address, use.workgroup, use.wave};
    if (origin.kind < Origin::PastLds) return {Fault::UndefinedValue, use, detail + " from " + places[origin.kind], read};
    return {Fault::OutOfBounds, read, std::string("reads past the end of ") + places[origin.kind] + ". The value is used", use};
}

u64 RegisterChecker::undefined_bits(const Operand& operand) const {
    if (operand.place != Place::Scalar) return 0;
    return undefined_[operand.reg] | (operand.count > 1 ? undefined_[operand.reg + 1] << 32 : 0);
}

void RegisterChecker::set_undefined_bits(const Operand& operand, u64 bits) {
    for (unsigned word = 0; word < operand.count; ++word)
        set_undefined(Place::Scalar, operand.reg + word, ~u64{0}, field(bits, 32 * word, 32));
}

u64 RegisterChecker::undefined_lanes(const Operand& operand) const {
    u64 any = 0;
    for (unsigned word = 0; operand.in_registers() && word < operand.count; ++word) any |= undefined(operand.place, operand.reg + word);
    return operand.place == Place::Scalar && any != 0 ? ~u64{0} : any;
}

u64 RegisterChecker::undefined_exec() const { return join(u32(undefined_[sgpr::exec]), u32(undefined_[sgpr::exec + 1])) & wave_.all_lanes; }

// Compilers widen a 32-bit integer by pairing it with any register, when only the low half of the result matters.
// They fill a conversion's 32 items only as far as they need them, too.
u64 RegisterChecker::spoiled_lanes(const Operand& operand) const {
    if (operand.type == Type::Mask) return undefined_bits(operand);
    if (strict_ || operand.count < 2 || operand.type == Type::F64 || !operand.in_registers()) return undefined_lanes(operand);
    u64 all = ~u64{0};
    for (unsigned word = 0; word < operand.count; ++word) all &= undefined_lanes({operand.place, u16(operand.reg + word), 1, operand.type});
    return all;
}

u64 RegisterChecker::spoiled_by_sources(const Instruction& instruction) const {
    u64 any = 0;
    u64 all = ~u64{0};
    for (const Operand& source : instruction.source) {
        if (!source.in_registers()) continue;
        const u64 spoiled = spoiled_lanes(source);
        any |= spoiled;
        all &= spoiled;
    }
    if (instruction.meaning->flow != Flow::All || strict_) return any;
    return clears_a_field(instruction) ? 0 : any & all;
}

u64 RegisterChecker::spoiled_in_low_words(const Instruction& instruction) const {
    u64 any = 0;
    for (const Operand& source : instruction.source) any |= undefined_lanes({source.place, source.reg, 1, source.type});
    return any;
}

// Most that get this far are a register's first write, from sources that are defined in the active lanes. Says whether it is one.
bool RegisterChecker::only_defines(const Instruction& instruction) {
    if (strict_ || instruction.meaning->flow == Flow::Own || instruction.watched[0] == loud_slot) return false;
    const u64 active = wave_.exec();
    const auto lanes_of = [&](u16 slot) { return slot >= sgpr::count ? active : ~u64{0}; };
    u64 doubtful = 0;
    for (unsigned index = 0; index < instruction.watched.size(); ++index) {
        const u16 slot = instruction.watched[index];
        doubtful |=
            awaited_[slot] | ((undefined_[slot] | with_states_[slot]) & lanes_of(slot) & -u64{bit(instruction.watched_sources, index)});
    }
    if (doubtful != 0) return false;
    for (unsigned index = 0; index < instruction.watched_results; ++index) {
        const u16 slot = instruction.watched[index];
        undefined_[slot] &= ~lanes_of(slot);
        with_states_[slot] &= ~lanes_of(slot);
        refresh(slot);
    }
    return true;
}

void RegisterChecker::flow_in_vector(const Instruction& instruction) {
    const auto& source = instruction.source;
    const u64 active = wave_.exec();
    u64 spoiled = 0;
    if (instruction.meaning->flow == Flow::Select)
        spoiled =
            replace_bits(spoiled_lanes(source[0]), wave_.scalar64(instruction, 2), spoiled_lanes(source[1])) | undefined_bits(source[2]);
    else
        spoiled = spoiled_by_sources(instruction);

    const Operand& result = instruction.result;
    pass_origin(instruction, spoiled & active);
    const bool moves = instruction.meaning->has(Moves) && source[0].direct && result.direct && result.reg != source[0].reg;
    if (result.place == Place::Scalar) {
        set_undefined_bits(result, spoiled & active);
    } else {
        const u64 low = instruction.meaning->has(CarriesUp) ? spoiled & spoiled_in_low_words(instruction) : spoiled;
        for (unsigned word = 0; word < result.count; ++word) {
            const u64 stated = moves ? active & lanes_with_states(source[0].reg + word) : 0;
            set_written(result, result.reg + word, active, word == 0 ? low : spoiled);
            if (stated != 0) set_states(result.reg + word, states_[source[0].reg + word], stated);
        }
    }
    set_undefined_bits(instruction.flag, spoiled & active);
}

void RegisterChecker::flow_in_scalar(const Instruction& instruction) {
    const auto& source = instruction.source;
    u64 spoiled = 0;
    if (instruction.meaning->flow == Flow::Select)
        spoiled = undefined_bits(source[wave_.s[sgpr::scc] != 0 ? 0 : 1]) | undefined_lanes(source[2]);
    else
        spoiled = spoiled_by_sources(instruction);
    if (spoiled != 0 && instruction.meaning->has(EndsBlock))
        wave_.group->report(undefined_use(instruction, "jumps to an undefined address", origin_of_sources(instruction, spoiled), 0));
    pass_origin(instruction, spoiled);
    set_undefined_bits(instruction.result, spoiled);
    set_undefined_bits(instruction.flag, spoiled);
}

// Masks start out undefined and are filled in lane by lane, so each bit must be followed.
void RegisterChecker::flow_bitwise(const Instruction& instruction) {
    const Meaning& meaning = *instruction.meaning;
    const u64 size = low_bits(32 * instruction.result.count);
    const u64 values[] = {wave_.scalar64(instruction, 0), wave_.scalar64(instruction, 1)};
    const u64 unknown[] = {undefined_bits(instruction.source[0]), undefined_bits(instruction.source[1])};
    const auto may_be = [&](unsigned index, bool one) { return (one ? values[index] : ~values[index]) | unknown[index]; };

    u64 may_give[2] = {};
    for (unsigned row = 0; row < 4; ++row) may_give[size_t(bit(meaning.truth, row))] |= may_be(0, bit(row, 1)) & may_be(1, bit(row, 0));
    const u64 spoiled = may_give[0] & may_give[1] & size;
    const bool surely_nonzero = (~may_give[0] & size) != 0;

    pass_origin(instruction, spoiled);
    set_undefined_bits(instruction.result, meaning.has(SavesExec) ? unknown[1] : spoiled);
    if (meaning.has(WritesExec)) set_undefined_bits(instruction.source[1], spoiled);
    set_undefined_bits(instruction.flag, u64(spoiled != 0 && !surely_nonzero));
}

// What picks a lane, a register or a mode is not followed, so a trial must stop there.
void RegisterChecker::check_steering(const Instruction& instruction) const {
    const Meaning& meaning = *instruction.meaning;
    if (meaning.form != Form::Control && (meaning.flow != Flow::Own || meaning.form == Form::Matrix)) return;
    u64 spoiled = meaning.has(SkipsLds) && instruction.source[1].present() ? undefined_lanes(instruction.source[0]) : 0;
    for (const Operand& source : instruction.source)
        if (source.place == Place::Scalar || meaning.form == Form::Control) spoiled |= undefined_lanes(source);
    if (spoiled != 0) wave_.report(Fault::UndefinedValue, instruction, "an undefined value steers it");
}

void RegisterChecker::check_condition(const Instruction& instruction, unsigned reg, u64 tested) const {
    const u64 unknown = join(u32(undefined_[reg]), u32(undefined_[reg + 1])) & tested;
    if (unknown != 0 && (wave_.pair(reg) & tested & ~unknown) == 0)
        wave_.group->report(undefined_use(instruction, "branches on an undefined value", origin(Place::Scalar, reg), 0));
}

}  // namespace gfxemu
