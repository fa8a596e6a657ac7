// Carries out a load, store or atomic once each lane's place is known, and tells the checker.
#pragma once

#include "check/registers.hpp"
#include "memory/address_space.hpp"
#include "memory/gather.hpp"
#include "run/wave.hpp"

namespace gfxemu {

constexpr unsigned data_source = 1;
constexpr unsigned second_data_source = 2;

// In the order of their counts in gfxemu.h.
enum class Space : u8 { Global, Lds, Scratch };

// Memory with the checker's shadows of it, which are null where there are none.
struct Span {
    Space space = Space::Global;
    Bytes bytes;
    u8* tags = nullptr;
    u8* states = nullptr;
    u8 state_flip = 0;
    const Allocation* allocation = nullptr;
    u64 start = 0;  // in it

    Bytes tag_bytes() const { return {tags, bytes.size, bytes.slack}; }
    Bytes state_bytes() const { return {states, bytes.size}; }
    bool has_stamps() const { return allocation != nullptr && allocation->stamps != nullptr; }
    Location location(u64 offset) const { return allocation != nullptr ? allocation->location(start + offset) : Location{}; }
};

// The registers that are loaded or stored: all of an instruction's, or one part.
struct Registers {
    unsigned first;
    unsigned count;
    u32 step = 4;  // between their words in memory
};

Registers registers_of(const Instruction& instruction);

void transfer(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Row& offsets, u64 lanes);
// For lanes that reach no memory. A load gives them zeros, which are undefined if they are from past the end of something.
void transfer_nothing(Wave& wave, const Instruction& instruction, const Registers& registers, u64 lanes,
                      std::optional<Origin::Kind> past = {});
// Before an access that others may see or wait for. Says whether it is one.
bool meet_others(Wave& wave, const Instruction& instruction, const Span& span);

}  // namespace gfxemu
