// Finds bytes of global memory that one workgroup changes and another touches in the same launch.
// Each word has a stamp: 24 bits for the workgroup that touched it last, and 4 each for the bytes that it wrote and read.
#pragma once

#include "memory/transfer.hpp"

namespace gfxemu {

// Workgroups' numbers only grow, so that the stamps of earlier launches need no clearing.
struct StampRange {
    static constexpr u32 limit = 1 << 24;
    static constexpr u32 most_workgroups = 1 << 22;

    u32 several = 0;  // Stands for several readers. The launch's workgroups follow it.

    u32 of_workgroup(u64 index) const { return several + 1 + u32(index % most_workgroups); }
    u64 workgroup_of(u32 number) const { return number - several - 1; }
};

void stamp_read(const Wave& wave, const Instruction& instruction, const Pattern& pattern, const Span& span);
void stamp_write(const Wave& wave, const Instruction& instruction, const Pattern& pattern, const Span& span, const Row* old,
                 const Row* values);

}  // namespace gfxemu
