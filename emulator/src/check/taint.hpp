// Follows undefined words through the device's own memory. They are stored as one rare value, so that copies move them and writes
// clear them.
#pragma once

#include <atomic>
#include <mutex>

#include "check/findings.hpp"

namespace gfxemu {

class Launch;
struct Device;

// Where an allocation's undefined words came from: of the last launch that stored any, the first such instruction.
class Taint {
public:
    static constexpr u32 word = 0x7fd57d93;  // a NaN as a float and as two halves

    bool present() const { return present_.load(std::memory_order_relaxed); }
    Site origin();
    void note(const Launch& launch, u64 stored_at);
    // For a copy, which passes on the blame.
    void inherit(const Site& origin);

private:
    std::atomic<bool> present_{false};
    std::mutex mutex_;
    Site origin_;
    u64 launch_ = 0;
};

// The finding of a copy that takes an undefined word to the host.
Finding undefined_read(const Site& origin, u64 offset);
// Reports and throws if the range holds an undefined word.
void check_host_read(Device& device, u64 start, u64 size);

}  // namespace gfxemu
