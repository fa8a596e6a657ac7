// Finds races in global memory. Each word has a stamp for its last write, and one for a read.
#pragma once

#include "memory/transfer.hpp"

namespace gfxemu {

struct Device;

void stamp_read(const Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern);
// For a store or an atomic. `changing` has, for each word, the lanes that give it another value. Only a store has `values`.
void stamp_write(const Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern, const u64* changing,
                 const Row* values = nullptr);
// For what is no kernel. Reports and throws if it races.
void stamp_access(Device& device, const gfxemu_access& access);
// The same for an access that was made before the last launch ran, with nothing to order the two. It leaves no stamp.
void meet_last_launch(Device& device, const gfxemu_access& access);

}  // namespace gfxemu
