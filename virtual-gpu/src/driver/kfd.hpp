// The part of /dev/kfd's interface that ROCr uses, so that no kernel header of any age is needed. The names are Linux's.
#pragma once

#include "common/process.hpp"

namespace vgpu::kfd {

constexpr char ioctl_type = 'K';

enum Request : u32 {
    GetVersion = 0x01,
    CreateQueue = 0x02,
    DestroyQueue = 0x03,
    SetMemoryPolicy = 0x04,
    GetClockCounters = 0x05,
    UpdateQueue = 0x07,
    CreateEvent = 0x08,
    DestroyEvent = 0x09,
    SetEvent = 0x0a,
    ResetEvent = 0x0b,
    WaitEvents = 0x0c,
    SetScratchBackingVa = 0x11,
    GetTileConfig = 0x12,
    SetTrapHandler = 0x13,
    GetProcessApertures = 0x14,
    AcquireVm = 0x15,
    AllocMemory = 0x16,
    FreeMemory = 0x17,
    MapMemory = 0x18,
    UnmapMemory = 0x19,
    SetCuMask = 0x1a,
    GetDmabufInfo = 0x1c,
    ImportDmabuf = 0x1d,
    AllocQueueGws = 0x1e,
    Svm = 0x20,
    SetXnackMode = 0x21,
    AvailableMemory = 0x23,
    ExportDmabuf = 0x24,
    // Only AMD's own build of the driver has these two.
    IpcImportHandle = 0x80,
    IpcExportHandle = 0x81,
};

struct Version {
    u32 major, minor;
};

struct ClockCounters {
    u64 gpu, cpu, system, system_frequency;
};

struct Apertures {
    u64 lds_base, lds_limit, scratch_base, scratch_limit, gpuvm_base, gpuvm_limit;
    u32 gpu_id, pad;
};

struct ApertureList {
    u64 apertures;
    u32 count;
};

struct TileConfig {
    u64 tiles, macro_tiles;
    u32 tile_count, macro_tile_count, gpu_id, address_config, banks, ranks;
};

enum QueueType : u32 { Pm4Queue = 0, AqlQueue = 2 };  // All others are SDMA's.

struct NewQueue {
    u64 ring, write_pointer, read_pointer, doorbell_offset;
    u32 ring_size, gpu_id, type, percentage, priority, id;
};

enum EventType : u32 { SignalEvent = 0, DebugEvent = 5, MemoryEvent = 8 };

struct NewEvent {
    u64 page_offset;
    u32 trigger_data, type, auto_reset, node_id, id, slot;
};

struct MemoryFault {
    u32 not_present, read_only, no_execute, imprecise;
    u64 address;
    u32 gpu_id, error_type;
};

struct AwaitedEvent {
    union {
        MemoryFault fault;
        u64 last_age;
    };
    u64 extension;
    u32 id, pad;
};

struct Wait {
    u64 events;
    u32 count, for_all, milliseconds, timed_out;
};

enum MemoryFlag : u32 { Vram = 1, Gtt = 2, UserPointer = 4, Mmio = 16, Coherent = 1 << 26, DoubledRing = 1 << 27 };

struct NewMemory {
    u64 address, size, handle, mmap_offset;
    u32 gpu_id, flags;
};

struct Mapping {
    u64 handle, gpu_ids;
    u32 count, done;
};

struct Available {
    u64 bytes;
    u32 gpu_id;
};

struct DmabufInfo {
    u64 size, metadata;
    u32 metadata_size, gpu_id, flags, file;
};

struct DmabufImport {
    u64 address, handle;
    u32 gpu_id, file;
};

struct DmabufExport {
    u64 handle;
    u32 flags, file;
};

// The driver is free to fill these 16 bytes.
struct ShareHandle {
    u32 process, file, flags, unused;
};

struct IpcExport {
    u64 handle;
    ShareHandle shared;
    u32 gpu_id, flags;
};

struct IpcImport {
    u64 handle, address, mmap_offset;
    ShareHandle shared;
    u32 gpu_id, flags;
};

struct SvmAttribute {
    enum Type : u32 { PreferredLocation, PrefetchLocation, Access, AccessInPlace, NoAccess, SetFlags, ClearFlags, Granularity };
    u32 type, value;
};

// Its attributes follow it.
struct SvmRange {
    u64 start, size;
    u32 gets, count;
};

}  // namespace vgpu::kfd
