#include "driver/buffers.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "common/host.hpp"
#include "driver/memory.hpp"

namespace vgpu {
namespace {

// A shared buffer's file says in its name what another process needs to know.
#define SHARED_NAME "gfxforge-gpu-%u-%x"

int file_of_buffer(const Buffer& buffer) {
    const int file = buffer.backing != nullptr ? buffer.backing->file(format(SHARED_NAME, buffer.owner->gpu_id, buffer.flags)) : -1;
    memory().note_change();
    return file;
}

// Its owner is null if the file is none of ours.
Buffer described_by(int file) {
    char name[128] = {};
    u32 gpu_id = 0;
    u32 flags = 0;
    const bool ours = readlink(format("/proc/self/fd/%d", file).c_str(), name, sizeof name - 1) > 0 &&
                      std::sscanf(name, "/memfd:" SHARED_NAME, &gpu_id, &flags) == 2;
    return {ours ? card_with_id(gpu_id) : nullptr, flags, 0, nullptr};
}

u64 import_file(int file, u64 address) {
    host().has_other_writers = true;
    Buffer buffer = described_by(file);
    buffer.address = address;
    buffer.backing = buffer.owner != nullptr ? Backing::of_file(file) : nullptr;
    return buffer.backing != nullptr ? memory().add(buffer) : 0;
}

}  // namespace

int allocate(kfd::NewMemory& request) {
    const Card* card = card_with_id(request.gpu_id);
    if (card == nullptr || request.size == 0) return EINVAL;
    if ((request.flags & kfd::Mmio) != 0 && card->major < 9) return ENOMEM;
    // gfx8 maps a ring twice, but only the first half has pages.
    const u64 size = round_up((request.flags & kfd::DoubledRing) != 0 ? request.size / 2 : request.size, page_bytes);

    Buffer buffer{card, request.flags, request.address, nullptr};
    if ((request.flags & kfd::UserPointer) != 0) {
        buffer.backing = Backing::of_program(request.mmap_offset, size);
    } else if ((request.flags & kfd::Vram) != 0 || request.address == 0) {
        // As on a card without a large BAR, the host faults if it touches the address.
        buffer.backing = Backing::hidden(size);
        buffer.counted_bytes = size;
    } else if (map_pages(request.address, size, PROT_READ | PROT_WRITE, MAP_FIXED) != nullptr) {
        buffer.backing = Backing::of_program(request.address, size);
    }
    request.handle = buffer.backing != nullptr ? memory().add(buffer) : 0;
    request.mmap_offset = mmap_offset_of(request.handle);
    return request.handle != 0 ? 0 : ENOMEM;
}

int release(u64 handle) { return memory().remove(handle) ? 0 : EINVAL; }

int map_to_gpus(kfd::Mapping& request, bool mapped) {
    const Buffer buffer = memory().buffer(request.handle);
    if (buffer.backing == nullptr) return EINVAL;
    for (; request.done < request.count; ++request.done) {
        const Card* card = card_with_id((&at<u32>(request.gpu_ids))[request.done]);
        if (card == nullptr) return EINVAL;
        if (mapped)
            memory().map(*card, request.handle, buffer.address, 0, buffer.backing->size());
        else
            memory().unmap(*card, buffer.address);
    }
    return 0;
}

int export_dmabuf(kfd::DmabufExport& request) {
    host().has_other_writers = true;
    const int file = fcntl(file_of_buffer(memory().buffer(request.handle)), F_DUPFD_CLOEXEC, 3);
    request.file = u32(file);
    return file >= 0 ? 0 : EINVAL;
}

int describe_dmabuf(kfd::DmabufInfo& request) {
    const Buffer buffer = described_by(int(request.file));
    if (buffer.owner == nullptr) return EINVAL;
    request.size = bytes_in(int(request.file));
    request.metadata_size = 0;
    request.gpu_id = buffer.owner->gpu_id;
    request.flags = (buffer.flags & kfd::Vram) != 0 ? kfd::Vram : kfd::Gtt;
    return 0;
}

int import_dmabuf(kfd::DmabufImport& request) {
    request.handle = import_file(int(request.file), request.address);
    return request.handle != 0 ? 0 : EINVAL;
}

int export_handle(kfd::IpcExport& request) {
    host().has_other_writers = true;
    const int file = file_of_buffer(memory().buffer(request.handle));
    request.shared = {u32(getpid()), u32(file), request.flags, 0};
    return file >= 0 ? 0 : EINVAL;
}

int import_handle(kfd::IpcImport& request) {
    const int file = open(format("/proc/%u/fd/%u", request.shared.process, request.shared.file).c_str(), O_RDWR | O_CLOEXEC);
    if (file < 0) return EINVAL;
    request.handle = import_file(file, request.address);
    // For device memory too: without an offset, the runtime never learns which GPU owns it.
    request.mmap_offset = mmap_offset_of(request.handle);
    request.flags = request.shared.flags;
    close(file);
    return request.handle != 0 ? 0 : EINVAL;
}

u8* map_for_host(u64 address, u64 size, int protection, int flags, u64 offset) {
    const Buffer buffer = memory().buffer(offset / page_bytes);
    // Doorbells are no buffer. They are pages that nobody reads.
    if (buffer.backing == nullptr || protection == PROT_NONE) return map_pages(address, size, protection, flags & MAP_FIXED);
    if (address == address_of(buffer.backing->data())) return buffer.backing->data();
    const int file = file_of_buffer(buffer);
    return file >= 0 ? map_pages(address, size, protection, MAP_SHARED | (flags & MAP_FIXED), file) : nullptr;
}

}  // namespace vgpu
