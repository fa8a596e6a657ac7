// The events by which a GPU wakes the runtime's threads.
#pragma once

#include <condition_variable>
#include <map>
#include <set>
#include <thread>

#include "driver/kfd.hpp"

namespace vgpu {

class Events {
public:
    // These answer ioctls, with 0 or an errno. `mailboxes` is the host's address of the page that the first event brings.
    int create(kfd::NewEvent& request, u8* mailboxes);
    int destroy(u32 id);
    int set(u32 id);
    int reset(u32 id);
    int wait(kfd::Wait& request);

    // Sets those whose mailboxes the GPU has written.
    void interrupt();
    // The same for a kernel that calls the host. It returns when the listeners sleep again, so that calls are served in one order.
    void call_host();
    void report_fault(u32 gpu_id, u64 address);

private:
    struct Event {
        u32 type = 0;
        bool auto_reset = false;
        bool is_set = false;
        u64 age = 1;
        u64 slept_at_age = 0;
        unsigned waiters = 0;
        kfd::MemoryFault fault{};
        // ROCr 6.4 forgets the ages that it has seen, and then spins, on cards too (rocm-systems#7425). So no thread hears of one twice.
        std::set<std::thread::id> heard_by{};
    };

    void set(Event& event);
    std::map<u32, u64> read_mailboxes();

    std::mutex mutex_;
    std::condition_variable changed_;
    std::condition_variable slept_;
    std::map<u32, Event> events_;
    u64* mailboxes_ = nullptr;
    u64 newest_age_ = 1;
};

inline Events& events() { return of_this_process<Events>(); }

}  // namespace vgpu
