#pragma once

#include <algorithm>

#include "harness/check.hpp"

namespace gfx {

// The median time of one call, over half a second of them. The first loads kernels and raises the clocks, and is not timed.
inline double seconds_per_call(const std::function<void()>& call) {
    std::vector<double> times;
    if (!emulating()) call();
    synchronize();
    const double start = seconds_now();
    do {
        const double before = seconds_now();
        call();
        synchronize();
        times.push_back(seconds_now() - before);
    } while (!rehearsing() && !emulating() && seconds_now() - start < 0.5);
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

}  // namespace gfx
