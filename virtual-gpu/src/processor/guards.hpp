// Finds the host where it has no business: in device memory, and in pinned memory that a waiting copy will use.
//
// The first has no pages on the host. The second is protected while no packet runs, and only by pages that hold nothing else
// of the program's, so that a sound program never meets a guard.
#pragma once

#include "findings/origin.hpp"

namespace vgpu {

struct Guard {
    u64 address;
    u64 size;
    bool is_written;
    const char* operation;
    std::shared_ptr<Origin> origin;
};

// Takes SIGSEGV, once, and passes on what is not ours.
void watch_host();
// Until the origin's work begins.
void guard(const Guard& asked);
void unguard(u64 allocation);

// While one lasts, packets may run.
class LiftedGuards {
public:
    LiftedGuards();
    LiftedGuards(const LiftedGuards&) = delete;
    LiftedGuards& operator=(const LiftedGuards&) = delete;
    ~LiftedGuards();
};

}  // namespace vgpu
