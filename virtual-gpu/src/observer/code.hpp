// Says what is wrong with device code, where the runtime gives only a number, or takes what the card would choke on.
#pragma once

#include "common/elf.hpp"

namespace vgpu {

// Of code that comes as a bare pointer.
constexpr u64 unknown_size = u64{1} << 46;

struct Objection {
    // OtherMode: for this processor, but with xnack or sramecc the other way.
    enum Kind { None, OtherMode, OtherTarget, Broken } kind = None;
    std::string problem{};  // completes "FILE ..."
};

// Throws a Damage unless each kernel of the code object can start.
void require_sound(const Elf& elf);
// For a code object, or a plain or compressed bundle, that the runtime has refused.
Objection objection_to(const Bytes& image);

}  // namespace vgpu
