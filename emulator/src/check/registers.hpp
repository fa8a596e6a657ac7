// Follows, for one wave, which registers await a load and which hold undefined values.
#pragma once

#include "check/findings.hpp"
#include "isa/meaning.hpp"

namespace gfxemu {

struct Descriptor;

// What s_waitcnt counts. Scalar loads return in any order; the others in the order of issue.
// RDNA counts stores apart.
enum class Counter : u8 { Memory, Lds, Scalar, Store };

// Where a register's undefined value came from. If its lanes have several, this is the latest.
struct Origin {
    enum Kind : u8 { Register, NeverWritten, Memory, Arguments, Scratch, Lds, PastLds, PastScratch, PastAllocation };

    u32 address = 0;  // of the load
    Kind kind = Register;
    bool computed = false;  // and not only moved
};

class RegisterChecker {
public:
    // Both register files, and then two slots that are never and always worth a look.
    static constexpr u16 quiet_slot = sgpr::count + vgpr::count;
    static constexpr u16 loud_slot = quiet_slot + 1;
    static constexpr u16 slot_of(Place place, unsigned reg) { return u16(place == Place::Vector ? sgpr::count + reg : reg); }
    static void choose_watched(Instruction& instruction);

    explicit RegisterChecker(const Wave& wave) : wave_(wave) {}
    void start(const Descriptor& kernel, const Target& target, bool strict);
    // In a trial, registers start defined, and a value is undefined if any part of it may be.
    bool strict() const { return strict_; }

    // Most instructions touch only registers that are defined and at rest, and then change nothing here.
    void before(const Instruction& instruction) {
        const auto& slots = instruction.watched;
        if ((suspect_[slots[0]] | suspect_[slots[1]] | suspect_[slots[2]] | suspect_[slots[3]] | suspect_[slots[4]] | suspect_[slots[5]]) !=
            0)
            examine(instruction);
    }

    // The instruction has gone to memory, for these lanes.
    void issue(Counter counter, const Instruction& instruction, u64 lanes);
    // It is counted, but fills no register.
    void count_only(Counter counter);
    void wait(Counter counter, unsigned outstanding);
    u64 issued(Counter counter) const { return queues_[size_t(counter)].issued; }
    u64 completed(Counter counter) const { return queues_[size_t(counter)].completed; }

    // Of a vector register, one bit for each lane. Of a scalar one, one for each bit.
    u64 undefined(Place place, unsigned reg) const { return undefined_[slot_of(place, reg)]; }
    void set_undefined(Place place, unsigned reg, u64 among, u64 bits) {
        const u16 slot = slot_of(place, reg);
        undefined_[slot] = replace_bits(undefined_[slot], among, bits);
        with_states_[slot] &= ~among;
        refresh(slot);
    }
    // The result may fill only a part of its register, which then counts as defined if any part of it is.
    void set_written(const Operand& result, unsigned reg, u64 lanes, u64 spoiled) {
        set_undefined(Place::Vector, reg, result.preserve ? lanes & (strict_ ? spoiled : ~spoiled) : lanes, spoiled);
    }
    // A register that was loaded, and since then only moved, may have a state for each byte.
    u64 lanes_with_states(unsigned reg) const { return with_states_[slot_of(Place::Vector, reg)]; }
    const Row& states(unsigned reg) const { return states_[reg]; }
    void set_states(unsigned reg, const Row& states, u64 lanes);
    const Origin& origin(Place place, unsigned reg) const { return origins_[slot_of(place, reg)]; }
    void set_origin(Place place, unsigned reg, const Origin& origin) { origins_[slot_of(place, reg)] = origin; }
    // That of the first source that is undefined in these lanes.
    Origin origin_of_sources(const Instruction& instruction, u64 lanes) const;
    // The finding for an undefined value that matters. If it was read past the end of something, that read is to blame.
    Finding undefined_use(const Instruction& instruction, const std::string& detail, const Origin& origin, u64 lanes) const;
    void define_scalars(unsigned first, unsigned count);
    // The lanes for which any word of the operand is undefined.
    u64 undefined_lanes(const Operand& operand) const;
    u64 undefined_exec() const;
    void check_condition(const Instruction& instruction, unsigned reg, u64 tested) const;

private:
    struct Load {
        u16 slot;
        u8 count;
        u8 halves;
    };

    struct Queue {
        static constexpr unsigned capacity = 64;
        std::array<Load, capacity> loads;
        u64 issued;
        u64 completed;
        unsigned limit;  // The hardware's counter goes no higher.
    };

    void refresh(u16 slot) { suspect_[slot] = u8((undefined_[slot] | awaited_[slot] | with_states_[slot]) != 0); }
    void examine(const Instruction& instruction);
    bool awaits(const Instruction& instruction) const;
    bool only_defines(const Instruction& instruction);
    void check_at_rest(const Instruction& instruction, const Operand& operand, u8 halves, bool written, u64 lanes) const;
    void retire(Queue& queue, unsigned outstanding);

    u64 undefined_bits(const Operand& operand) const;
    u64 spoiled_lanes(const Operand& operand) const;
    u64 spoiled_in_low_words(const Instruction& instruction) const;
    u64 spoiled_by_sources(const Instruction& instruction) const;
    void set_undefined_bits(const Operand& operand, u64 bits);
    void flow_in_vector(const Instruction& instruction);
    void flow_in_scalar(const Instruction& instruction);
    void flow_bitwise(const Instruction& instruction);
    void pass_origin(const Instruction& instruction, u64 spoiled);
    void check_steering(const Instruction& instruction) const;

    static constexpr size_t slots = loud_slot + 1;
    const Wave& wave_;
    bool strict_ = false;
    std::array<u8, slots> suspect_{};
    std::array<std::array<u8, 2>, slots> loads_{};  // how many are under way, into each half
    std::array<Counter, slots> counter_{};
    std::array<u64, slots> awaited_{};  // lanes
    std::array<u64, slots> undefined_{};
    std::array<u64, slots> with_states_{};  // lanes
    std::array<Queue, 4> queues_{};
    std::array<Origin, slots> origins_{};
    std::array<Row, vgpr::count> states_;
};

}  // namespace gfxemu
