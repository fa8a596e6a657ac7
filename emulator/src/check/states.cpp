#include "check/states.hpp"

#include <algorithm>
#include <mutex>

#include "base/error.hpp"
#include "run/device.hpp"

namespace gfxemu {
namespace {

// When they are used up, the oldest makes room.
struct Blames {
    std::mutex mutex;
    std::array<std::optional<Report>, state::unblamed - state::first_blame> stores;
    size_t count = 0;
};

Blames& blames() {
    static auto* const all = new Blames;
    return *all;
}

}  // namespace

u8 blame(const Report& store) {
    Blames& all = blames();
    const std::lock_guard<std::mutex> lock(all.mutex);
    auto* place = std::find_if(all.stores.begin(), all.stores.end(), [&](const std::optional<Report>& known) {
        return known && known->site.side.address == store.site.side.address && known->site.kernel == store.site.kernel;
    });
    if (place == all.stores.end()) place = &all.stores[all.count++ % all.stores.size()];
    *place = store;
    return u8(state::first_blame + (place - all.stores.begin()));
}

Report undefined_read(u8 blamed, const Location& location) {
    Blames& all = blames();
    const std::lock_guard<std::mutex> lock(all.mutex);
    const Report unknown{Fault::UndefinedValue, {"a kernel", ""}, "stores an undefined value"};
    Report report = all.stores[(blamed - state::first_blame) % all.stores.size()].value_or(unknown);
    report.detail += format(", and the host reads one at offset %#lx of that allocation", location.offset);
    report.location = location;
    return report;
}

void check_host_read(Device& device, u64 start, u64 size) {
    device.memory.each_part(start, size, [&](const Allocation& allocation, u64 first, u64 end) {
        constexpr u64 stride = 4096;
        const u8* const states = allocation.states;
        const auto is_blamed = [flip = allocation.state_flip()](u8 value) { return state::has_blame(value ^ flip); };
        for (u64 at = first; states != nullptr && at < end; at += stride) {
            const u8* const stop = states + std::min(end, at + stride);
            // Unlike a search, this is vectorised.
            if (std::count_if(states + at, stop, is_blamed) == 0) continue;
            const u8* const found = std::find_if(states + at, stop, is_blamed);
            const Report report = undefined_read(*found ^ allocation.state_flip(), allocation.location(u64(found - states)));
            tell(device.options, report);
            throw Error(GFXEMU_FINDING, report.site.kernel + " " + report.detail);
        }
    });
}

void note_host_write(Device& device, u64 start, u64 size) {
    device.memory.each_part(start, size, [](const Allocation& allocation, u64 first, u64 end) {
        if (allocation.own_states != nullptr)
            std::fill(allocation.states + first, allocation.states + end, u8(state::written ^ allocation.state_flip()));
    });
}

void copy_with_states(u8* to, u8* to_states, const u8* from, const u8* from_states, u64 size) {
    std::memmove(to, from, size);
    if (to_states != nullptr && from_states != nullptr)
        std::memmove(to_states, from_states, size);
    else if (to_states != nullptr)
        std::memset(to_states, state::written, size);
    else if (from_states != nullptr)
        for (u64 at = 0; at < size; ++at) to[at] = from_states[at] == state::never_written ? state::pattern : to[at];
}

}  // namespace gfxemu
