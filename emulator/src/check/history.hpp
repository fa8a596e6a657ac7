// A device's recent operations, and their accesses to global memory. Each word's stamps name its last write and a read, by number.
#pragma once

#include <deque>

#include "base/pages.hpp"
#include "check/operation.hpp"

namespace gfxemu {

class AddressSpace;

// One wave's access. Clocks count the accesses of its workgroup.
struct Event {
    enum Trait : u8 {
        Writes = 1,
        Atomic = 2,    // It reads and writes at once.
        Coherent = 4,  // It passes by the caches that other workgroups do not share.
        Volatile = 8,  // a store that is waited for at once
        Waits = 16,    // a poll, or the taking of a lock
        Guesses = 32,  // a load that prepares an atomic, or spares it
        Repeats = 64,  // It stores what another wave of its workgroup has just stored.
    };

    u32 workgroup;
    u32 address;
    u32 clock;
    // If another workgroup sees this write, it is ordered after what has a lower clock than these:
    u32 released;         // its wave's plain stores. For the wave's other accesses, `clock` serves.
    u32 others_released;  // other waves' plain stores
    u32 others;           // their other accesses
    u32 published;        // the launch's time when it was first seen, or 0
    u16 operation;        // the low bits of its serial
    u8 wave;
    u8 traits;

    bool has(unsigned any) const { return (traits & any) != 0; }
    bool is_plain_store() const { return has(Writes) && !has(Atomic | Coherent); }
};

// An event's number, a flag, and a bit for each byte that it touched.
namespace stamp {
constexpr u32 bytes = 15;
constexpr u32 flag = 16;
constexpr u32 unchanged = flag;  // of a write: it stored the value that was there
constexpr u32 several = flag;    // of a read: another workgroup read these bytes too
constexpr unsigned shift = 5;

constexpr u32 of(u64 event) { return u32(event << shift); }
// Whether it is no older than `horizon`, which is a stamp too.
constexpr bool since(u32 found, u32 horizon) { return (i32(found - horizon) >= 0) & ((found & bytes) != 0); }
}  // namespace stamp

class History {
public:
    using Operations = std::vector<std::shared_ptr<const Operation>>;

    explicit History(AddressSpace& memory) : memory_(memory) {}

    // Numbers it, and returns the recent ones that nothing orders before it.
    Operations begin(const std::shared_ptr<Operation>& operation, const gfxemu_options& options);

    // Of those that the caller has numbered. Null before the first.
    const Operation* last() const { return recent_.empty() ? nullptr : recent_.back().get(); }

    // The rest is for any thread.
    u64 reserve(u64 count);
    Event& event_of(u32 found) const { return reinterpret_cast<Event*>(events_.data())[(found >> stamp::shift) % capacity]; }
    // Events before this one are forgotten, and race with nothing.
    u64 oldest() const { return oldest_.load(std::memory_order_relaxed); }
    void forget_all() { forget_before(next_); }

private:
    static constexpr u64 capacity = 1 << 22;

    void forget_before(u64 event);

    AddressSpace& memory_;
    Pages events_{capacity * sizeof(Event)};
    u64 serials_ = 0;
    std::deque<std::shared_ptr<const Operation>> recent_;
    Operations beside_last_;
    std::atomic<u64> oldest_{0};
    alignas(64) std::atomic<u64> next_{1};
};

}  // namespace gfxemu
