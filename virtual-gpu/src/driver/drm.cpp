// What ROCr asks of libdrm: a card's name and family, and the mapping of shared buffers. A buffer's handle is our own.
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "driver/buffers.hpp"
#include "driver/devices.hpp"
#include "driver/memory.hpp"

namespace vgpu {
namespace {

struct DrmDevice {
    const Card* card;
    int file;
};

// The start of amdgpu_gpu_info.
struct GpuInfo {
    u32 asic_id, chip_revision, external_revision, family;
    u64 flags, engine_clock, memory_clock;
    u32 others[7];
    u32 counter_kilohertz;
};

// amdgpu_bo_metadata, and amdgpu_bo_info.
struct BufferNotes {
    u64 flags, tiling;
    u32 bytes;
    u32 words[64];
};

struct BufferInfo {
    u64 size, alignment;
    u32 heap;
    u64 flags;
    BufferNotes metadata;
};

struct Imported {
    struct DrmBuffer* buffer;
    u64 size;
};

struct DrmBuffer {
    const Card* card;
    u64 handle;
};

// An imported buffer always has its file.
std::shared_ptr<Backing> backing_of(void* buffer) { return memory().buffer(static_cast<DrmBuffer*>(buffer)->handle).backing; }

}  // namespace

EXPORT int drmOpenRender(int minor) { return open(format("/dev/dri/renderD%d", minor).c_str(), O_RDWR | O_CLOEXEC); }

EXPORT int amdgpu_device_initialize(int file, u32* major, u32* minor, void** device) {
    const Card* card = card_of_file(file);
    if (card == nullptr) return -EBADF;
    *major = 3;
    *minor = 61;
    *device = new DrmDevice{card, fcntl(file, F_DUPFD_CLOEXEC, 3)};
    return 0;
}

EXPORT int amdgpu_device_initialize2(int file, bool, u32* major, u32* minor, void** device) {
    return amdgpu_device_initialize(file, major, minor, device);
}

EXPORT int amdgpu_device_deinitialize(void* device) {
    close(static_cast<DrmDevice*>(device)->file);
    delete static_cast<DrmDevice*>(device);
    return 0;
}

EXPORT int amdgpu_device_get_fd(void* device) { return static_cast<DrmDevice*>(device)->file; }
EXPORT const char* amdgpu_get_marketing_name(void* device) { return static_cast<DrmDevice*>(device)->card->name.c_str(); }

EXPORT int amdgpu_query_gpu_info(void* device, void* answer) {
    const Card& card = *static_cast<DrmDevice*>(device)->card;
    GpuInfo& info = *static_cast<GpuInfo*>(answer) = {};
    info.family = card.family;
    info.flags = u64{card.integrated};
    info.counter_kilohertz = 100'000;
    return 0;
}

EXPORT int amdgpu_bo_import(void* device, int, u32 file, void* answer) {
    kfd::DmabufImport request{0, 0, 0, file};
    if (const int error = import_dmabuf(request)) return -error;
    auto* const buffer = new DrmBuffer{static_cast<DrmDevice*>(device)->card, request.handle};
    *static_cast<Imported*>(answer) = {buffer, memory().buffer(request.handle).backing->size()};
    return 0;
}

EXPORT int amdgpu_bo_free(void* buffer) {
    const int error = release(static_cast<DrmBuffer*>(buffer)->handle);
    delete static_cast<DrmBuffer*>(buffer);
    return -error;
}

EXPORT int amdgpu_bo_va_op(void* given, u64 offset, u64 size, u64 address, u64, u32 operation) {
    constexpr u32 map = 1;
    const DrmBuffer& buffer = *static_cast<DrmBuffer*>(given);
    const u64 whole = memory().buffer(buffer.handle).backing->size();
    if (offset > whole || size > whole - offset) return -EINVAL;
    if (operation == map)
        memory().map(*buffer.card, buffer.handle, address, offset, size);
    else
        memory().unmap(*buffer.card, address);
    return 0;
}

EXPORT int amdgpu_bo_cpu_map(void* buffer, void** address) {
    *address = backing_of(buffer)->data();
    return 0;
}

// ROCr 7 marks a buffer that it shares, and the importer checks the mark.
EXPORT int amdgpu_bo_set_metadata(void* buffer, const void* metadata) {
    const auto backing = backing_of(buffer);
    return pwrite(backing->file(""), metadata, sizeof(BufferNotes), off_t(backing->size())) == sizeof(BufferNotes) ? 0 : -EINVAL;
}

EXPORT int amdgpu_bo_query_info(void* buffer, void* answer) {
    const auto backing = backing_of(buffer);
    BufferInfo& info = *static_cast<BufferInfo*>(answer) = {backing->size(), page_bytes, 0, 0, {}};
    return pread(backing->file(""), &info.metadata, sizeof(BufferNotes), off_t(backing->size())) >= 0 ? 0 : -EINVAL;
}

EXPORT int amdgpu_bo_export(void* buffer, int, u32* number) {
    *number = u32(static_cast<DrmBuffer*>(buffer)->handle);
    return 0;
}

// Only for the offset at which mmap finds a buffer that was exported so.
EXPORT int drmCommandWriteRead(int file, unsigned long command, u64* argument, unsigned long) {
    constexpr unsigned long gem_mmap = 1;
    if (card_of_file(file) == nullptr || command != gem_mmap) return -EINVAL;
    *argument = mmap_offset_of(u32(*argument));
    return 0;
}

}  // namespace vgpu
