// Which opcodes some functions hold, and which of them we cannot run.
#pragma once

#include <map>

#include "decode/program.hpp"

namespace gfxemu {

struct OpcodeUses {
    u64 count = 0;
    u64 lacking = 0;
    std::string example;  // of one that is lacking
};

std::map<std::string, OpcodeUses> take_census(const std::vector<std::string_view>& functions, Decoder& decoder);

}  // namespace gfxemu
