#include "check/taint.hpp"

#include <algorithm>

#include "run/launch.hpp"

namespace gfxemu {

void Taint::note(const Launch& launch, u64 stored_at) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const u64 number = launch.device().counters.launches;
    if (present() && launch_ == number && address <= stored_at) return;
    launch_ = number;
    kernel = launch.kernel_name();
    address = stored_at;
    instruction = launch.program().text_at(address);
    present_ = true;
}

void check_host_read(Device& device, u64 start, u64 size) {
    const Allocation* allocation = device.memory.find(start);
    if (allocation == nullptr || allocation->taint == nullptr || !allocation->taint->present()) return;
    const u64 first = start - allocation->address();
    const u64 end = first + std::min(size, allocation->size - first);
    for (u64 offset = round_up(first, 4); offset + 4 <= end; offset += 4) {
        if (read_as<u32>(allocation->data + offset) != Taint::word) continue;
        const Taint& origin = *allocation->taint;
        const std::string detail = format("stores an undefined value, and the host reads one at offset %#lx of that allocation", offset);
        const gfxemu_finding finding{
            name_of(Fault::UndefinedValue), origin.kernel.c_str(), origin.address, origin.instruction.c_str(), detail.c_str(), {}, 0};
        ++device.counters.findings;
        if (device.options.on_finding != nullptr) device.options.on_finding(device.options.user, &finding);
        throw Error(GFXEMU_FINDING, origin.kernel + " " + detail);
    }
}

}  // namespace gfxemu
