// The devices and the memory that a check has to work with.
#include <cstdio>

#include "harness/check.hpp"

namespace gfx {
namespace {

// Early runtimes have no gcnArchName, only a number.
template <typename Properties>
auto target_of(const Properties& properties, int) -> decltype(std::string(properties.gcnArchName)) {
    return properties.gcnArchName;
}

template <typename Properties>
std::string target_of(const Properties& properties, long) {
    return format("gfx%d", properties.gcnArch);
}

// The first line of the file that fits the pattern, or `otherwise`.
std::size_t number_in(const char* path, const char* pattern, std::size_t otherwise) {
    std::FILE* file = std::fopen(path, "r");
    if (!file) return otherwise;
    char line[256];
    while (std::fgets(line, sizeof line, file) && std::sscanf(line, pattern, &otherwise) != 1) {}
    std::fclose(file);
    return otherwise;
}

double gib(std::size_t bytes) { return static_cast<double>(bytes) / (1 << 30); }

}  // namespace

int device_count() {
    int count = 0;
    GFX_HIP(hipGetDeviceCount(&count));
    return count;
}

Device describe_device(int index) {
    hipDeviceProp_t properties;
    GFX_HIP(hipGetDeviceProperties(&properties, index));
    const std::string target = target_of(properties, 0);
    return {index, properties.name, target.substr(0, target.find(':')), target,
            properties.warpSize, properties.multiProcessorCount, properties.totalGlobalMem};
}

std::size_t free_device_memory() {
    std::size_t free = 0, total = 0;
    GFX_HIP(hipMemGetInfo(&free, &total));
    return free;
}

std::size_t free_host_memory() {
    std::size_t free = number_in("/proc/meminfo", "MemAvailable: %zu", SIZE_MAX / 1024) * 1024;
    for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
        const std::size_t limit = number_in(path, "%zu", SIZE_MAX);
        if (limit < free) free = limit;
    }
    return free;
}

void require_memory(std::size_t device_bytes, std::size_t host_bytes) {
    std::size_t free = 0, total = 0;
    GFX_HIP(hipMemGetInfo(&free, &total));
    if (device_bytes > free)
        out_of_memory(format("needs %.2f GiB of GPU memory; %.2f of %.2f GiB are free", gib(device_bytes), gib(free), gib(total)));
    if (host_bytes > free_host_memory())
        out_of_memory(format("needs %.2f GiB of host memory; %.2f GiB are free", gib(host_bytes), gib(free_host_memory())));
}

void synchronize() { GFX_HIP(hipDeviceSynchronize()); }

}  // namespace gfx
