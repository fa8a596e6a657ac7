// What the checker does at a load, store or atomic: it follows undefined bytes, and looks for races.
#pragma once

#include "memory/transfer.hpp"

namespace gfxemu {

// `loaded` are the words as memory has them. Bytes of global memory that were never written are replaced by the pattern.
void check_load(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Pattern& pattern,
                Row* loaded);
// The same for the scalar unit, which has put `length` bytes into the result.
void check_scalar_load(Wave& wave, const Instruction& instruction, const Span& span, u32 offset, u32 length);
// Before the memory is changed.
void check_store(Wave& wave, const Instruction& instruction, const Registers& registers, const Span& span, const Pattern& pattern,
                 const Row* values);
// Before and after it is. The first fills `old` for the second.
void check_atomic(Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern, Row* old);
void finish_atomic(Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern, const Row* old);

}  // namespace gfxemu
