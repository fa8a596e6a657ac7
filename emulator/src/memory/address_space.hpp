// The allocations that a device's kernels may touch.
#pragma once

#include <map>
#include <memory>

#include "base/pages.hpp"
#include "check/taint.hpp"
#include "gfxemu.h"

namespace gfxemu {

class Code;

struct Allocation {
    // Memory that the caller has not placed gets addresses from here on, and none twice.
    static constexpr u64 first_unplaced = u64{1} << 63;

    u64 address = 0;
    u64 size = 0;
    u8* data = nullptr;
    u8* tags = nullptr;                    // which bytes are undefined; null if none is
    std::unique_ptr<Pages> stamps{};       // for GlobalRaces; null if nothing looks for them
    std::unique_ptr<Taint> taint{};        // null unless it is the device's only, and the checker is on
    u64 card_address = first_unplaced;     // by which the caches know it
    mutable std::shared_ptr<Code> code{};  // null until a kernel starts in it

    bool holds(u64 other) const { return other - address < size; }
    bool placed() const { return card_address < first_unplaced; }
};

class AddressSpace {
public:
    explicit AddressSpace(bool checked) : checked_(checked) {}

    void add(const gfxemu_range& range);
    void remove(u64 address);
    const Allocation* find(u64 address) const;
    const Allocation* find_on_card(u64 card_address) const;
    const Allocation* below(u64 address) const;
    void clear_stamps();

private:
    void require_room_on_card(u64 card_address, u64 size) const;

    bool checked_;
    std::map<u64, Allocation> allocations_;
    std::map<u64, const Allocation*> on_card_;
    u64 next_unplaced_ = Allocation::first_unplaced + 4096;
};

}  // namespace gfxemu
