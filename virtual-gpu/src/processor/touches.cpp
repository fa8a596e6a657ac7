#include "processor/touches.hpp"

#include <algorithm>
#include <thread>

#include "processor/hazards.hpp"

namespace vgpu {
namespace {

struct Touches {
    std::mutex mutex;
    std::vector<Touch> all;
};

Touches& touches() { return of_this_process<Touches>(); }

void report_host(const char* kind, const Touch& touch, const std::optional<Side>& other) {
    // The handler of a fault may be on a small stack of its own.
    std::thread([&] {
        const Allocation& allocation = touch.allocation;
        const std::string access = format("%s offset %lu of an allocation of %lu", touch.writes ? "writes" : "reads",
                                          touch.address - allocation.address, allocation.size);
        const std::string why = other ? ", and has not waited for " + with_stream(*other) : ", which is device memory";
        report_hazard({kind, access + why, {touch.origin, the_host}, other, allocation});
    }).join();
}

}  // namespace

void report_host_access(const Touch& touch) { report_host("host-access", touch, std::nullopt); }

void report_host_race(const Touch& touch, const Side& work) { report_host("host-race", touch, work); }

void keep_touch(const Touch& touch) {
    const Lock lock(touches().mutex);
    touches().all.push_back(touch);
}

std::vector<Touch> touches_since(const Origin& submission) {
    const Lock lock(touches().mutex);
    std::vector<Touch> found;
    for (const Touch& touch : touches().all)
        if (touch.work.operation.empty() && touch.origin->number > submission.number) found.push_back(touch);
    return found;
}

void forget_touches() {
    const Lock lock(touches().mutex);
    touches().all.clear();
}

void settle_touches() {
    const Lock lock(touches().mutex);
    for (const Touch& touch : std::exchange(touches().all, {})) {
        if (!touch.work.operation.empty() && touch.work.origin->has_begun)
            report_host_race(touch, touch.work);
        else if (touch.work.origin->unfinished != 0)
            touches().all.push_back(touch);
    }
}

}  // namespace vgpu
