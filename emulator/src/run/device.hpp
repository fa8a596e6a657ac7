// What the handles of the C interface stand for.
#pragma once

#include "check/global_races.hpp"
#include "decode/program.hpp"
#include "gfxemu.h"
#include "load/descriptor.hpp"
#include "memory/address_space.hpp"
#include "memory/caches.hpp"
#include "run/thread_pool.hpp"
#include "run/workgroup.hpp"

namespace gfxemu {

// The memory through which a launch reaches its kernel.
struct DispatchMemory {
    static constexpr size_t most_arguments = 64 << 10;

    // An hsa_kernel_dispatch_packet_t.
    struct alignas(64) Packet {
        u16 header;
        u16 dimensions;
        u16 block[3];
        u16 reserved;
        u32 grid[3];
        u32 scratch_bytes;
        u32 lds_bytes;
        u64 kernel;
        u64 arguments;
        u64 unused[2];
    };

    Packet packet{};
    alignas(64) std::array<u32, 64> queue{};  // an amd_queue_t
    alignas(64) std::array<u8, most_arguments> arguments{};
    std::array<u8, most_arguments> argument_tags{};
    size_t arguments_size = 0;
};

struct Device {
    explicit Device(const gfxemu_options& chosen);

    void set_arguments(const void* arguments, size_t size);
    StampRange reserve_stamps(u64 workgroup_count);

    gfxemu_options options;
    Decoder decoder;
    std::mutex mutex;  // held for each call of the interface
    AddressSpace memory;
    Caches caches;
    DispatchMemory dispatch;
    gfxemu_counters counters{};
    u32 next_stamp = 1;
    std::vector<std::unique_ptr<Workgroup>> workgroups;  // one for each thread, kept for their memory
    ThreadPool pool;
};

struct Module;

struct Kernel {
    Module& module;
    std::string name;
    Descriptor descriptor;
};

struct Module {
    Module(Device& owner, std::string_view file);
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;

    Kernel& kernel(const std::string& name);
    Program& program(unsigned lanes) { return lanes == 32 ? wave32 : wave64; }

    Device& device;
    CodeObject object;
    Program wave32;
    Program wave64;
    std::unordered_map<std::string, Kernel> kernels;
};

}  // namespace gfxemu
