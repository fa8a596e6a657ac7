// Carries out a load, store or atomic once each lane's place is known, and tells the checker.
#pragma once

#include "check/taint.hpp"
#include "memory/gather.hpp"
#include "run/wave.hpp"

namespace gfxemu {

enum class Space : u8 { Global, Lds, Scratch };

// Memory with the checker's shadows of it, which are null where there are none.
struct Span {
    Space space = Space::Global;
    Bytes bytes;
    u8* tags = nullptr;
    u8* stamps = nullptr;
    Taint* taint = nullptr;
    u64 start = 0;  // in its allocation

    Bytes tag_bytes() const { return {tags, bytes.size, bytes.slack}; }
    Bytes stamp_bytes() const { return {stamps, u32(round_up(bytes.size, 4)), 0}; }
};

// The registers that are loaded or stored: all of an instruction's, or one part.
struct Registers {
    unsigned first;
    unsigned count;
    u32 step = 4;  // between their words in memory
};

Registers registers_of(const Instruction& instruction);

void transfer(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Row& offsets, u64 lanes);
// For lanes that reach no memory. A load gives them zeros.
void transfer_nothing(Wave& wave, const Instruction& instruction, const Registers& registers, u64 lanes, bool defined);

}  // namespace gfxemu
