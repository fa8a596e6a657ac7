// Launches: each is checked against the limits of its device and kernel, reported, and run if there is something to run it.
#include <cstdio>
#include <cstring>

#include "standin/emulator.hpp"
#include "standin/kernels.hpp"
#include "standin/queue.hpp"

namespace standin {
namespace {

thread_local std::vector<Configuration> pending;

std::string shape(const dim3& size) { return std::to_string(size.x) + 'x' + std::to_string(size.y) + 'x' + std::to_string(size.z); }

bool is_too_tall(const dim3& grid) { return grid.y > max_tall_blocks || grid.z > max_tall_blocks; }

std::string too_tall(const dim3& grid) { return shape(grid) + " blocks, over the limit of " + std::to_string(max_tall_blocks) + " on y and z"; }

// What is wrong with a launch, or nothing.
std::string objection(const Kernel& kernel, const Configuration& launch) {
    const dim3 &grid = launch.grid, &block = launch.block;
    const double threads = 1.0 * block.x * block.y * block.z;
    if (threads == 0 || !grid.x || !grid.y || !grid.z) return "an empty grid, " + shape(grid) + " blocks of " + shape(block);
    if (threads > kernel.max_threads) return "blocks of " + shape(block) + " threads, over its limit of " + std::to_string(kernel.max_threads);
    // A dispatch packet counts threads per axis in 32 bits.
    if (1.0 * grid.x * block.x > UINT32_MAX || 1.0 * grid.y * block.y > UINT32_MAX || 1.0 * grid.z * block.z > UINT32_MAX)
        return shape(grid) + " blocks of " + shape(block) + ", which is 2^32 threads or more on one axis";
    // The real runtime lets some such launches through, and the card then leaves blocks out.
    if (is_too_tall(grid) && gpus()[device_of(launch.stream)].major >= 12) return too_tall(grid);
    if (kernel.shared_bytes + launch.shared_bytes > max_shared_bytes)
        return std::to_string(kernel.shared_bytes + launch.shared_bytes) + " bytes of shared memory, over the limit of " + std::to_string(max_shared_bytes);
    return "";
}

void log_launch(const Kernel& kernel, const Configuration& launch) {
    static std::FILE* const log = std::fopen(setting("GFXFORGE_LAUNCH_LOG").c_str(), "ae");
    if (!log) return;
    std::fprintf(log, "%s %s %s %zu\n", kernel.name.c_str(), shape(launch.grid).c_str(), shape(launch.block).c_str(), launch.shared_bytes);
    std::fflush(log);
}

hipError_t launch(const Kernel& kernel, const Configuration& configuration, const Arguments& arguments) {
    for (const std::string& problem : {objection(kernel, configuration), objection(kernel, arguments)})
        if (!problem.empty()) return fault(hipErrorInvalidConfiguration, "kernel " + kernel.name + " was launched with " + problem);
    report_once("kernel", kernel.name);
    log_launch(kernel, configuration);
    if (hooks().launch) return error(hooks().launch({kernel.name, configuration.grid, configuration.block, arguments.each, device_of(configuration.stream)}));
    return emulating() ? emulate(kernel, configuration, arguments) : hipSuccess;
}

hipError_t launch_stub(const void* stub, const Configuration& configuration, void** arguments) {
    const Kernel* kernel = nullptr;
    const hipError_t status = find_compiled_kernel(stub, device_of(configuration.stream), kernel);
    return status == hipSuccess ? launch(*kernel, configuration, arguments) : status;
}

hipError_t launch_function(const Function* function, const Configuration& configuration, const Arguments& arguments) {
    if (!function) return fault(hipErrorInvalidHandle, "a null function was launched");
    const std::string& processor = gpus()[device_of(configuration.stream)].processor;
    if (function->processor != processor)
        return fault(hipErrorInvalidDevice, "kernel " + function->kernel->name + " was loaded for " + function->processor + " and launched on " + processor);
    return launch(*function->kernel, configuration, arguments);
}

// Either event may be null.
template <typename Launch>
hipError_t between(hipEvent_t start, hipEvent_t stop, hipStream_t stream, Launch launch) {
    if (start) (void)record_event(start, stream);
    const hipError_t status = launch();
    if (stop) (void)record_event(stop, stream);
    return status;
}

Configuration cooperative(Configuration configuration) {
    configuration.cooperative = true;
    return configuration;
}

unsigned blocks_for(unsigned threads, unsigned block) { return block ? threads / block + (threads % block != 0) : 0; }

int blocks_per_unit(const Kernel& kernel, int threads, std::size_t shared_bytes) {
    const std::size_t by_threads = 2048 / std::max(threads, 64), shared = kernel.shared_bytes + shared_bytes;
    return static_cast<int>(shared ? std::min(by_threads, max_shared_bytes / shared) : by_threads);
}

}  // namespace

HIP_FUNCTION(__hipPushCallConfiguration, (dim3 grid, dim3 block, std::size_t shared_bytes, hipStream_t stream)) {
    pending.push_back({grid, block, shared_bytes, stream});
    return hipSuccess;
}

HIP_FUNCTION(__hipPopCallConfiguration, (dim3 * grid, dim3* block, std::size_t* shared_bytes, hipStream_t* stream)) {
    if (pending.empty()) return fault(hipErrorMissingConfiguration, "a kernel was called without a launch configuration");
    *grid = pending.back().grid;
    *block = pending.back().block;
    *shared_bytes = pending.back().shared_bytes;
    *stream = pending.back().stream;
    pending.pop_back();
    return hipSuccess;
}

HIP_FUNCTION(hipLaunchKernel, (const void* stub, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes, hipStream_t stream)) {
    return launch_stub(stub, {grid, block, shared_bytes, stream}, arguments);
}

HIP_FUNCTION(hipExtLaunchKernel,
             (const void* stub, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes, hipStream_t stream, hipEvent_t start, hipEvent_t stop)) {
    return between(start, stop, stream, [&] { return launch_stub(stub, {grid, block, shared_bytes, stream}, arguments); });
}

HIP_FUNCTION(hipLaunchCooperativeKernel, (const void* stub, dim3 grid, dim3 block, void** arguments, unsigned shared_bytes, hipStream_t stream)) {
    return launch_stub(stub, cooperative({grid, block, shared_bytes, stream}), arguments);
}

HIP_FUNCTION(hipModuleLaunchKernel, (const Function* function, unsigned x, unsigned y, unsigned z, unsigned block_x, unsigned block_y,
                                     unsigned block_z, unsigned shared_bytes, hipStream_t stream, void** arguments, void** extra)) {
    if (function && runtime_limits_tall_grids && is_too_tall(dim3(x, y, z)))
        return fault(hipErrorInvalidValue, "kernel " + function->kernel->name + " was launched with " + too_tall(dim3(x, y, z)));
    return launch_function(function, {dim3(x, y, z), dim3(block_x, block_y, block_z), shared_bytes, stream}, {arguments, extra});
}

HIP_FUNCTION(hipModuleLaunchCooperativeKernel, (const Function* function, unsigned x, unsigned y, unsigned z, unsigned block_x, unsigned block_y,
                                                unsigned block_z, unsigned shared_bytes, hipStream_t stream, void** arguments)) {
    return launch_function(function, cooperative({dim3(x, y, z), dim3(block_x, block_y, block_z), shared_bytes, stream}), arguments);
}

// These count threads, not blocks, and the runtime shrinks a block that is larger than the whole.
#define LAUNCHES_THREADS(name)                                                                                                 \
    HIP_FUNCTION(name, (const Function* function, unsigned x, unsigned y, unsigned z, unsigned block_x, unsigned block_y,      \
                        unsigned block_z, std::size_t shared_bytes, hipStream_t stream, void** arguments, void** extra,        \
                        hipEvent_t start, hipEvent_t stop)) {                                                                  \
        const dim3 grid(blocks_for(x, block_x), blocks_for(y, block_y), blocks_for(z, block_z));                               \
        const dim3 block(std::min(x, block_x), std::min(y, block_y), std::min(z, block_z));                                    \
        const Configuration configuration = {grid, block, shared_bytes, stream, dim3(x, y, z)};                                \
        return between(start, stop, stream, [&] { return launch_function(function, configuration, {arguments, extra}); });     \
    }

LAUNCHES_THREADS(hipExtModuleLaunchKernel)
LAUNCHES_THREADS(hipHccModuleLaunchKernel)
// Before ROCm 6 those two had C++ linkage.
LAUNCHES_THREADS(_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j)
LAUNCHES_THREADS(_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_)

HIP_SUCCEEDS(hipFuncSetAttribute)
HIP_SUCCEEDS(hipFuncSetCacheConfig)

HIP_FUNCTION(hipFuncGetAttributes, (hipFuncAttributes * attributes, const void* stub)) {
    const Kernel* kernel = nullptr;
    const hipError_t status = find_compiled_kernel(stub, current_device(), kernel);
    std::memset(attributes, 0, sizeof *attributes);
    if (status != hipSuccess) return status;
    attributes->maxThreadsPerBlock = kernel->max_threads;
    attributes->sharedSizeBytes = kernel->shared_bytes;
    attributes->maxDynamicSharedSizeBytes = static_cast<int>(max_shared_bytes - kernel->shared_bytes);
    return hipSuccess;
}

HIP_FUNCTION(hipOccupancyMaxActiveBlocksPerMultiprocessor, (int* blocks, const void* stub, int threads, std::size_t shared_bytes)) {
    const Kernel* kernel = nullptr;
    const hipError_t status = find_compiled_kernel(stub, current_device(), kernel);
    *blocks = status == hipSuccess ? blocks_per_unit(*kernel, threads, shared_bytes) : 0;
    return status;
}

HIP_FUNCTION(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, (int* blocks, const void* stub, int threads, std::size_t shared_bytes)) {
    return standin_hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, stub, threads, shared_bytes);
}

HIP_FUNCTION(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, (int* blocks, const Function* function, int threads, std::size_t shared_bytes)) {
    if (!function) return error(hipErrorInvalidHandle);
    *blocks = blocks_per_unit(*function->kernel, threads, shared_bytes);
    return hipSuccess;
}

}  // namespace standin
