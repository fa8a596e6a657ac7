// The allocations that a device's kernels may touch.
#pragma once

#include <map>
#include <memory>

#include "base/pages.hpp"
#include "check/taint.hpp"

namespace gfxemu {

struct Allocation {
    // Memory that the caller has not placed gets addresses from here on, and none twice.
    static constexpr u64 first_unplaced = u64{1} << 63;

    u8* data = nullptr;
    u64 size = 0;
    u8* tags = nullptr;             // which bytes are undefined; null if none is
    std::unique_ptr<Pages> stamps;  // for GlobalRaces; null if the checker is off
    std::unique_ptr<Taint> taint;   // null unless it is private and the checker is on
    u64 card_address = 0;           // by which the caches know it

    u64 address() const { return reinterpret_cast<u64>(data); }
    bool holds(u64 other) const { return other - address() < size; }
    bool placed() const { return card_address < first_unplaced; }
};

class AddressSpace {
public:
    explicit AddressSpace(bool checked) : checked_(checked) {}

    void add(void* base, u64 size);
    void add_private(void* base, u64 size);
    // For what kernels only read, which needs no watch for races.
    void add_read_only(void* base, u64 size, u8* tags);
    void place(void* base, u64 card_address);
    void remove(void* base);
    const Allocation* find(u64 address) const;
    const Allocation* find_on_card(u64 card_address) const;
    const Allocation* below(u64 address) const;
    void clear_stamps();

private:
    void insert(Allocation allocation);
    Allocation& registered_at(void* base);

    bool checked_;
    std::map<u64, Allocation> allocations_;
    std::map<u64, const Allocation*> on_card_;
    u64 next_unplaced_ = Allocation::first_unplaced;
};

}  // namespace gfxemu
