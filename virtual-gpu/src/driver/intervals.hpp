// A set of addresses.
#pragma once

#include <algorithm>
#include <map>

#include "common/process.hpp"

namespace vgpu {

// The first entry that ends after the address, in a map of things that do not overlap.
template <class Map, class End>
auto first_past(Map& map, u64 address, End end_of) {
    const auto next = map.upper_bound(address);
    return next != map.begin() && end_of(*std::prev(next)) > address ? std::prev(next) : next;
}

class Intervals {
public:
    // Each interval's end, by its start.
    const std::map<u64, u64>& all() const { return ends_; }
    auto from(u64 address) const {
        return first_past(ends_, address, [](const auto& interval) { return interval.second; });
    }
    bool holds(u64 address) const { return from(address) != ends_.end() && from(address)->first <= address; }

    // Joins those that overlap. Neighbours stay apart, unless they are to be joined too.
    void add(u64 start, u64 end, bool joins_neighbours) {
        const u64 reach = joins_neighbours ? 1 : 0;
        for (auto old = from(start - reach); old != ends_.end() && old->first < end + reach; old = ends_.erase(old)) {
            start = std::min(start, old->first);
            end = std::max(end, old->second);
        }
        ends_[start] = end;
    }

    // Says whether it held any of them.
    bool remove(u64 start, u64 end) {
        bool any = false;
        for (auto old = from(start); old != ends_.end() && old->first < end; old = from(start)) {
            const auto [first, last] = *old;
            ends_.erase(old);
            if (first < start) ends_[first] = start;
            if (last > end) ends_[end] = last;
            any = true;
        }
        return any;
    }

private:
    std::map<u64, u64> ends_;
};

}  // namespace vgpu
