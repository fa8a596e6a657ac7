// Tells from the code around a load or an atomic what it is for. An atomic load is often the same instruction as a plain one.
#pragma once

#include "decode/program.hpp"

namespace gfxemu {

// `instruction` is one of the block's.
Role find_role(Program& program, const Block& block, const Instruction& instruction);

}  // namespace gfxemu
