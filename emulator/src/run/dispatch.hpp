// Calls the handlers of a block's instructions.
// One loop would have one indirect call with hundreds of targets, which the host predicts so badly that it costs as much as the
// arithmetic. So there is a long ring of calls, each block has its own slice of it, and each call nearly always has one target.
#pragma once

#include "decode/program.hpp"

namespace gfxemu {

// If it throws, `wave.instruction` is the one that did.
void run_block(Wave& wave, const Block& block);

// How many slices a block of this length takes.
u32 slices_for(size_t instructions);

}  // namespace gfxemu
