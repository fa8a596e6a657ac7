#include "driver/card_addresses.hpp"

#include <iterator>

namespace vgpu {

std::uint64_t CardAddresses::take(std::uint64_t size) {
    size = whole_pages(size);
    auto best = std::prev(gaps_.end());
    for (auto gap = gaps_.begin(); gap != gaps_.end(); ++gap)
        if (gap->second >= size && gap->second < best->second) best = gap;
    const std::uint64_t address = best->first, rest = best->second - size;
    gaps_.erase(best);
    if (rest) gaps_[address + size] = rest;
    return address;
}

void CardAddresses::give_back(std::uint64_t address, std::uint64_t size) {
    const auto join_next = [&](auto gap) {
        const auto next = std::next(gap);
        if (gap->first + gap->second != next->first) return;
        gap->second += next->second;
        gaps_.erase(next);
    };
    const auto gap = gaps_.emplace(address, whole_pages(size)).first;
    join_next(gap);
    if (gap != gaps_.begin()) join_next(std::prev(gap));
}

}  // namespace vgpu
