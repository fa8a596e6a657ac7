#include "memory/address_space.hpp"

#include "base/error.hpp"

namespace gfxemu {
namespace {

constexpr u64 card_page = 4096;

}  // namespace

void AddressSpace::add(void* base, u64 size) {
    insert({static_cast<u8*>(base), size, nullptr, checked_ ? std::make_unique<Pages>(round_up(size, 4)) : nullptr, nullptr});
}

void AddressSpace::add_private(void* base, u64 size) {
    add(base, size);
    if (checked_) allocations_.at(reinterpret_cast<u64>(base)).taint = std::make_unique<Taint>();
}

// NOLINTNEXTLINE(readability-non-const-parameter): an Allocation's tags are not const
void AddressSpace::add_read_only(void* base, u64 size, u8* tags) {
    insert({static_cast<u8*>(base), size, checked_ ? tags : nullptr, nullptr, nullptr});
}

void AddressSpace::insert(Allocation allocation) {
    const u64 address = allocation.address();
    if (address == 0 || address + allocation.size < address)
        fail(GFXEMU_BAD_REQUEST, "%lu bytes at %#lx are no memory", allocation.size, address);
    const auto next = allocations_.lower_bound(address);
    const bool overlaps = next != allocations_.end() && (next->first == address || allocation.holds(next->first));
    if (overlaps || find(address) != nullptr)
        fail(GFXEMU_BAD_REQUEST, "%lu bytes at %#lx overlap registered memory", allocation.size, address);
    allocation.card_address = next_unplaced_;
    next_unplaced_ += round_up(allocation.size + 1, card_page);
    const Allocation& added = allocations_.emplace_hint(next, address, std::move(allocation))->second;
    on_card_[added.card_address] = &added;
}

Allocation& AddressSpace::registered_at(void* base) {
    const auto found = allocations_.find(reinterpret_cast<u64>(base));
    if (found == allocations_.end()) fail(GFXEMU_BAD_REQUEST, "no memory is registered at %p", base);
    return found->second;
}

void AddressSpace::place(void* base, u64 card_address) {
    Allocation& allocation = registered_at(base);
    if (card_address == 0 || card_address % card_page != 0 || card_address >= Allocation::first_unplaced)
        fail(GFXEMU_BAD_REQUEST, "%#lx is no page of the card", card_address);
    const auto next = on_card_.lower_bound(card_address);
    if (find_on_card(card_address) != nullptr || (next != on_card_.end() && next->first - card_address < allocation.size))
        fail(GFXEMU_BAD_REQUEST, "%lu bytes at %#lx of the card overlap other memory", allocation.size, card_address);
    on_card_.erase(allocation.card_address);
    allocation.card_address = card_address;
    on_card_[card_address] = &allocation;
}

void AddressSpace::remove(void* base) {
    on_card_.erase(registered_at(base).card_address);
    allocations_.erase(reinterpret_cast<u64>(base));
}

const Allocation* AddressSpace::find_on_card(u64 card_address) const {
    const auto next = on_card_.upper_bound(card_address);
    if (next == on_card_.begin()) return nullptr;
    const Allocation* allocation = std::prev(next)->second;
    return card_address - allocation->card_address < allocation->size ? allocation : nullptr;
}

const Allocation* AddressSpace::below(u64 address) const {
    const auto next = allocations_.upper_bound(address);
    return next == allocations_.begin() ? nullptr : &std::prev(next)->second;
}

const Allocation* AddressSpace::find(u64 address) const {
    const Allocation* allocation = below(address);
    return allocation != nullptr && allocation->holds(address) ? allocation : nullptr;
}

void AddressSpace::clear_stamps() {
    for (auto& entry : allocations_)
        if (entry.second.stamps != nullptr) entry.second.stamps->clear();
}

}  // namespace gfxemu
