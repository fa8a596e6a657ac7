// What an access does to its compute unit's caches, and the old bytes that a load gets from them.
#pragma once

#include <optional>

#include "memory/address_space.hpp"
#include "memory/transfer.hpp"

namespace gfxemu {

// Before a buffer instruction. If it leaves lines, its workgroup's accesses go through the caches from here on.
void note_descriptor(Wave& wave, const Instruction& instruction, u32 word3);

// These follow an access to memory, by a workgroup that has the caches. Offsets count from `start` in the allocation.
void pass_vector_cache(Wave& wave, const Instruction& instruction, const Registers& registers, const Allocation& allocation, u64 start,
                       const Row& offsets, u64 lanes);
void pass_scalar_cache(Wave& wave, const Instruction& instruction, const Allocation& allocation, u64 offset, u32 length,
                       std::optional<u32> word3);

void invalidate_vector_cache(Wave& wave, const Instruction& instruction);
void invalidate_scalar_cache(Wave& wave, const Instruction& instruction);

}  // namespace gfxemu
