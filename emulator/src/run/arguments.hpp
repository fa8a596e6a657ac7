// A launch's own copies of its packet and its arguments, so that what the program left out is known to be undefined.
#pragma once

#include <vector>

#include "memory/address_space.hpp"

namespace gfxemu {

class Arguments {
public:
    Arguments(const gfxemu_dispatch& dispatch, u32 declared_bytes, const AddressSpace& memory, bool checked);
    Arguments(const Arguments&) = delete;
    Arguments& operator=(const Arguments&) = delete;

    const Allocation& packet() const { return packet_allocation_; }
    const Allocation& values() const { return values_allocation_; }

private:
    alignas(64) gfxemu_packet packet_;
    struct alignas(64) Line {
        u8 bytes[64];
    };
    std::vector<Line> values_;
    std::vector<u8> tags_;
    Allocation packet_allocation_;
    Allocation values_allocation_;
};

}  // namespace gfxemu
