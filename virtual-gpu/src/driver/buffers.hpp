// The requests that make, map and share buffers. Each returns 0 or an errno.
#pragma once

#include "common/cards.hpp"
#include "driver/kfd.hpp"

namespace vgpu {

int allocate(kfd::NewMemory& request);
int release(u64 handle);
int map_to_gpus(kfd::Mapping& request, bool mapped);

int export_dmabuf(kfd::DmabufExport& request);
int describe_dmabuf(kfd::DmabufInfo& request);
int import_dmabuf(kfd::DmabufImport& request);
int export_handle(kfd::IpcExport& request);
int import_handle(kfd::IpcImport& request);

// What mmap takes for a buffer's offset.
constexpr u64 mmap_offset_of(u64 handle) { return handle * page_bytes; }
// Serves mmap on one of our devices. Null on failure.
u8* map_for_host(u64 address, u64 size, int protection, int flags, u64 offset);

// The SVM interface, by which a GPU reaches the program's own pages.
int serve_svm(kfd::SvmRange& request);

}  // namespace vgpu
