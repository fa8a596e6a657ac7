// Copies and fills.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "standin/emulator.hpp"
#include "standin/memory.hpp"
#include "standin/queue.hpp"

namespace standin {
namespace {

struct Rows {
    std::size_t width, count, to_pitch, from_pitch;

    std::size_t span(std::size_t pitch) const { return (count - 1) * pitch + width; }
};

bool in_range(const void* address, std::size_t size) {
    const Allocation block = allocation_at(address);
    if (!address) return (void)fault(hipErrorInvalidValue, "a copy or fill was given a null pointer"), false;
    if (!block.base || block.place == Place::Registered) return true;
    if (size <= static_cast<std::size_t>(block.base + block.size - static_cast<const char*>(address))) return true;
    (void)fault(hipErrorInvalidValue, "a copy or fill of " + std::to_string(size) + " bytes leaves its allocation of " + std::to_string(block.size));
    return false;
}

hipError_t submit_and(Wait wait, hipStream_t stream, Work work) {
    const WorkLock lock;
    (void)submit(stream, std::move(work));
    return wait == Wait::Yes && !queue_of(stream)->capturing() ? finish(stream) : hipSuccess;
}

hipError_t copy_rows(void* to, const void* from, Rows rows, hipStream_t stream, Wait wait) {
    if (rows.width == 0 || rows.count == 0) return hipSuccess;
    if (!in_range(to, rows.span(rows.to_pitch)) || !in_range(from, rows.span(rows.from_pitch))) return hipErrorInvalidValue;
    for (const Allocation& block : {allocation_at(to), allocation_at(from)}) {
        // The real runtime returns from a copy of pageable memory only when it is done, and one that is given no
        // stream also waits for the devices that own the memory.
        if (!block.base) wait = Wait::Yes;
        else if (wait == Wait::Yes && !stream && block.place == Place::Device) {
            const hipError_t status = finish_null_stream(block.device);
            if (status != hipSuccess) return status;
        }
    }
    return submit_and(wait, stream, [=] {
        for (std::size_t row = 0; row < rows.count; ++row) {
            char* const target = static_cast<char*>(to) + row * rows.to_pitch;
            const char* const source = static_cast<const char*>(from) + row * rows.from_pitch;
            note_copy(target, source, rows.width);
            if (hooks().copy) hooks().copy(target, source, rows.width);
            else std::memmove(target, source, rows.width);
        }
        note_write(to, rows.span(rows.to_pitch), "a copy");
        return hipSuccess;
    });
}

// Whole pages become zero by being given back.
void clear(char* start, std::size_t size) {
    const std::size_t page = sysconf(_SC_PAGESIZE), head = -reinterpret_cast<std::uintptr_t>(start) % page;
    const Allocation block = allocation_at(start);
    if (size < head + page || !block.base || block.place == Place::Registered || is_exported(block)) return void(std::memset(start, 0, size));
    const std::size_t whole = (size - head) / page * page;
    std::memset(start, 0, head);
    madvise(start + head, whole, MADV_DONTNEED);
    std::memset(start + head + whole, 0, size - head - whole);
}

template <typename Element>
hipError_t fill(void* to, Element value, std::size_t count, hipStream_t stream, Wait wait) {
    if (count == 0) return hipSuccess;
    if (!in_range(to, count * sizeof value)) return hipErrorInvalidValue;
    // Even hipMemset returns early, if the memory is the device's own.
    const Allocation block = allocation_at(to);
    if (!block.base) wait = Wait::Yes;
    else if (block.place == Place::Device && block.device == device_of(stream)) wait = Wait::No;
    return submit_and(wait, stream, [=] {
        if (value == 0) clear(static_cast<char*>(to), count * sizeof value);
        else std::fill_n(static_cast<Element*>(to), count, value);
        note_write(to, count * sizeof value, "a fill");
        return hipSuccess;
    });
}

}  // namespace

hipError_t copy(void* to, const void* from, std::size_t size, hipStream_t stream, Wait wait) { return copy_rows(to, from, {size, 1, 0, 0}, stream, wait); }

#define COPIES(name)                                                                                                       \
    HIP_FUNCTION(name, (void* to, const void* from, std::size_t size)) { return copy(to, from, size, nullptr, Wait::Yes); } \
    HIP_FUNCTION(name##Async, (void* to, const void* from, std::size_t size, hipStream_t stream)) { return copy(to, from, size, stream, Wait::No); }
#define FILLS(name, Element)                                                                                                     \
    HIP_FUNCTION(name, (void* to, int value, std::size_t count)) { return fill<Element>(to, value, count, nullptr, Wait::Yes); } \
    HIP_FUNCTION(name##Async, (void* to, int value, std::size_t count, hipStream_t stream)) { return fill<Element>(to, value, count, stream, Wait::No); }

COPIES(hipMemcpyHtoD)
COPIES(hipMemcpyDtoH)
COPIES(hipMemcpyDtoD)
FILLS(hipMemset, unsigned char)
FILLS(hipMemsetD8, unsigned char)
FILLS(hipMemsetD16, std::uint16_t)
FILLS(hipMemsetD32, std::uint32_t)

HIP_FUNCTION(hipMemcpy, (void* to, const void* from, std::size_t size)) { return copy(to, from, size, nullptr, Wait::Yes); }
HIP_FUNCTION(hipMemcpyAsync, (void* to, const void* from, std::size_t size, int, hipStream_t stream)) { return copy(to, from, size, stream, Wait::No); }
HIP_FUNCTION(hipMemcpyWithStream, (void* to, const void* from, std::size_t size, int, hipStream_t stream)) { return copy(to, from, size, stream, Wait::Yes); }

HIP_FUNCTION(hipMemcpyPeer, (void* to, int to_device, const void* from, int from_device, std::size_t size)) {
    return is_device(to_device) && is_device(from_device) ? copy(to, from, size, nullptr, Wait::Yes) : error(hipErrorInvalidDevice);
}

HIP_FUNCTION(hipMemcpyPeerAsync, (void* to, int to_device, const void* from, int from_device, std::size_t size, hipStream_t stream)) {
    return is_device(to_device) && is_device(from_device) ? copy(to, from, size, stream, Wait::No) : error(hipErrorInvalidDevice);
}

HIP_FUNCTION(hipMemcpy2D, (void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t width, std::size_t rows)) {
    return copy_rows(to, from, {width, rows, to_pitch, from_pitch}, nullptr, Wait::Yes);
}

HIP_FUNCTION(hipMemcpy2DAsync,
             (void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t width, std::size_t rows, int, hipStream_t stream)) {
    return copy_rows(to, from, {width, rows, to_pitch, from_pitch}, stream, Wait::No);
}

HIP_FUNCTION(hipMemset2DAsync, (char* to, std::size_t pitch, int value, std::size_t width, std::size_t rows, hipStream_t stream)) {
    for (std::size_t row = 0; row < rows; ++row) {
        const hipError_t status = standin_hipMemsetAsync(to + row * pitch, value, width, stream);
        if (status != hipSuccess) return status;
    }
    return hipSuccess;
}

}  // namespace standin
