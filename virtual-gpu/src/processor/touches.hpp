// The host's accesses to memory that work under way may use. Whether one is a race may show only once that work has run.
#pragma once

#include "findings/finding.hpp"

namespace vgpu {

struct Touch {
    Allocation allocation;
    u64 address;
    bool writes;
    std::shared_ptr<Origin> origin;
    // A copy or fill that is sure to use the byte. Or, with no operation, the last kernel that was given its address.
    Side work{};
};

void report_host_access(const Touch& touch);
void report_host_race(const Touch& touch, const Side& work);

void keep_touch(const Touch& touch);
std::vector<Touch> touches_since(const Origin& submission);
// A kernel has talked with the host, which may have put them in order.
void forget_touches();
// Reports those whose copy or fill has begun, and drops those whose work has ended.
void settle_touches();

}  // namespace vgpu
