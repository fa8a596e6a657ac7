// Finds each lane's place in LDS, scratch or global memory, checks its bounds, and transfers.
#pragma once

#include "memory/address_space.hpp"
#include "memory/transfer.hpp"

namespace gfxemu {

void access_lds(Wave& wave, const Instruction& instruction, const Registers& registers, const Row& offsets, u64 lanes);
// The offsets count from the start of each lane's own scratch.
void access_scratch(Wave& wave, const Instruction& instruction, const Registers& registers, const Row& offsets, u64 lanes);

// A lane's address is base + (high << 32) + low.
struct Addresses {
    u64 base;
    const Row& low;
    const Row& high;

    u64 of(unsigned lane) const { return base + join(low[lane], high[lane]); }
};

void access_global(Wave& wave, const Instruction& instruction, const Registers& registers, const Addresses& addresses, u64 lanes);

// Up to 2 GiB of the allocation, around the address.
Span window_on(const Allocation& allocation, u64 address);
// Whether a load that starts in the allocation may run on past its end. Compilers widen loads within their alignment.
bool is_widened(const Allocation& allocation, u64 address, u32 length);
// Reports an access that is not within an allocation. It ends the launch, unless it is a read that only just misses one.
void report_stray(const Wave& wave, const Instruction& instruction, u64 address, u32 length, u64 lanes);

}  // namespace gfxemu
