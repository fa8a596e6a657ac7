#include "check/taint.hpp"

#include <algorithm>

#include "run/launch.hpp"

namespace gfxemu {

Site Taint::origin() {
    const std::lock_guard<std::mutex> lock(mutex_);
    return origin_;
}

void Taint::note(const Launch& launch, u64 stored_at) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (present() && launch_ == launch.number() && origin_.address <= stored_at) return;
    launch_ = launch.number();
    origin_ = launch.site_of(stored_at);
    present_ = launch.device().tainted = true;
}

void Taint::inherit(const Site& origin) {
    const std::lock_guard<std::mutex> lock(mutex_);
    origin_ = origin;
    present_ = true;
}

Finding undefined_read(const Site& origin, u64 offset) {
    const std::string detail = format("stores an undefined value, and the host reads one at offset %#lx of that allocation", offset);
    return {Fault::UndefinedValue, origin.address, 0, 0, detail, origin};
}

void check_host_read(Device& device, u64 start, u64 size) {
    const Allocation* allocation = device.memory.find(start);
    if (allocation == nullptr || allocation->taint == nullptr || !allocation->taint->present()) return;
    const u64 first = start - allocation->address;
    const u64 end = first + std::min(size, allocation->size - first);
    for (u64 offset = round_up(first, 4); offset + 4 <= end; offset += 4) {
        if (read_as<u32>(allocation->data + offset) != Taint::word) continue;
        const Site origin = allocation->taint->origin();
        const Finding finding = undefined_read(origin, offset);
        tell(device.options, finding, origin, {});
        throw Error(GFXEMU_FINDING, origin.kernel + " " + finding.detail);
    }
}

}  // namespace gfxemu
