// A kernel descriptor: what the hardware sets up before a kernel's first instruction. See LLVM's AMDGPUUsage.
#pragma once

#include "base/target.hpp"
#include "memory/address_space.hpp"

namespace gfxemu {

constexpr u32 max_scratch_bytes = 256 << 10;  // for one work-item

struct Descriptor {
    u64 entry = 0;  // from the start of its allocation
    u32 argument_bytes = 0;
    unsigned lanes = 64;
    unsigned vgprs = 0;
    unsigned accumulators = 0;
    u32 mode = 0;  // the MODE register

    // What the first SGPRs hold, in this order.
    bool scratch_descriptor = false;
    bool dispatch_pointer = false;
    bool queue_pointer = false;
    bool argument_pointer = false;
    bool dispatch_id = false;
    bool flat_scratch = false;
    bool scratch_size = false;
    unsigned preloaded_words = 0;
    unsigned preload_offset = 0;
    // The rest follow from this register on.
    unsigned user_sgprs = 0;
    bool workgroup_id[3] = {};
    bool workgroup_info = false;
    bool scratch_offset = false;

    unsigned work_item_ids = 1;  // how many of x, y and z are in VGPRs
};

// The sizes of LDS and scratch are not among them: the hardware takes those from the packet.
Descriptor read_descriptor(const Allocation& code, u64 address, const std::string& name, const Target& target);

}  // namespace gfxemu
