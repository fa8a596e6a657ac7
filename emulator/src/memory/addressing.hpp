// The handlers of memory instructions, which differ in how they form addresses.
// Their sources are the address, the data, then a base or descriptor or second data, and last a scalar offset or M0.
#pragma once

#include "isa/instruction.hpp"

namespace gfxemu {

// Bits of a buffer instruction's second immediate.
enum BufferAddress : i32 { HasOffset = 1, HasIndex = 2 };

void run_lds(Wave& wave, const Instruction& instruction);
void run_flat(Wave& wave, const Instruction& instruction);
void run_global(Wave& wave, const Instruction& instruction);
void run_scratch(Wave& wave, const Instruction& instruction);
void run_buffer(Wave& wave, const Instruction& instruction);
// The second half of a load from memory into LDS. Its immediates are the offset, and the bits of M0 that count.
void run_store_into_lds(Wave& wave, const Instruction& instruction);

// transpose.cpp
void run_global_transposed(Wave& wave, const Instruction& instruction);
template <unsigned bits>
void run_lds_transposed(Wave& wave, const Instruction& instruction);

// scalar_access.cpp
void run_scalar_load(Wave& wave, const Instruction& instruction);
void run_scalar_buffer_load(Wave& wave, const Instruction& instruction);
void run_scalar_atomic(Wave& wave, const Instruction& instruction);

}  // namespace gfxemu
