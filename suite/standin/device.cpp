// The devices that the stand-in poses as.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "standin/memory.hpp"

namespace standin {
namespace {

thread_local int current = 0;

Gpu make_gpu(int index, const std::string& target) {
    Gpu gpu = {};
    gpu.physical_index = index;
    gpu.target = target;
    gpu.processor = target.substr(0, target.find(':'));
    const std::size_t length = gpu.processor.size();
    if (length < 6 || target.compare(0, 3, "gfx") != 0) {
        std::fprintf(stderr, "gfxforge stand-in: GFXFORGE_GPU_TARGET is \"%s\"; set it to a target such as gfx803\n", target.c_str());
        std::_Exit(2);
    }
    gpu.major = std::atoi(gpu.processor.substr(3, length - 5).c_str());
    const long rest = std::strtol(gpu.processor.substr(length - 2).c_str(), nullptr, 16);
    gpu.minor = rest / 16;
    gpu.stepping = rest % 16;
    gpu.wave_size = gpu.major >= 10 ? 32 : 64;
    gpu.compute_units = std::atoi(setting("GFXFORGE_GPU_CUS", "64").c_str());
    gpu.memory_bytes = std::strtoull(setting("GFXFORGE_GPU_MEMORY", "17179869184").c_str(), nullptr, 10);
    return gpu;
}

std::vector<Gpu> visible(const std::vector<Gpu>& all, const char* variable) {
    if (setting(variable).empty()) return all;
    std::vector<Gpu> chosen;
    for (const std::string& word : split(setting(variable), ',')) {
        const std::size_t index = std::strtoul(word.c_str(), nullptr, 10);
        if (word.find_first_not_of("0123456789") != std::string::npos || index >= all.size()) break;
        chosen.push_back(all[index]);
    }
    return chosen;
}

std::vector<Gpu> make_gpus() {
    const std::vector<std::string> targets = split(setting("GFXFORGE_GPU_TARGET"), ',');
    const std::size_t count = std::strtoul(setting("GFXFORGE_GPU_COUNT", "1").c_str(), nullptr, 10);
    std::vector<Gpu> all;
    for (std::size_t i = 0; i < count || i < targets.size(); ++i) all.push_back(make_gpu(i, targets[i % targets.size()]));
    return visible(visible(all, "ROCR_VISIBLE_DEVICES"), "HIP_VISIBLE_DEVICES");
}

// Fields that only some releases have.
#define SETTER_OF(field)                                                                                          \
    template <typename Properties>                                                                                \
    auto set_##field(Properties& properties, int value, int) -> decltype(void(properties.field)) {                \
        properties.field = value;                                                                                 \
    }                                                                                                             \
    template <typename Properties>                                                                                \
    void set_##field(Properties&, int, long) {}
SETTER_OF(gcnArch)
SETTER_OF(managedMemory)
SETTER_OF(sharedMemPerBlockOptin)
SETTER_OF(sharedMemPerMultiprocessor)
SETTER_OF(unifiedAddressing)
SETTER_OF(memoryPoolsSupported)

template <typename Properties>
auto set_target(Properties& properties, const std::string& target, int) -> decltype(void(properties.gcnArchName)) {
    std::snprintf(properties.gcnArchName, sizeof properties.gcnArchName, "%s", target.c_str());
}

template <typename Properties>
void set_target(Properties&, const std::string&, long) {}

hipDeviceProp_t properties_of(const Gpu& gpu) {
    hipDeviceProp_t properties;
    std::memset(&properties, 0, sizeof properties);
    std::snprintf(properties.name, sizeof properties.name, "gfxforge stand-in (%s)", gpu.processor.c_str());
    set_target(properties, gpu.target, 0);
    set_gcnArch(properties, gpu.major * 100 + gpu.minor * 10 + gpu.stepping, 0);
    properties.major = gpu.major;
    properties.minor = gpu.minor;
    properties.warpSize = gpu.wave_size;
    properties.multiProcessorCount = gpu.compute_units;
    properties.totalGlobalMem = gpu.memory_bytes;
    properties.totalConstMem = INT32_MAX;
    properties.memPitch = INT32_MAX;
    properties.sharedMemPerBlock = properties.maxSharedMemoryPerMultiProcessor = max_shared_bytes;
    set_sharedMemPerBlockOptin(properties, max_shared_bytes, 0);
    set_sharedMemPerMultiprocessor(properties, max_shared_bytes, 0);
    properties.regsPerBlock = 65536;
    properties.maxThreadsPerBlock = max_block_threads;
    properties.maxThreadsPerMultiProcessor = 2048;
    for (int axis = 0; axis < 3; ++axis) {
        properties.maxThreadsDim[axis] = max_block_threads;
        properties.maxGridSize[axis] = axis && (runtime_limits_tall_grids || gpu.major >= 12) ? max_tall_blocks : INT32_MAX;
    }
    properties.clockRate = properties.memoryClockRate = properties.clockInstructionRate = 1000000;
    properties.memoryBusWidth = 256;
    properties.l2CacheSize = 4 << 20;
    properties.pciBusID = 1 + gpu.physical_index;
    properties.concurrentKernels = properties.canMapHostMemory = 1;
    properties.cooperativeLaunch = gpu.major >= 9;
    set_managedMemory(properties, 1, 0);
    set_unifiedAddressing(properties, 1, 0);
    set_memoryPoolsSupported(properties, 1, 0);
    return properties;
}

bool find_attribute(const hipDeviceProp_t& properties, hipDeviceAttribute_t attribute, int& value) {
    const std::pair<hipDeviceAttribute_t, long> known[] = {
        {hipDeviceAttributeMaxThreadsPerBlock, properties.maxThreadsPerBlock},
        {hipDeviceAttributeMaxBlockDimX, properties.maxThreadsDim[0]},
        {hipDeviceAttributeMaxBlockDimY, properties.maxThreadsDim[1]},
        {hipDeviceAttributeMaxBlockDimZ, properties.maxThreadsDim[2]},
        {hipDeviceAttributeMaxGridDimX, properties.maxGridSize[0]},
        {hipDeviceAttributeMaxGridDimY, properties.maxGridSize[1]},
        {hipDeviceAttributeMaxGridDimZ, properties.maxGridSize[2]},
        {hipDeviceAttributeMaxSharedMemoryPerBlock, max_shared_bytes},
        {hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, max_shared_bytes},
        {hipDeviceAttributeWarpSize, properties.warpSize},
        {hipDeviceAttributeMaxRegistersPerBlock, properties.regsPerBlock},
        {hipDeviceAttributeClockRate, properties.clockRate},
        {hipDeviceAttributeMemoryClockRate, properties.memoryClockRate},
        {hipDeviceAttributeMemoryBusWidth, properties.memoryBusWidth},
        {hipDeviceAttributeMultiprocessorCount, properties.multiProcessorCount},
        {hipDeviceAttributeL2CacheSize, properties.l2CacheSize},
        {hipDeviceAttributeMaxThreadsPerMultiProcessor, properties.maxThreadsPerMultiProcessor},
        {hipDeviceAttributeComputeCapabilityMajor, properties.major},
        {hipDeviceAttributeComputeCapabilityMinor, properties.minor},
        {hipDeviceAttributeConcurrentKernels, 1},
        {hipDeviceAttributePciBusId, properties.pciBusID},
        {hipDeviceAttributePciDeviceId, 0},
        {hipDeviceAttributeIntegrated, 0},
        {hipDeviceAttributeComputeMode, 0},
        {hipDeviceAttributeCanMapHostMemory, 1},
        {hipDeviceAttributeCooperativeLaunch, properties.cooperativeLaunch},
#if HIP_VERSION_MAJOR >= 5
        {hipDeviceAttributeManagedMemory, 1},
        {hipDeviceAttributeConcurrentManagedAccess, 1},
        {hipDeviceAttributePageableMemoryAccess, 0},
        {hipDeviceAttributeAsicRevision, 0},
#endif
#if HIP_VERSION >= 50300000
        {hipDeviceAttributePhysicalMultiProcessorCount, properties.multiProcessorCount},
        {hipDeviceAttributeMemoryPoolsSupported, 1},
        {hipDeviceAttributeVirtualMemoryManagementSupported, 0},
        {hipDeviceAttributeWallClockRate, 100000},
#endif
    };
    for (const auto& entry : known)
        if (entry.first == attribute) {
            value = static_cast<int>(entry.second);
            return true;
        }
    return false;
}

// Stores an answer about a device, if there is such a device.
template <typename Answer, typename Ask>
hipError_t answer(Answer* to, int device, Ask ask) {
    if (!is_device(device)) return error(hipErrorInvalidDevice);
    if (!to) return error(hipErrorInvalidValue);
    *to = ask(gpus()[device]);
    return hipSuccess;
}

hipError_t set_peer_access(int peer, bool allowed) {
    if (!is_device(peer) || peer == current) return error(hipErrorInvalidDevice);
    allow_peer(current, peer, allowed);
    return hipSuccess;
}

}  // namespace

std::string setting(const char* variable, const std::string& otherwise) {
    const char* value = std::getenv(variable);
    return value && *value ? value : otherwise;
}

std::vector<std::string> split(const std::string& text, char separator) {
    std::vector<std::string> words(1);
    for (char character : text)
        if (character == separator) words.emplace_back();
        else words.back() += character;
    return words;
}

const std::vector<Gpu>& gpus() {
    static const std::vector<Gpu>* all = new std::vector<Gpu>(make_gpus());
    return *all;
}

bool is_device(int index) { return index >= 0 && static_cast<std::size_t>(index) < gpus().size(); }
int current_device() { return current; }

HIP_SUCCEEDS(hipInit)
HIP_SUCCEEDS(hipSetDeviceFlags)
HIP_SUCCEEDS(hipDeviceReset)
HIP_SUCCEEDS(hipDeviceSetLimit)
HIP_SUCCEEDS(hipDeviceSetCacheConfig)

HIP_FUNCTION(hipRuntimeGetVersion, (int* version)) {
    *version = HIP_VERSION;
    return hipSuccess;
}

HIP_FUNCTION(hipDriverGetVersion, (int* version)) { return standin_hipRuntimeGetVersion(version); }

HIP_FUNCTION(hipGetDeviceCount, (int* count)) {
    *count = static_cast<int>(gpus().size());
    return error(*count ? hipSuccess : hipErrorNoDevice);
}

HIP_FUNCTION(hipSetDevice, (int device)) {
    return answer(&current, device, [&](const Gpu&) { return device; });
}

HIP_FUNCTION(hipDeviceGet, (int* handle, int device)) {
    return answer(handle, device, [&](const Gpu&) { return device; });
}

HIP_FUNCTION(hipGetDevice, (int* device)) { return standin_hipDeviceGet(device, current); }

HIP_FUNCTION(hipDeviceTotalMem, (std::size_t * bytes, int device)) {
    return answer(bytes, device, [](const Gpu& gpu) { return gpu.memory_bytes; });
}

HIP_FUNCTION(hipDeviceGetAttribute, (int* value, hipDeviceAttribute_t attribute, int device)) {
    if (!is_device(device)) return error(hipErrorInvalidDevice);
    if (find_attribute(properties_of(gpus()[device]), attribute, *value)) return hipSuccess;
    return lack("the stand-in runtime lacks hipDeviceGetAttribute for attribute " + std::to_string(attribute));
}

HIP_FUNCTION(hipDeviceGetName, (char* name, int size, int device)) {
    if (!is_device(device)) return error(hipErrorInvalidDevice);
    std::snprintf(name, size, "%s", properties_of(gpus()[device]).name);
    return hipSuccess;
}

HIP_FUNCTION(hipDeviceGetPCIBusId, (char* address, int size, int device)) {
    if (!is_device(device)) return error(hipErrorInvalidDevice);
    std::snprintf(address, size, "0000:%02x:00.0", properties_of(gpus()[device]).pciBusID);
    return hipSuccess;
}

HIP_FUNCTION(hipDeviceCanAccessPeer, (int* can, int device, int peer)) {
    return answer(can, is_device(peer) ? device : -1, [&](const Gpu&) { return device != peer; });
}

HIP_FUNCTION(hipDeviceEnablePeerAccess, (int peer, unsigned)) { return set_peer_access(peer, true); }
HIP_FUNCTION(hipDeviceDisablePeerAccess, (int peer)) { return set_peer_access(peer, false); }

}  // namespace standin

// Defined by the header's own name for it, which from ROCm 6 on carries the version of the structure.
hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
    return standin::answer(properties, device, standin::properties_of);
}
