// Says what is wrong with device code, where the runtime gives only a number, or takes what the card would choke on.
#pragma once

#include <functional>

#include "common/elf.hpp"

namespace vgpu {

// Of code that comes as a bare pointer.
constexpr u64 unknown_size = u64{1} << 46;

struct Objection {
    // OtherMode: for this processor, but with xnack or sramecc the other way.
    enum Kind { None, OtherMode, OtherTarget, Broken } kind = None;
    std::string problem{};  // completes "FILE ..."
};

using FurtherCheck = std::function<void(const Bytes& object, const Elf& elf)>;

// Throws a Damage unless each kernel of the code object can start.
void require_sound(const Elf& elf);
// Throws a Damage unless the notes describe each kernel. Too slow for code that the runtime takes.
void require_described(const Bytes& object, const Elf& elf);
// For a code object, or a plain or compressed bundle. `further` gets each sound object that a GPU would run, and may throw a Damage.
Objection objection_to(const Bytes& image, const FurtherCheck& further = {});

}  // namespace vgpu
