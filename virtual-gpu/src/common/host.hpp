// Tells a kernel that waits for ever from one that waits for a slow host.
//
// The emulator says when only another's write can end a wait. If no queue can get on, that leaves the host. It will never write if its
// one thread waits for the GPU. Where we cannot tell, the deadline decides.
#pragma once

#include <atomic>

#include "common/process.hpp"

namespace vgpu {

struct Host {
    // In calls that return only once the GPU has done its work, or in exit.
    std::atomic<unsigned> waits{0};
    // The program has started a thread, or shares memory with another process.
    std::atomic<bool> has_other_writers{false};

    bool cannot_write() const { return waits != 0 && !has_other_writers; }
};

inline Host& host() { return lasting<Host>(); }

}  // namespace vgpu
