// Which kernels, copies and fills come before which. For the thread that runs packets, but where it says otherwise.
//
// A queue orders its own, and a barrier takes over all that came before the signals that it waits for. The host's waits need no
// following: work runs only when something waits for it, so what had begun when the host submitted more comes before that.
#pragma once

#include <map>

#include "findings/origin.hpp"

namespace vgpu {

// Operations are numbered from 1, as they begin. This one is for any thread.
u64 last_operation();
bool is_ordered(u64 earlier, u64 later);
// Null for one of long ago.
std::shared_ptr<Origin> origin_of(u64 operation);
// The host changes the signal's value at this address, for reasons that we cannot see. For any thread.
void forget_writers(u64 address);

// The operations that come before some point.
struct Past {
    u64 all_until = 0;
    std::map<u64, u64> also_until;  // by timeline

    void add(const Past& other);
};

// One queue's.
class Timeline {
public:
    Timeline();

    // The next packet was submitted from there, once that operation had begun.
    void reach(std::shared_ptr<Origin> origin, u64 operation);
    // Returns its number.
    u64 begin_operation();
    // The operation has waited for something in memory, which anything so far may have brought about.
    void follow_all(u64 operation);
    // It gives a signal this value.
    void release(u64 address, i64 value) const;
    // It has waited for a signal, and found this value.
    void acquire(u64 address, i64 value);

private:
    u64 number_;
    Past past_;
    std::shared_ptr<Origin> origin_;
};

}  // namespace vgpu
