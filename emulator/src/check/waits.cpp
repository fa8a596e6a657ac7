// The half of RegisterChecker that finds missing waits. A load's value arrives at once here, so no number would show one.
#include <algorithm>

#include "base/error.hpp"
#include "check/registers.hpp"
#include "run/descriptor.hpp"
#include "run/wave.hpp"

namespace gfxemu {
namespace {

// Whether this instruction's result is sure to arrive after that of an earlier load.
bool queues_behind(Form form, Counter counter) {
    switch (form) {
        case Form::Lds: return counter == Counter::Lds;
        case Form::Flat:
        case Form::Global:
        case Form::Scratch:
        case Form::Buffer: return counter == Counter::Memory;
        default: return false;
    }
}

constexpr u8 low_half = 1;
constexpr u8 high_half = 2;
constexpr u8 both_halves = low_half | high_half;

u8 halves_of(const Operand& operand) {
    if (operand.width == 32) return both_halves;
    return operand.shift < 16 ? low_half : high_half;
}

u8 halves_read(const Instruction& instruction, unsigned index) {
    const Access& access = instruction.meaning->access;
    if (access.direction != Direction::Store || index != 1 || access.bytes > 2) return halves_of(instruction.source[index]);
    return access.half == Half::High ? high_half : low_half;
}

u8 halves_written(const Instruction& instruction) {
    if (!instruction.result.preserve) return both_halves;
    const Half loaded = instruction.meaning->access.half;
    if (loaded == Half::Whole) return halves_of(instruction.result);
    return loaded == Half::High ? high_half : low_half;
}

}  // namespace

void RegisterChecker::choose_watched(Instruction& instruction) {
    auto& watched = instruction.watched;
    watched.fill(quiet_slot);
    u8 used = 0;
    // Gives a bit for each of the operand's places in the list.
    const auto watch = [&](const Operand& operand) {
        u8 places = 0;
        for (unsigned word = 0; operand.in_registers() && word < operand.count; ++word) {
            const u16 slot = slot_of(operand.place, operand.reg + word);
            const auto place = size_t(std::find(watched.begin(), watched.begin() + used, slot) - watched.begin());
            if (place == watched.size())
                watched[0] = loud_slot;
            else if (place == used)
                watched[used++] = slot;
            places |= u8(1 << place);
        }
        return places;
    };
    watch(instruction.result);
    watch(instruction.flag);
    instruction.watched_results = used;
    instruction.watched_sources = 0;
    for (const Operand& source : instruction.source) instruction.watched_sources |= watch(source);
}

void RegisterChecker::start(const Descriptor& kernel, const Target& target, bool strict) {
    strict_ = strict;
    for (Queue& queue : queues_) {
        retire(queue, 0);
        queue.limit = Queue::capacity - 1;
    }
    if (target.generation == Generation::Gcn3) queues_[size_t(Counter::Memory)].limit = 15;
    if (!target.rdna()) queues_[size_t(Counter::Lds)].limit = 15;

    const auto forget = [&](u16 first, unsigned count, u64 bits) {
        std::fill_n(&undefined_[first], count, strict ? 0 : bits);
        std::fill_n(&with_states_[first], count, 0);
        std::memset(static_cast<void*>(&origins_[first]), 0, count * sizeof(Origin));
        std::fill_n(&suspect_[first], count, u8(!strict));
    };
    forget(0, sgpr::count, low_bits(32));
    forget(slot_of(Place::Vector, 0), kernel.vgprs, wave_.all_lanes);
    forget(slot_of(Place::Vector, vgpr::accumulators), kernel.accumulators, wave_.all_lanes);
    forget(slot_of(Place::Vector, vgpr::spare), vgpr::count - vgpr::spare, wave_.all_lanes);
    suspect_[loud_slot] = 1;
}

void RegisterChecker::issue(Counter counter, const Instruction& instruction, u64 lanes) {
    Queue& queue = queues_[size_t(counter)];
    const Operand& result = instruction.result;
    const Load load{slot_of(result.place, result.reg), result.count, halves_written(instruction)};
    queue.loads[queue.issued++ % Queue::capacity] = load;
    for (unsigned slot = load.slot; slot < unsigned{load.slot} + load.count; ++slot) {
        for (unsigned half = 0; half < 2; ++half) loads_[slot][half] += u8(bit(load.halves, half));
        awaited_[slot] |= lanes;
        counter_[slot] = counter;
        suspect_[slot] = 1;
    }
    retire(queue, queue.limit);
}

void RegisterChecker::count_only(Counter counter) {
    Queue& queue = queues_[size_t(counter)];
    queue.loads[queue.issued++ % Queue::capacity] = {};
    retire(queue, queue.limit);
}

void RegisterChecker::wait(Counter counter, unsigned outstanding) {
    if (counter != Counter::Scalar || outstanding == 0) retire(queues_[size_t(counter)], outstanding);
}

void RegisterChecker::retire(Queue& queue, unsigned outstanding) {
    while (queue.issued - queue.completed > outstanding) {
        const Load load = queue.loads[queue.completed++ % Queue::capacity];
        for (u16 slot = load.slot; slot < load.slot + load.count; ++slot) {
            for (unsigned half = 0; half < 2; ++half) loads_[slot][half] -= u8(bit(load.halves, half));
            if ((loads_[slot][0] | loads_[slot][1]) == 0) awaited_[slot] = 0;
            refresh(slot);
        }
    }
}

void RegisterChecker::check_at_rest(const Instruction& instruction, const Operand& operand, u8 halves, bool written, u64 lanes) const {
    if (!operand.in_registers()) return;
    const bool vector = operand.place == Place::Vector;
    for (unsigned reg = operand.reg; reg < unsigned{operand.reg} + operand.count; ++reg) {
        const u16 slot = slot_of(operand.place, reg);
        if ((awaited_[slot] & (vector ? lanes : ~u64{0})) == 0) continue;
        if ((halves & ((loads_[slot][0] != 0 ? low_half : 0) | (loads_[slot][1] != 0 ? high_half : 0))) == 0) continue;
        if (written && queues_behind(instruction.meaning->form, counter_[slot])) continue;
        constexpr const char* loads[] = {"load from memory", "load from LDS", "scalar load"};
        const char vector_file = reg < vgpr::accumulators ? 'v' : 'a';
        wave_.report(Fault::MissingWait, instruction,
                     format("%c%u is %s with no wait for the %s that fills it", vector ? vector_file : 's', reg % vgpr::accumulators,
                            written ? "overwritten" : "read", loads[size_t(counter_[slot])]));
        return;
    }
}

bool RegisterChecker::awaits(const Instruction& instruction) const {
    u64 awaited = 0;
    if (instruction.watched[0] != loud_slot) {
        for (const u16 slot : instruction.watched) awaited |= awaited_[slot];
        return awaited != 0;
    }
    const auto add = [&](const Operand& operand) {
        for (unsigned word = 0; operand.in_registers() && word < operand.count; ++word)
            awaited |= awaited_[slot_of(operand.place, operand.reg + word)];
    };
    add(instruction.result);
    add(instruction.flag);
    for (const Operand& source : instruction.source) add(source);
    return awaited != 0;
}

void RegisterChecker::examine(const Instruction& instruction) {
    if (only_defines(instruction)) return;
    const Meaning& meaning = *instruction.meaning;
    if (awaits(instruction)) {
        const bool ignores_exec = (meaning.form == Form::Vector || meaning.form == Form::Matrix) && meaning.flow == Flow::Own;
        const u64 lanes = ignores_exec ? wave_.all_lanes : wave_.exec();
        for (unsigned index = 0; index < max_sources; ++index)
            check_at_rest(instruction, instruction.source[index], halves_read(instruction, index), false, lanes);
        check_at_rest(instruction, instruction.result, halves_written(instruction), true, lanes);
        check_at_rest(instruction, instruction.flag, both_halves, true, lanes);
    }

    if (strict_) check_steering(instruction);
    if (meaning.flow == Flow::Own) return meaning.accesses_memory() ? void() : pass_origin(instruction, ~u64{0});
    if (meaning.flow == Flow::Bitwise)
        flow_bitwise(instruction);
    else if (meaning.form == Form::Scalar || meaning.form == Form::Control)
        flow_in_scalar(instruction);
    else
        flow_in_vector(instruction);
    if (strict_ && undefined_exec() != 0) wave_.report(Fault::UndefinedValue, instruction, "an undefined value decides which lanes run");
}

}  // namespace gfxemu
