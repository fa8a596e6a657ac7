// Device memory, kept on the host. Pages that nothing touches cost nothing, so huge buffers are cheap.
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "standin/internal.hpp"

namespace standin {
namespace {

struct Heap {
    std::mutex mutex;
    std::map<const char*, Allocation> allocations;
    std::map<int, std::size_t> used;
};

hipError_t allocate(void** address, std::size_t size, Place place, int device) {
    *address = nullptr;
    if (!is_device(device)) return error(hipErrorInvalidDevice);
    if (size == 0) return hipSuccess;
    Heap& heap = lasting<Heap>();
    Lock lock(heap.mutex);
    if (place == Place::Device && size > gpus()[device].memory_bytes - heap.used[device]) return error(hipErrorOutOfMemory);
    void* base = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED) return error(hipErrorOutOfMemory);
    if (place == Place::Device) heap.used[device] += size;
    heap.allocations[static_cast<char*>(base)] = {static_cast<char*>(base), size, device, place};
    *address = base;
    return hipSuccess;
}

hipError_t release(void* address) {
    if (!address) return hipSuccess;
    Heap& heap = lasting<Heap>();
    Lock lock(heap.mutex);
    const auto found = heap.allocations.find(static_cast<char*>(address));
    if (found == heap.allocations.end()) return error(hipErrorInvalidValue);
    if (found->second.place == Place::Device) heap.used[found->second.device] -= found->second.size;
    munmap(address, found->second.size);
    heap.allocations.erase(found);
    return hipSuccess;
}

hipError_t check_range(const void* address, std::size_t size) {
    if (!address) return fault(hipErrorInvalidValue, "a copy or fill was given a null pointer");
    const Allocation block = allocation_at(address);
    if (!block.base || size <= static_cast<std::size_t>(block.base + block.size - static_cast<const char*>(address))) return hipSuccess;
    return fault(hipErrorInvalidValue, "a copy or fill of " + std::to_string(size) + " bytes leaves its allocation of " + std::to_string(block.size));
}

hipError_t copy(void* to, const void* from, std::size_t size) {
    if (size == 0) return hipSuccess;
    if (check_range(to, size) != hipSuccess || check_range(from, size) != hipSuccess) return hipErrorInvalidValue;
    if (hooks().copy) hooks().copy(to, from, size);
    else std::memmove(to, from, size);
    return hipSuccess;
}

hipError_t fill(void* to, int value, std::size_t size) {
    if (size == 0) return hipSuccess;
    if (check_range(to, size) != hipSuccess) return hipErrorInvalidValue;
    char* const start = static_cast<char*>(to);
    const std::size_t page = sysconf(_SC_PAGESIZE), head = -reinterpret_cast<std::uintptr_t>(to) % page;
    if (value != 0 || size < head + page || !allocation_at(to).base) {
        std::memset(to, value, size);
        return hipSuccess;
    }
    // Whole pages become zero by being given back.
    const std::size_t whole = (size - head) / page * page;
    std::memset(start, 0, head);
    madvise(start + head, whole, MADV_DONTNEED);
    std::memset(start + head + whole, 0, size - head - whole);
    return hipSuccess;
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

// Trailing parameters that make no difference here (flags, directions, streams) are left out.
#define ALLOCATES(name, place) \
    HIP_FUNCTION(name, (void** address, std::size_t size)) { return allocate(address, size, place, current_device()); }
#define RELEASES(name) \
    HIP_FUNCTION(name, (void* address)) { return release(address); }
#define COPIES(name) \
    HIP_FUNCTION(name, (void* to, const void* from, std::size_t size)) { return copy(to, from, size); }
#define FILLS(name) \
    HIP_FUNCTION(name, (void* to, int value, std::size_t size)) { return fill(to, value & 0xff, size); }

ALLOCATES(hipMalloc, Place::Device)
ALLOCATES(hipExtMallocWithFlags, Place::Device)
ALLOCATES(hipMallocManaged, Place::Managed)
ALLOCATES(hipHostMalloc, Place::Pinned)
ALLOCATES(hipHostAlloc, Place::Pinned)
ALLOCATES(hipMallocHost, Place::Pinned)
RELEASES(hipFree)
RELEASES(hipFreeAsync)
RELEASES(hipHostFree)
RELEASES(hipFreeHost)
COPIES(hipMemcpy)
COPIES(hipMemcpyAsync)
COPIES(hipMemcpyWithStream)
COPIES(hipMemcpyHtoD)
COPIES(hipMemcpyDtoH)
COPIES(hipMemcpyDtoD)
COPIES(hipMemcpyHtoDAsync)
COPIES(hipMemcpyDtoHAsync)
COPIES(hipMemcpyDtoDAsync)
FILLS(hipMemset)
FILLS(hipMemsetAsync)
FILLS(hipMemsetD8)
FILLS(hipMemsetD8Async)
HIP_SUCCEEDS(hipHostRegister)
HIP_SUCCEEDS(hipHostUnregister)
HIP_SUCCEEDS(hipMemAdvise)
HIP_SUCCEEDS(hipMemPrefetchAsync)
HIP_SUCCEEDS(hipStreamAttachMemAsync)
HIP_SUCCEEDS(hipMemPoolTrimTo)
HIP_SUCCEEDS(hipMemPoolSetAttribute)

HIP_FUNCTION(hipMallocAsync, (void** address, std::size_t size, hipStream_t stream)) {
    return allocate(address, size, Place::Device, device_of(stream));
}

HIP_FUNCTION(hipDeviceGetDefaultMemPool, (void** pool)) {
    *pool = &lasting<Heap>();
    return hipSuccess;
}

HIP_FUNCTION(hipMemcpyPeer, (void* to, int to_device, const void* from, int from_device, std::size_t size)) {
    return is_device(to_device) && is_device(from_device) ? copy(to, from, size) : error(hipErrorInvalidDevice);
}

HIP_FUNCTION(hipMemcpyPeerAsync, (void* to, int to_device, const void* from, int from_device, std::size_t size)) {
    return standin_hipMemcpyPeer(to, to_device, from, from_device, size);
}

HIP_FUNCTION(hipMemcpy2D, (char* to, std::size_t to_pitch, const char* from, std::size_t from_pitch, std::size_t width, std::size_t rows)) {
    for (std::size_t row = 0; row < rows; ++row)
        if (copy(to + row * to_pitch, from + row * from_pitch, width) != hipSuccess) return hipErrorInvalidValue;
    return hipSuccess;
}

HIP_FUNCTION(hipMemcpy2DAsync, (char* to, std::size_t to_pitch, const char* from, std::size_t from_pitch, std::size_t width, std::size_t rows)) {
    return standin_hipMemcpy2D(to, to_pitch, from, from_pitch, width, rows);
}

HIP_FUNCTION(hipMemsetD32, (int* to, int value, std::size_t count)) {
    if (count && check_range(to, count * sizeof *to) != hipSuccess) return hipErrorInvalidValue;
    for (std::size_t i = 0; i < count; ++i) to[i] = value;
    return hipSuccess;
}

HIP_FUNCTION(hipMemsetD32Async, (int* to, int value, std::size_t count)) { return standin_hipMemsetD32(to, value, count); }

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
    set_type(*attributes, block.place == Place::Pinned ? hipMemoryTypeHost : hipMemoryTypeDevice, 0);
    attributes->device = block.device;
    attributes->devicePointer = address;
    attributes->hostPointer = block.place == Place::Device ? nullptr : address;
    attributes->isManaged = block.place == Place::Managed;
    return hipSuccess;
}

}  // namespace standin
