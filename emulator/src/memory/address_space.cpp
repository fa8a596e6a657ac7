#include "memory/address_space.hpp"

#include "base/error.hpp"

namespace gfxemu {
namespace {

constexpr u64 card_page = 4096;

}  // namespace

Allocation AddressSpace::allocation_for(const gfxemu_range& range) const {
    return {range.address,
            range.size,
            static_cast<u8*>(range.memory),
            nullptr,
            checked_ ? range.states : nullptr,
            range.device_only != 0,
            range.fine_grained != 0};
}

void AddressSpace::add(const gfxemu_range& range) {
    const u64 address = range.address;
    if (range.memory == nullptr || range.size == 0 || address == 0 || address + range.size < address)
        fail(GFXEMU_BAD_REQUEST, "%lu bytes at %#lx are no memory", range.size, address);
    const auto next = allocations_.lower_bound(address);
    if ((next != allocations_.end() && next->first - address < range.size) || find(address) != nullptr)
        fail(GFXEMU_BAD_REQUEST, "%lu bytes at %#lx overlap mapped memory", range.size, address);
    if (range.card_address != 0) require_room_on_card(range.card_address, range.size);

    Allocation allocation = allocation_for(range);
    if (checked_) allocation.stamps = std::make_unique<Stamps>(range.size);
    if (checked_ && allocation.device_only && allocation.states == nullptr) {
        allocation.own_states = std::make_unique<Pages>(range.size);
        allocation.states = allocation.own_states->data();
    }
    allocation.card_address = range.card_address != 0 ? range.card_address : next_unplaced_;
    next_unplaced_ += round_up(range.size + 1, card_page);
    const Allocation& added = allocations_.emplace_hint(next, address, std::move(allocation))->second;
    on_card_[added.card_address] = &added;
}

void AddressSpace::require_room_on_card(u64 card_address, u64 size) const {
    if (card_address % card_page != 0 || card_address >= Allocation::first_unplaced)
        fail(GFXEMU_BAD_REQUEST, "%#lx is no page of the card", card_address);
    const auto next = on_card_.lower_bound(card_address);
    if (find_on_card(card_address) != nullptr || (next != on_card_.end() && next->first - card_address < size))
        fail(GFXEMU_BAD_REQUEST, "%lu bytes at %#lx of the card overlap other memory", size, card_address);
}

void AddressSpace::remove(u64 address) {
    const auto found = allocations_.find(address);
    if (found == allocations_.end()) fail(GFXEMU_BAD_REQUEST, "no memory is mapped at %#lx", address);
    on_card_.erase(found->second.card_address);
    allocations_.erase(found);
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

const Allocation* AddressSpace::above(u64 address) const {
    const auto next = allocations_.upper_bound(address);
    return next == allocations_.end() ? nullptr : &next->second;
}

const Allocation* AddressSpace::find(u64 address) const {
    const Allocation* allocation = below(address);
    return allocation != nullptr && allocation->holds(address) ? allocation : nullptr;
}

void AddressSpace::clear_stamps() {
    for (auto& entry : allocations_) {
        if (entry.second.stamps == nullptr) continue;
        entry.second.stamps->writes.clear();
        entry.second.stamps->reads.clear();
    }
}

}  // namespace gfxemu
