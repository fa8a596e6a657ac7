#include "standin/memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "standin/card_addresses.hpp"
#include "standin/queue.hpp"

namespace standin {
namespace {

// After each allocation, so that a kernel which overruns one is not taken to be using the next.
const std::size_t gap_bytes = 1 << 20;
const std::size_t most_spare = 64;

struct Heap {
    std::mutex mutex;
    std::map<const char*, Allocation> allocations;
    std::map<int, std::size_t> used;
    std::set<std::pair<int, int>> peers;
    std::map<const char*, int> files;  // behind exported allocations
    // Freed of late. Only an allocation of the same size gets these addresses, so that a use after free shows.
    std::deque<Range> spare;
    CardAddresses on_card;
    std::atomic<std::uint64_t> changes{1};
};

// What a hipIpcMemHandle_t holds.
struct Export {
    pid_t process;
    int file;
    std::size_t size;
};

char* take_pages(Heap& heap, std::size_t size) {
    const auto found = std::find_if(heap.spare.rbegin(), heap.spare.rend(), [&](const Range& range) { return range.second == size; });
    if (found == heap.spare.rend()) return static_cast<char*>(map_pages(size));
    char* const base = found->first;
    heap.spare.erase(std::next(found).base());
    return base;
}

void return_pages(Heap& heap, const Range& range) {
    mmap(range.first, range.second, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    heap.spare.push_back(range);
    if (heap.spare.size() <= most_spare) return;
    munmap(heap.spare.front().first, heap.spare.front().second);
    heap.spare.pop_front();
}

hipError_t try_to_allocate(void** address, std::size_t size, Place place, int device) {
    Heap& heap = lasting<Heap>();
    Lock lock(heap.mutex);
    if (place == Place::Device && size > gpus()[device].memory_bytes - heap.used[device]) return hipErrorOutOfMemory;
    char* const base = size < unknown_size ? take_pages(heap, size + gap_bytes) : nullptr;
    if (!base) return hipErrorOutOfMemory;
    if (place == Place::Device) heap.used[device] += size;
    heap.allocations[base] = {base, size, device, place, place == Place::Device ? heap.on_card.take(size) : 0};
    ++heap.changes;
    *address = base;
    return hipSuccess;
}

hipError_t allocate(void** address, std::size_t size, Place place, int device) {
    *address = nullptr;
    if (!is_device(device)) return error(hipErrorInvalidDevice);
    if (size == 0 || try_to_allocate(address, size, place, device) == hipSuccess) return hipSuccess;
    // Some frees may be waiting on their streams.
    finish_all();
    return error(try_to_allocate(address, size, place, device));
}

hipError_t release(void* address, bool registered = false) {
    Heap& heap = lasting<Heap>();
    Lock lock(heap.mutex);
    const auto found = heap.allocations.find(static_cast<char*>(address));
    if (found == heap.allocations.end() || (found->second.place == Place::Registered) != registered) return error(hipErrorInvalidValue);
    const Allocation block = found->second;
    if (block.place == Place::Device) heap.used[block.device] -= block.size;
    if (block.card_address) heap.on_card.give_back(block.card_address, block.size);
    if (!registered) return_pages(heap, {block.base, block.size + gap_bytes});
    if (heap.files.count(block.base)) close(heap.files[block.base]);
    heap.files.erase(block.base);
    heap.allocations.erase(found);
    ++heap.changes;
    return hipSuccess;
}

// As in the real runtime, a free first waits for the devices.
hipError_t wait_and_release(void* address) {
    if (!address) return hipSuccess;
    finish_all();
    return release(address);
}

// Puts a file in the place of an allocation's pages. The allocation then owns the file.
bool back_with(const Allocation& block, int file) {
    if (mmap(block.base, block.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED) return false;
    Heap& heap = lasting<Heap>();
    Lock lock(heap.mutex);
    heap.files[block.base] = file;
    return true;
}

int file_of(const Allocation& block) {
    Heap& heap = lasting<Heap>();
    Lock lock(heap.mutex);
    return heap.files.count(block.base) ? heap.files[block.base] : -1;
}

bool move_to_file(const Allocation& block) {
    const int close_on_exec = 1, file = syscall(SYS_memfd_create, "gfxforge-ipc", close_on_exec);
    std::size_t written = 0;
    for (ssize_t size; written < block.size && (size = write(file, block.base + written, block.size - written)) > 0;) written += size;
    if (written == block.size && back_with(block, file)) return true;
    close(file);
    return false;
}

// ROCm 6 renamed the field.
template <typename Attributes>
auto set_type(Attributes& attributes, hipMemoryType type, int) -> decltype(void(attributes.type)) {
    attributes.type = type;
}

template <typename Attributes>
void set_type(Attributes& attributes, hipMemoryType type, long) {
    attributes.memoryType = type;
}

}  // namespace

void* map_pages(std::size_t size) {
    void* const base = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return base == MAP_FAILED ? nullptr : base;
}

Allocation allocation_at(const void* address) {
    Heap& heap = lasting<Heap>();
    Lock lock(heap.mutex);
    auto after = heap.allocations.upper_bound(static_cast<const char*>(address));
    if (after == heap.allocations.begin()) return {};
    const Allocation& block = (--after)->second;
    return address < block.base + block.size ? block : Allocation{};
}

std::size_t bytes_in_use(int device) {
    Heap& heap = lasting<Heap>();
    Lock lock(heap.mutex);
    return heap.used[device];
}

void register_host_memory(void* base, std::size_t size) {
    Heap& heap = lasting<Heap>();
    Lock lock(heap.mutex);
    heap.allocations[static_cast<char*>(base)] = {static_cast<char*>(base), size, current_device(), Place::Registered, 0};
    ++heap.changes;
}

void allow_peer(int device, int peer, bool allowed) {
    finish_all();
    Heap& heap = lasting<Heap>();
    Lock lock(heap.mutex);
    if (allowed) heap.peers.insert({device, peer});
    else heap.peers.erase({device, peer});
    ++heap.changes;
}

Reachable reachable_from(int device) {
    Heap& heap = lasting<Heap>();
    Lock lock(heap.mutex);
    Reachable ranges;
    for (const auto& entry : heap.allocations) {
        const Allocation& block = entry.second;
        if (block.place != Place::Device || block.device == device || heap.peers.count({device, block.device}))
            ranges.insert({{block.base, block.size}, block.card_address});
    }
    return ranges;
}

std::uint64_t memory_changes() { return lasting<Heap>().changes; }

bool is_exported(const Allocation& block) { return file_of(block) >= 0; }

// Trailing parameters that make no difference here are left out.
#define ALLOCATES(name, place) \
    HIP_FUNCTION(name, (void** address, std::size_t size)) { return allocate(address, size, place, current_device()); }
#define RELEASES(name) \
    HIP_FUNCTION(name, (void* address)) { return wait_and_release(address); }

ALLOCATES(hipMalloc, Place::Device)
ALLOCATES(hipExtMallocWithFlags, Place::Device)
ALLOCATES(hipMallocManaged, Place::Managed)
ALLOCATES(hipHostMalloc, Place::Pinned)
ALLOCATES(hipHostAlloc, Place::Pinned)
ALLOCATES(hipMallocHost, Place::Pinned)
RELEASES(hipFree)
RELEASES(hipHostFree)
RELEASES(hipFreeHost)
RELEASES(hipIpcCloseMemHandle)
HIP_SUCCEEDS(hipMemAdvise)
HIP_SUCCEEDS(hipMemPrefetchAsync)
HIP_SUCCEEDS(hipStreamAttachMemAsync)

HIP_FUNCTION(hipMallocAsync, (void** address, std::size_t size, hipStream_t stream)) {
    return allocate(address, size, Place::Device, device_of(stream));
}

HIP_FUNCTION(hipFreeAsync, (void* address, hipStream_t stream)) {
    if (!address) return hipSuccess;
    if (allocation_at(address).base != address) return error(hipErrorInvalidValue);
    // It goes with the last copy of the work, so a graph keeps its memory from launch to launch.
    return submit(stream, [held = std::shared_ptr<void>(address, [](void* block) { (void)release(block); })] { return hipSuccess; });
}

HIP_FUNCTION(hipHostRegister, (char* address, std::size_t size)) {
    if (!address || !size) return error(hipErrorInvalidValue);
    if (allocation_at(address).base || allocation_at(address + size - 1).base) return error(hipErrorHostMemoryAlreadyRegistered);
    register_host_memory(address, size);
    return hipSuccess;
}

HIP_FUNCTION(hipHostUnregister, (void* address)) {
    finish_all();
    return release(address, true);
}

HIP_FUNCTION(hipIpcGetMemHandle, (hipIpcMemHandle_t * handle, void* address)) {
    const WorkLock no_kernel_runs;
    const Allocation block = allocation_at(address);
    if (!block.base || block.place != Place::Device) return error(hipErrorInvalidValue);
    if (!is_exported(block) && !move_to_file(block)) return error(hipErrorOutOfMemory);
    const Export made = {getpid(), file_of(block), block.size};
    std::memcpy(handle, &made, sizeof made);
    return hipSuccess;
}

HIP_FUNCTION(hipIpcOpenMemHandle, (void** address, hipIpcMemHandle_t handle)) {
    Export from;
    std::memcpy(&from, &handle, sizeof from);
    const int file = open(("/proc/" + std::to_string(from.process) + "/fd/" + std::to_string(from.file)).c_str(), O_RDWR | O_CLOEXEC);
    if (file < 0) return error(hipErrorInvalidValue);
    if (allocate(address, from.size, Place::Device, current_device()) == hipSuccess && back_with(allocation_at(*address), file)) return hipSuccess;
    close(file);
    return error(hipErrorOutOfMemory);
}

HIP_FUNCTION(hipMemGetInfo, (std::size_t * free, std::size_t* total)) {
    if (!is_device(current_device())) return error(hipErrorNoDevice);
    const std::size_t capacity = gpus()[current_device()].memory_bytes;
    if (total) *total = capacity;
    if (free) *free = capacity - bytes_in_use(current_device());
    return hipSuccess;
}

HIP_FUNCTION(hipMemGetAddressRange, (void** base, std::size_t* size, void* address)) {
    const Allocation block = allocation_at(address);
    if (!block.base) return error(hipErrorInvalidValue);
    if (base) *base = block.base;
    if (size) *size = block.size;
    return hipSuccess;
}

HIP_FUNCTION(hipMemPtrGetInfo, (void* address, std::size_t* size)) { return standin_hipMemGetAddressRange(nullptr, size, address); }

HIP_FUNCTION(hipHostGetDevicePointer, (void** on_device, void* on_host)) {
    *on_device = on_host;
    return hipSuccess;
}

HIP_FUNCTION(hipPointerGetAttributes, (hipPointerAttribute_t * attributes, void* address)) {
    const Allocation block = allocation_at(address);
    std::memset(attributes, 0, sizeof *attributes);
    // From ROCm 6 on, ordinary host memory is "unregistered", which is 0, and no longer an error.
    if (!block.base) return error(HIP_VERSION_MAJOR >= 6 ? hipSuccess : hipErrorInvalidValue);
    set_type(*attributes, block.place == Place::Pinned || block.place == Place::Registered ? hipMemoryTypeHost : hipMemoryTypeDevice, 0);
    attributes->device = block.device;
    attributes->devicePointer = address;
    attributes->hostPointer = block.place == Place::Device ? nullptr : address;
    attributes->isManaged = block.place == Place::Managed;
    return hipSuccess;
}

}  // namespace standin
