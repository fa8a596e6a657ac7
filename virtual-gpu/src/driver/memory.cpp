#include "driver/memory.hpp"

#include <cstdio>
#include <utility>

#include "driver/kfd.hpp"

namespace vgpu {
namespace {

std::atomic<bool> any_pages_shared{false};

Range own_pages(u64 start, u64 end) { return {start, end - start, &at<u8>(start)}; }

Range part_of(Range whole, u64 start, u64 end) {
    start = std::max(start, whole.address);
    whole.size = std::min(end, whole.end()) - start;
    whole.memory += start - whole.address;
    whole.address = start;
    return whole;
}

std::optional<Range> host_mapping_at(u64 address) {
    std::FILE* maps = std::fopen("/proc/self/maps", "re");
    if (maps == nullptr) return std::nullopt;
    std::optional<Range> found;
    u64 start = 0;
    u64 end = 0;
    for (char access = 0; !found && std::fscanf(maps, "%lx-%lx %c%*[^\n]", &start, &end, &access) == 3;)
        if (start <= address && address < end && access == 'r') found = own_pages(start, end);
    std::fclose(maps);
    return found;
}

}  // namespace

const Range* range_holding(const Ranges& ranges, u64 address) {
    const auto found = first_past(ranges, address, [](const auto& entry) { return entry.second.end(); });
    return found != ranges.end() && found->first <= address ? &found->second : nullptr;
}

u64 Memory::add(Buffer buffer) {
    const std::lock_guard lock(mutex_);
    u64& used = tables_[buffer.owner->index].used;
    if (buffer.counted_bytes > buffer.owner->memory_bytes - used) return 0;
    used += buffer.counted_bytes;
    buffers_[++last_handle_] = std::move(buffer);
    return last_handle_;
}

bool Memory::remove(u64 handle) {
    const std::lock_guard lock(mutex_);
    const auto found = buffers_.find(handle);
    if (found == buffers_.end()) return false;
    const Buffer& buffer = found->second;
    for (Tables& tables : tables_)
        if (const auto mapped = tables.buffers.find(buffer.address); mapped != tables.buffers.end() && mapped->second.handle == handle)
            tables.buffers.erase(mapped);
    tables_[buffer.owner->index].used -= buffer.counted_bytes;
    // The emulator holds on to the backing until its next launch.
    buffer.backing->discard();
    withdrawn_.erase(handle);
    buffers_.erase(found);
    ++version_;
    return true;
}

Buffer Memory::buffer(u64 handle) {
    const std::lock_guard lock(mutex_);
    const auto found = buffers_.find(handle);
    return found != buffers_.end() ? found->second : Buffer{};
}

u64 Memory::available(const Card& card) {
    const std::lock_guard lock(mutex_);
    return card.memory_bytes - tables_[card.index].used;
}

void Memory::map(const Card& card, u64 handle, u64 address, u64 offset, u64 size) {
    const std::lock_guard lock(mutex_);
    const Buffer& buffer = buffers_.at(handle);
    const bool device_only = (buffer.flags & (kfd::Vram | kfd::Coherent)) == kfd::Vram;
    tables_[card.index].buffers[address] = {address,
                                            size,
                                            buffer.backing->data() + offset,
                                            handle,
                                            device_only ? buffer.owner : nullptr,
                                            0,
                                            buffer.backing,
                                            (buffer.flags & (kfd::Vram | kfd::Coherent)) == kfd::Coherent};
    ++version_;
}

void Memory::unmap(const Card& card, u64 address) {
    const std::lock_guard lock(mutex_);
    tables_[card.index].buffers.erase(address);
    ++version_;
}

void Memory::share(const Card& card, u64 start, u64 end, bool accessible) {
    const std::lock_guard lock(mutex_);
    any_pages_shared = true;
    Intervals& shared = tables_[card.index].shared;
    if (accessible)
        shared.add(start, end, true);
    else
        shared.remove(start, end);
    ++version_;
}

bool Memory::is_shared(const Card& card, u64 address) {
    const std::lock_guard lock(mutex_);
    return tables_[card.index].shared.holds(address);
}

void Memory::host_unmaps(u64 start, u64 end) {
    if (!any_pages_shared) return;
    Memory& self = memory();
    const std::lock_guard lock(self.mutex_);
    bool shared = false;
    for (Tables& tables : self.tables_) shared |= tables.shared.remove(start, round_up(end, page_bytes));
    if (!shared) return;
    ++self.version_;
    for (auto asked = self.asked_.lower_bound(start); asked != self.asked_.end() && asked->first < end;) self.forget(asked++);
}

void Memory::ask(u64 address, u64 size, MemoryKind kind) {
    Asked asked{size, nullptr, 0, kind, origin_here("")};
    const std::lock_guard lock(mutex_);
    for (const Card& card : cards()) {
        const Range* range = range_holding(tables_[card.index].buffers, address);
        if (range == nullptr || range->device_only_of != &card || range->address != address) continue;
        asked.placed_on = &card;
        asked.card_address = tables_[card.index].places.take(size);
        // A buffer that the runtime shares out has held other things.
        if (kind == MemoryKind::Device && checking() && range->size == round_up(size, page_bytes)) range->backing->follow_writes();
    }
    asked_.emplace(address, asked);
    ++version_;
}

void Memory::forget(std::multimap<u64, Asked>::iterator asked) {
    const Asked& what = asked->second;
    if (what.placed_on != nullptr) tables_[what.placed_on->index].places.give_back(what.card_address, what.size);
    asked_.erase(asked);
    ++version_;
}

void Memory::unask(u64 address) {
    const std::lock_guard lock(mutex_);
    const auto asked = asked_.find(address);
    if (asked == asked_.end()) return;
    const u64 start = address / page_bytes * page_bytes;
    const u64 end = round_up(address + asked->second.size, page_bytes);
    forget(asked);
    // The runtime leaves such pages with the GPU, which then sees whatever the program puts there next.
    for (Tables& tables : tables_) {
        if (!tables.shared.remove(start, end)) continue;
        for (const auto& [other, what] : asked_)
            if (other < end && other + what.size > start)
                tables.shared.add(std::max(start, other / page_bytes * page_bytes), std::min(end, round_up(other + what.size, page_bytes)),
                                  true);
    }
}

void Memory::give_to_program(u64 address) {
    const std::lock_guard lock(mutex_);
    if (const auto asked = asked_.find(address); asked != asked_.end()) has_given_any_ = asked->second.is_programs = true;
}

void Memory::withdraw(u64 address) {
    const std::lock_guard lock(mutex_);
    Allocation freed = asked_at(address).value_or(Allocation{});
    freed.kind = MemoryKind::Freed;
    unask(address);
    for (Tables& tables : tables_) {
        const Range* range = range_holding(tables.buffers, address);
        if (range == nullptr) continue;
        Buffer& buffer = buffers_.at(range->handle);
        tables_[buffer.owner->index].used -= std::exchange(buffer.counted_bytes, 0);
        buffer.backing->discard();
        withdrawn_[range->handle] = freed;
    }
}

std::optional<Allocation> Memory::asked_at(u64 address) {
    const std::lock_guard lock(mutex_);
    const auto asked = first_past(asked_, address, [](const auto& entry) { return entry.first + entry.second.size; });
    if (asked == asked_.end() || asked->first > address) return std::nullopt;
    return Allocation{asked->first, asked->second.size, asked->second.kind, asked->second.origin, asked->second.is_programs};
}

std::optional<Allocation> Memory::freed_at(u64 address) {
    const std::lock_guard lock(mutex_);
    for (const auto& [handle, freed] : withdrawn_)
        if (address - freed.address < freed.size) return freed;
    return std::nullopt;
}

Ranges Memory::reachable(const Card& card) {
    const std::lock_guard lock(mutex_);
    Intervals exact;
    for (const auto& [address, asked] : asked_) exact.add(address, address + asked.size, false);

    Ranges ranges;
    for (const auto& [address, whole] : tables_[card.index].buffers) {
        if (withdrawn_.count(whole.handle) != 0) continue;
        auto part = exact.from(address);
        if (part == exact.all().end() || part->first >= whole.end()) ranges[address] = whole;
        for (; part != exact.all().end() && part->first < whole.end(); ++part) {
            Range range = part_of(whole, part->first, part->second);
            if (const auto asked = asked_.find(range.address); asked != asked_.end() && asked->second.placed_on == &card)
                range.card_address = asked->second.card_address;
            ranges[range.address] = range;
        }
    }
    for (auto& [address, range] : ranges) range.had_states = range.states() != nullptr;
    add_shared(tables_[card.index], exact, ranges);
    return ranges;
}

void Memory::add_shared(const Tables& tables, const Intervals& exact, Ranges& ranges) const {
    if (tables.shared.all().empty()) return;
    Intervals rest = tables.shared;
    for (const auto& [address, buffer] : tables.buffers) rest.remove(address, buffer.end());
    for (const auto& [start, end] : exact.all())
        if (const auto pages = rest.from(start); pages != rest.all().end() && pages->first <= start)
            ranges[start] = own_pages(start, std::min(end, pages->second));
    for (const auto& [start, end] : exact.all()) rest.remove(start / page_bytes * page_bytes, round_up(end, page_bytes));
    for (const auto& [start, end] : rest.all()) ranges[start] = own_pages(start, end);
}

std::optional<Range> Memory::mapped_at(const Card& card, u64 address) {
    std::unique_lock lock(mutex_);
    const Tables& tables = tables_[card.index];
    if (const Range* range = range_holding(tables.buffers, address))
        return withdrawn_.count(range->handle) == 0 ? std::optional(*range) : std::nullopt;
    if (tables.shared.holds(address)) return own_pages(tables.shared.from(address)->first, tables.shared.from(address)->second);
    lock.unlock();
    return xnack ? host_mapping_at(address) : std::nullopt;
}

}  // namespace vgpu
