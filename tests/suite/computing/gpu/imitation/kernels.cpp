// Runs the source of the suite's own kernels on the CPU. The threads of a workgroup take turns, each on a stack of
// its own, and yield at every barrier and shuffle. So the kernels are tested, and not only the checks around them.
#include <math.h>

#include <cstdio>
#include <functional>
#include <map>
#include <mutex>
#include <utility>

#include "imitation.hpp"

// Saves the registers that calls preserve, and goes on with another stack. swapcontext would make a system call each time.
extern "C" void switch_stack(void** save, void* resume);
asm(R"(
    .text
switch_stack:
    push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx
    ret
)");

namespace {

struct Thread {
    alignas(16) void* stack[4098];
    void* top;
    bool finished;
    int shuffles;
    float offered[2];  // by turns, since a neighbour may be one shuffle ahead
};

Thread threads[standin::max_block_threads];
void* scheduler;
std::function<void()> kernel_call;
dim3 threadIdx, blockIdx, blockDim;
int warpSize, shuffle_lanes;

void __syncthreads() { switch_stack(&threads[threadIdx.x].top, scheduler); }

float __shfl_xor(float value, int distance) {
    const int turn = threads[threadIdx.x].shuffles++ % 2;
    threads[threadIdx.x].offered[turn] = value;
    __syncthreads();
    return distance < shuffle_lanes ? threads[threadIdx.x ^ distance].offered[turn] : value;
}

// Dies as the HIP runtime does when a kernel traps.
[[noreturn]] void trap() {
    std::fputs("Callback: Queue aborting with error : HSA_STATUS_ERROR_EXCEPTION: An HSAIL operation resulted in a hardware exception. code: 0x1016\n", stderr);
    std::abort();
}

void thread_main() {
    kernel_call();
    threads[threadIdx.x].finished = true;
    __syncthreads();
}

void run_workgroup() {
    for (unsigned i = 0; i < blockDim.x; ++i) {
        Thread& thread = threads[i];
        thread.finished = false, thread.shuffles = 0;
        // As switch_stack leaves a stack: six registers, then where to return to.
        thread.stack[4096] = reinterpret_cast<void*>(thread_main);
        thread.top = &thread.stack[4090];
    }
    for (bool running = true; std::exchange(running, false);)
        for (threadIdx.x = 0; threadIdx.x < blockDim.x; ++threadIdx.x)
            if (!threads[threadIdx.x].finished) running = true, switch_stack(&scheduler, threads[threadIdx.x].top);
}

}  // namespace

#undef __launch_bounds__
#undef __global__
#undef __device__
#undef __shared__
#define __global__ __attribute__((visibility("hidden")))
#define __device__
#define __shared__ static
#define __launch_bounds__(threads)
#define __builtin_trap trap

#include "kernels/bert.hpp"
#include "kernels/quantize.hpp"

namespace {

// rocWMMA's fragments cannot run here. A plain product in their place still tests the check that compiles them.
template <typename Sum>
void fragments(const _Float16* a, const _Float16* b, Sum* c, unsigned m, unsigned k) {
    const unsigned columns = 96;
    if (blockIdx.x || blockIdx.y || threadIdx.x) return;
    for (unsigned at = 0; at < m * columns; ++at) {
        c[at] = 0;
        for (unsigned i = 0; i < k; ++i) c[at] += static_cast<Sum>(a[at % m * k + i]) * b[at / m * k + i];
        if (planted("inexact")) c[at] += static_cast<Sum>(1e-4);
    }
}

template <typename... Parameters, std::size_t... index>
void call(void (*kernel)(Parameters...), void** arguments, std::index_sequence<index...>) {
    kernel(*static_cast<Parameters*>(arguments[index])...);
}

template <typename... Parameters>
std::function<void(void**)> served(void (*kernel)(Parameters...)) {
    return [=](void** arguments) { call(kernel, arguments, std::index_sequence_for<Parameters...>()); };
}

}  // namespace

#define SERVE(name) {#name, served(name)}

static hipError_t run_kernel(const standin::Launch& launch) {
    static const std::map<std::string, std::function<void(void**)>> kernels = {
        SERVE(quantize_blocks), SERVE(dequantize_blocks), SERVE(multiply_4bit), SERVE(gather_rows), SERVE(fused_attention),
        {"fragments_into_f32", served(fragments<float>)}, {"fragments_into_f16", served(fragments<_Float16>)},
    };
    const auto kernel = kernels.find(launch.kernel);
    if (kernel == kernels.end() || launch.block.y * launch.block.z * launch.grid.z != 1) {
        std::fprintf(stderr, "error: the imitation cannot run %s\n", launch.kernel.c_str());
        return hipErrorNotSupported;
    }
    if (planted("bad-index") && launch.kernel == "gather_rows" && launch.grid.x == 32 * 512) (*static_cast<std::int64_t**>(launch.arguments[3]))[7] = -1;

    static std::mutex one_at_a_time;
    const std::lock_guard<std::mutex> lock(one_at_a_time);
    kernel_call = [&] { kernel->second(launch.arguments); };
    blockDim = launch.block;
    warpSize = standin::gpus()[launch.device].wave_size;
    shuffle_lanes = planted("32-lanes") ? 32 : warpSize;
    for (blockIdx.y = 0; blockIdx.y < launch.grid.y; ++blockIdx.y)
        for (blockIdx.x = 0; blockIdx.x < launch.grid.x; ++blockIdx.x) run_workgroup();
    return hipSuccess;
}

__attribute__((constructor)) static void install() { standin::hooks() = {"imitation", run_kernel, nullptr, nullptr}; }
