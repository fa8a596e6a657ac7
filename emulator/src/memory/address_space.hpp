// The allocations that a device's kernels may touch.
#pragma once

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>

#include "base/pages.hpp"
#include "check/findings.hpp"
#include "gfxemu.h"

namespace gfxemu {

class Code;

// For each word, to find races.
struct Stamps {
    explicit Stamps(u64 size) : writes(round_up(size, 4)), reads(round_up(size, 4)) {}

    Pages writes;
    Pages reads;
    // The serials of the last operations that left any.
    std::atomic<u64> written_by{0};
    std::atomic<u64> read_by{0};
};

struct Allocation {
    // Memory that the caller has not placed gets addresses from here on, and none twice.
    static constexpr u64 first_unplaced = u64{1} << 63;

    u64 address = 0;
    u64 size = 0;
    u8* data = nullptr;
    u8* tags = nullptr;    // which bytes of a launch's arguments are undefined
    u8* states = nullptr;  // null if the host may read it at any time, or the checker is off
    bool device_only = false;
    bool fine_grained = false;
    std::unique_ptr<Stamps> stamps{};      // null if nothing looks for races
    std::unique_ptr<Pages> own_states{};   // if the caller gave none
    u64 card_address = first_unplaced;     // by which the caches know it
    mutable std::shared_ptr<Code> code{};  // null until a kernel starts in it

    bool holds(u64 other) const { return other - address < size; }
    Location location(u64 offset) const { return {address, size, offset}; }
    // Our own states are stored inverted, so that fresh pages say `written`.
    u8 state_flip() const { return own_states != nullptr ? 0xff : 0; }
    bool placed() const { return card_address < first_unplaced; }
};

class AddressSpace {
public:
    explicit AddressSpace(bool checked) : checked_(checked) {}

    // Without what the checker keeps of its own.
    Allocation allocation_for(const gfxemu_range& range) const;
    void add(const gfxemu_range& range);
    void remove(u64 address);
    const Allocation* find(u64 address) const;
    const Allocation* find_on_card(u64 card_address) const;
    const Allocation* below(u64 address) const;
    const Allocation* above(u64 address) const;
    void clear_stamps();

    // Gives `visit` each allocation that the range touches, with the first and the end offset.
    template <class Visit>
    void each_part(u64 start, u64 size, Visit visit) const {
        const u64 end = start + std::min(size, ~start);
        for (const Allocation* each = find(start) != nullptr ? find(start) : above(start);
             size != 0 && each != nullptr && each->address < end; each = above(each->address))
            visit(*each, start - std::min(start, each->address), std::min(each->size, end - each->address));
    }

private:
    void require_room_on_card(u64 card_address, u64 size) const;

    bool checked_;
    std::map<u64, Allocation> allocations_;
    std::map<u64, const Allocation*> on_card_;
    u64 next_unplaced_ = Allocation::first_unplaced + 4096;
};

}  // namespace gfxemu
