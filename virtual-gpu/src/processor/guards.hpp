// Finds the host where it has no business: in device memory, and in its own memory that waiting work will use.
//
// The first has no pages on the host. The second is protected while no packet runs. A copy's guard takes only pages that hold nothing
// else of the program's. What a kernel will use is not known, so its guard takes a page for each pointer, and notes the first access.
#pragma once

#include <gfxemu.h>

#include "findings/origin.hpp"

namespace vgpu {

struct Guard {
    u64 address;
    u64 size;
    bool is_written;
    const char* operation;  // empty for a kernel
    std::shared_ptr<Origin> origin;
};

// Takes SIGSEGV, once, and passes on what is not ours.
void watch_host();
// Until the origin's work begins.
void guard(const Guard& asked);
void guard_arguments(const Card& card, const gfxemu_packet& packet, const std::shared_ptr<Origin>& origin);
void unguard(u64 allocation);
// Before a system call, which a kernel's guard would fail. It allocates nothing unless there is one.
void unguard_for_system(u64 address, u64 size);

// While one lasts, packets may run.
class LiftedGuards {
public:
    LiftedGuards();
    LiftedGuards(const LiftedGuards&) = delete;
    LiftedGuards& operator=(const LiftedGuards&) = delete;
    ~LiftedGuards();
};

}  // namespace vgpu
