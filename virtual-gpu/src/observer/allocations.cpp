// Tells the driver the sizes that the program asked for, which ROCr rounds up to pages.
#include <deque>

#include "common/host.hpp"
#include "common/symbols.hpp"
#include "driver/memory.hpp"
#include "observer/calls.hpp"
#include "processor/guards.hpp"
#include "processor/hsa.hpp"

namespace vgpu {

EXPORT int hsa_amd_memory_pool_free(u64 address);

namespace {

constexpr size_t most_withheld = 64;

struct Request {
    u64 pool;
    u64 size;
    u64 address;
};

struct Allocations {
    std::mutex mutex;
    std::map<u64, Request> on_device;
    // Freed of late, and kept from the runtime. Only a request of the same size gets such an address, so a use after free shows.
    std::deque<Request> withheld;
    std::multimap<u64, u64> locked;  // the GPU's addresses, by the host's

    // Says whether there was any.
    template <class Chosen>
    bool hand_back_last(Chosen chosen) {
        Lock lock(mutex);
        const auto found = std::find_if(withheld.rbegin(), withheld.rend(), chosen);
        if (found == withheld.rend()) return false;
        const u64 address = found->address;
        withheld.erase(std::next(found).base());
        lock.unlock();
        REAL(hsa_amd_memory_pool_free)(address);
        return true;
    }
};

Allocations& allocations() { return of_this_process<Allocations>(); }

bool is_on_device(u64 address) {
    return std::any_of(cards().begin(), cards().end(), [&](const Card& card) {
        const std::optional<Range> range = memory().mapped_at(card, address);
        return range && range->device_only_of == &card && range->address == address;
    });
}

bool is_hidden(u64 address) {
    return std::any_of(cards().begin(), cards().end(), [&](const Card& card) {
        const std::optional<Range> range = memory().mapped_at(card, address);
        return range && address_of(range->memory) != range->address;
    });
}

int locked(int status, u64 address, u64 size, const u64* on_gpu) {
    if (status != 0) return status;
    // Unless HIP does so for a copy, the pages may be shared with another process.
    if (origin_under_way == nullptr) host().has_other_writers = true;
    memory().ask(*on_gpu, size, MemoryKind::Registered);
    if (origin_under_way == nullptr) memory().give_to_program(*on_gpu);
    const Lock lock(allocations().mutex);
    allocations().locked.emplace(address, *on_gpu);
    return status;
}

}  // namespace

EXPORT int hsa_amd_memory_pool_allocate(u64 pool, u64 size, u32 flags, u64* address) {
    allocations().hand_back_last([&](const Request& old) { return old.pool == pool && old.size == size; });
    // Without its allocator of fragments, which we turn off, ROCr can share only what was asked for in whole pages.
    const u64 pages = std::max(size, round_up(size, page_bytes));
    int status = REAL(hsa_amd_memory_pool_allocate)(pool, pages, flags, address);
    // They still take addresses, of which gfx8 has few.
    while (status != 0 && allocations().hand_back_last([](const Request&) { return true; }))
        status = REAL(hsa_amd_memory_pool_allocate)(pool, pages, flags, address);
    if (status != 0) return status;
    memory().ask(*address, size, is_hidden(*address) ? MemoryKind::Device : MemoryKind::Pinned);
    if (checking()) watch_host();
    if (is_on_device(*address)) {
        const Lock lock(allocations().mutex);
        allocations().on_device[*address] = {pool, size, *address};
    }
    return status;
}

EXPORT int hsa_amd_memory_pool_free(u64 address) {
    Allocations& known = allocations();
    // A second free is the runtime's to refuse.
    known.hand_back_last([&](const Request& old) { return old.address == address; });
    Lock lock(known.mutex);
    const auto found = known.on_device.find(address);
    if (found == known.on_device.end()) {
        lock.unlock();
        unguard(address);
        memory().unask(address);
        return REAL(hsa_amd_memory_pool_free)(address);
    }
    memory().withdraw(address);
    known.withheld.push_back(found->second);
    known.on_device.erase(found);
    const u64 oldest = known.withheld.size() > most_withheld ? known.withheld.front().address : 0;
    lock.unlock();
    known.hand_back_last([&](const Request& old) { return old.address == oldest; });
    return 0;
}

// Its callback must come with the free, so that is not withheld.
EXPORT int hsa_amd_register_deallocation_callback(u64 address, void* callback, void* data) {
    Lock lock(allocations().mutex);
    auto& on_device = allocations().on_device;
    const auto found = first_past(on_device, address, [](const auto& entry) { return entry.first + entry.second.size; });
    if (found != on_device.end() && found->first <= address) on_device.erase(found);
    lock.unlock();
    return REAL(hsa_amd_register_deallocation_callback)(address, callback, data);
}

EXPORT int hsa_memory_free(u64 address) { return hsa_amd_memory_pool_free(address); }

// The runtime's addresses end with it.
EXPORT int hsa_shut_down() {
    while (allocations().hand_back_last([](const Request&) { return true; })) {
    }
    return REAL(hsa_shut_down)();
}

EXPORT int hsa_amd_memory_lock(u64 address, u64 size, void* agents, int count, u64* on_gpu) {
    return locked(REAL(hsa_amd_memory_lock)(address, size, agents, count, on_gpu), address, size, on_gpu);
}

EXPORT int hsa_amd_memory_lock_to_pool(u64 address, u64 size, void* agents, int count, u64 pool, u32 flags, u64* on_gpu) {
    return locked(REAL(hsa_amd_memory_lock_to_pool)(address, size, agents, count, pool, flags, on_gpu), address, size, on_gpu);
}

EXPORT int hsa_amd_memory_unlock(u64 address) {
    Lock lock(allocations().mutex);
    if (const auto found = allocations().locked.find(address); found != allocations().locked.end()) {
        memory().unask(found->second);
        allocations().locked.erase(found);
    }
    lock.unlock();
    return REAL(hsa_amd_memory_unlock)(address);
}

// Managed memory comes this way, and so does each later advice about a part of it.
EXPORT int hsa_amd_svm_attributes_set(u64 address, u64 size, void* attributes, u64 count) {
    const int status = REAL(hsa_amd_svm_attributes_set)(address, size, attributes, count);
    const bool shared = std::any_of(cards().begin(), cards().end(), [&](const Card& card) { return memory().is_shared(card, address); });
    if (status == 0 && shared && !memory().xnack && !memory().asked_at(address)) memory().ask(address, size, MemoryKind::Managed);
    return status;
}

// The program is told the size that it asked for.
EXPORT int hsa_amd_pointer_info(u64 address, hsa::PointerInfo* info, void* allocator, u32* count, void* agents) {
    const int status = REAL(hsa_amd_pointer_info)(address, info, allocator, count, agents);
    if (status != 0 || info->type != hsa::PointerInfo::Allocated) return status;
    if (const std::optional<Allocation> asked = memory().asked_at(info->start); asked && round_up(asked->size, page_bytes) == info->size)
        info->size = asked->size;
    return status;
}

EXPORT int hsa_amd_ipc_memory_create(u64 address, u64 size, void* handle) {
    return REAL(hsa_amd_ipc_memory_create)(address, round_up(size, page_bytes), handle);
}

EXPORT int hsa_amd_ipc_memory_attach(const void* handle, u64 size, u32 count, const void* agents, u64* address) {
    const int status = REAL(hsa_amd_ipc_memory_attach)(handle, round_up(size, page_bytes), count, agents, address);
    if (status == 0) memory().ask(*address, size, MemoryKind::Imported);
    return status;
}

EXPORT int hsa_amd_ipc_memory_detach(u64 address) {
    memory().unask(address);
    return REAL(hsa_amd_ipc_memory_detach)(address);
}

}  // namespace vgpu
