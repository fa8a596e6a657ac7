// The stand-in HIP runtime. Preloaded, it poses as one or more GPUs, keeps their memory on the host, checks
// every module, kernel and launch against the device. It runs no kernel unless it is given the emulator. It is set up
// by the environment:
//
//   GFXFORGE_GPU_TARGET   gfx90a:sramecc+:xnack-, reported as written. A comma-separated list gives one device each.
//   GFXFORGE_GPU_COUNT    how many devices, if more than the list holds; the list repeats
//   GFXFORGE_GPU_CUS      multiProcessorCount
//   GFXFORGE_GPU_MEMORY   bytes per device
//   GFXFORGE_GPU_GENERIC  the generic target whose code also fits, such as gfx10-3-generic
//   GFXFORGE_MACHINES     "42=gfx803,47=gfx906": the processors behind ELF machine numbers. Without it, only
//                         bundles are checked for their processor.
//   GFXFORGE_LAUNCH_LOG   a file that gets a line for each launch: kernel, grid, block, dynamic shared bytes
//   GFXFORGE_EMULATOR     the path of libgfxemu.so, which then runs each launch. With these after its name:
//     _THREADS=N  how many threads run a kernel (all cores)     _SEED=N   the order of waves (1)
//     _CHECKER=0  look for no hazards                           _ASYNC=0  run work when it is submitted
//     _SCATTER=1  start each launch on a compute unit that the seed picks
//
// HIP_VISIBLE_DEVICES and ROCR_VISIBLE_DEVICES apply, as lists of indices.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstdint>
#include <string>
#include <vector>

namespace standin {

struct Gpu {
    int physical_index;
    std::string target;
    std::string processor;
    int major, minor, stepping;
    int wave_size;
    int compute_units;
    std::size_t memory_bytes;
};

constexpr unsigned max_block_threads = 1024;
constexpr std::size_t max_shared_bytes = 64 * 1024;
// On y and z. RDNA 4 numbers those blocks in 16 bits, and newer runtimes report that limit for every card.
constexpr unsigned max_tall_blocks = 65536;
constexpr bool runtime_limits_tall_grids = HIP_VERSION >= 60400000;

// The visible devices.
const std::vector<Gpu>& gpus();
bool is_device(int index);
int current_device();
int device_of(hipStream_t stream);

enum class Place { Device, Managed, Pinned, Registered };

struct Allocation {
    char* base;
    std::size_t size;
    int device;
    Place place;
    std::uint64_t card_address;  // of device memory, as card_addresses.hpp has it; else 0
};

// The allocation that holds this address; its base is null for ordinary host memory.
Allocation allocation_at(const void* address);

struct Launch {
    std::string kernel;  // mangled
    dim3 grid;           // in blocks
    dim3 block;
    void** arguments;    // null if the caller packed them itself
    int device;
};

// A second preloaded library can set these in a constructor, to make a stand-in that computes.
struct Hooks {
    const char* kind = "rehearsal";
    // Called, in place of the emulator, for each launch that passed the checks.
    hipError_t (*launch)(const Launch&) = nullptr;
    // Called in place of memmove for each copy.
    void (*copy)(void* to, const void* from, std::size_t size) = nullptr;
    // Called whenever the program waits for a device.
    hipError_t (*wait)(int device) = nullptr;
};

Hooks& hooks();

}  // namespace standin
