// Uses one part of the HIP runtime, named by the first argument, and prints what came of it.
#include <hip/hip_ext.h>
#include <hip/hip_runtime.h>
#include <unistd.h>

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <map>
#include <string>

#define HIP(call) \
    if (const hipError_t status = call) std::printf("%s: %s\n", #call, hipGetErrorName(status)), std::exit(1)

struct Mixed {
    char small;
    double wide;
    short middle;
};

__device__ int counter = 40;
__managed__ int shared_total = 5;

extern "C" __global__ void describe(char tag, Mixed mixed, int* out) {
    extern __shared__ int lds[];
    lds[threadIdx.x] = threadIdx.x;
    __syncthreads();
    if (threadIdx.x || threadIdx.y || blockIdx.x != gridDim.x - 1 || blockIdx.z) return;
    const int facts[] = {tag, mixed.small, int(mixed.wide), mixed.middle, int(gridDim.x), int(gridDim.z), int(blockDim.x), lds[blockDim.x - 1]};
    for (int i = 0; i < 8; ++i) out[i] = facts[i];
}

extern "C" __global__ void count_items(int* out) { atomicAdd(out, 1), atomicAdd(&counter, 1); }
extern "C" __global__ void add(int* out, int amount) { *out += amount; }
extern "C" __global__ void copy_one(int* out, const int* in) { *out = *in; }
extern "C" __global__ void add_variables() { shared_total += counter++; }
extern "C" __global__ void greet(const char* name) { printf("%s %d of %*u: %.2f %llx%%\n", name, int(blockIdx.x), 3, gridDim.x, 1.5, 1ull << 40); }
extern "C" __global__ void insist(int value) { assert(value > 0); }
extern "C" __global__ void spin(volatile int* flag) {
    while (!*flag) {}
}

extern "C" __global__ void reverse_unsynchronized(int* out) {
    __shared__ int lds[256];
    lds[threadIdx.x] = threadIdx.x;
    __builtin_amdgcn_wave_barrier();
    out[threadIdx.x] = lds[255 - threadIdx.x];
}

namespace {

char** words;

int* pinned(int count = 1) {
    int* memory;
    HIP(hipHostMalloc(&memory, count * sizeof(int), 0));
    for (int i = 0; i < count; ++i) memory[i] = 0;
    return memory;
}

int* on_device(int count = 1) {
    int* memory;
    HIP(hipMalloc(&memory, count * sizeof(int)));
    HIP(hipMemset(memory, 0, count * sizeof(int)));
    HIP(hipDeviceSynchronize());
    return memory;
}

hipStream_t stream(unsigned flags = hipStreamNonBlocking) {
    hipStream_t made;
    HIP(hipStreamCreateWithFlags(&made, flags));
    return made;
}

void order(hipStream_t first, hipStream_t then) {
    hipEvent_t event;
    HIP(hipEventCreate(&event));
    HIP(hipEventRecord(event, first));
    HIP(hipStreamWaitEvent(then, event, 0));
}

void show(const int* values, int count = 1) {
    HIP(hipDeviceSynchronize());
    std::printf("result:");
    for (int i = 0; i < count; ++i) std::printf(" %d", values[i]);
    std::puts("");
}

void arguments() {
    int* out = pinned(8);
    describe<<<dim3(3, 1, 2), 96, 96 * sizeof(int)>>>(7, {-3, 1e6, 300}, out);
    show(out, 8);
}

void partial_workgroup() {
    hipModule_t module;
    hipFunction_t function;
    HIP(hipModuleLoad(&module, words[2]));
    HIP(hipModuleGetFunction(&function, module, "count_items"));
    int* out = pinned(2);
    std::size_t size = sizeof out;
    void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &out, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
    HIP(hipExtModuleLaunchKernel(function, 150, 3, 1, 64, 2, 1, 0, nullptr, nullptr, extra));
    void* variable;
    HIP(hipModuleGetGlobal(&variable, &size, module, "counter"));
    HIP(hipMemcpyDtoH(out + 1, variable, size));
    show(out, 2);
}

void variables() {
    int values[] = {0, 100, 0, 0};
    HIP(hipMemcpyFromSymbol(&values[0], counter, sizeof(int)));
    HIP(hipMemcpyToSymbol(counter, &values[1], sizeof(int)));
    add_variables<<<1, 1>>>();
    HIP(hipMemcpyFromSymbol(&values[2], counter, sizeof(int)));
    values[3] = shared_total;
    show(values, 4);
}

hipGraph_t capture_adding(int amount, int* total, int* out) {
    const hipStream_t main = stream(), side = stream();
    hipGraph_t graph;
    HIP(hipStreamBeginCapture(main, hipStreamCaptureModeGlobal));
    order(main, side);
    add<<<1, 1, 0, side>>>(total, amount);
    order(side, main);
    HIP(hipMemcpyAsync(out, total, sizeof *out, hipMemcpyDeviceToHost, main));
    HIP(hipStreamEndCapture(main, &graph));
    return graph;
}

void graph() {
    int *total = on_device(), *out = pinned(2);
    const hipGraph_t ones = capture_adding(1, total, out);
    hipGraphExec_t executable;
    HIP(hipGraphInstantiate(&executable, ones, nullptr, nullptr, 0));
    for (int i = 0; i < 3; ++i) HIP(hipGraphLaunch(executable, nullptr));
    hipGraphNode_t failed;
    hipGraphExecUpdateResult result;
    HIP(hipGraphExecUpdate(executable, capture_adding(100, total, out), &failed, &result));
    HIP(hipGraphLaunch(executable, nullptr));
    std::size_t nodes = 0;
    HIP(hipGraphGetNodes(ones, nullptr, &nodes));
    out[1] = nodes;
    show(out, 2);
}

void print() {
    char* name = reinterpret_cast<char*>(pinned(32));
    std::snprintf(name, 128, "a name that is too long for one packet of seven words to hold");
    greet<<<2, 1>>>(name);
    HIP(hipDeviceSynchronize());
}

void early_read() {
    int* out = pinned(2);
    add<<<1, 1>>>(out, 7);
    out[1] = out[0];
    show(out, 2);
}

// What a consumer sees of a producer's 7: with nothing between them, with an event, and through the null stream.
void streams() {
    int *made = on_device(3), *out = pinned(3);
    for (int way = 0; way < 3; ++way) {
        const hipStream_t producer = way == 2 ? nullptr : stream(), consumer = stream(way == 2 ? hipStreamDefault : hipStreamNonBlocking);
        add<<<1, 1, 0, producer>>>(made + way, 7);
        if (way == 1) order(producer, consumer);
        copy_one<<<1, 1, 0, consumer>>>(out + way, made + way);
    }
    show(out, 3);
}

void peer(bool allowed) {
    int *theirs = on_device(), *out = pinned();
    add<<<1, 1>>>(theirs, 7);
    HIP(hipDeviceSynchronize());
    HIP(hipSetDevice(1));
    if (allowed) HIP(hipDeviceEnablePeerAccess(0, 0));
    copy_one<<<1, 1>>>(out, theirs);
    show(out);
}

void touch(int* address) {
    add<<<1, 1>>>(address, 1);
    (void)hipDeviceSynchronize();
}

void use_after_free() {
    int* gone = on_device();
    HIP(hipFree(gone));
    touch(gone);
}

void registered() {
    static int values[1024];
    HIP(hipHostRegister(values, sizeof values, 0));
    touch(values);
    show(values);
}

void export_memory() {
    int *total = on_device(), *out = pinned();
    add<<<1, 1>>>(total, 7);
    HIP(hipDeviceSynchronize());
    hipIpcMemHandle_t handle;
    HIP(hipIpcGetMemHandle(&handle, total));
    std::ofstream("/tmp/handle").write(handle.reserved, sizeof handle);
    if (std::system((std::string(words[0]) + " import").c_str())) std::exit(1);
    copy_one<<<1, 1>>>(out, total);
    show(out);
}

void import_memory() {
    hipIpcMemHandle_t handle;
    std::ifstream("/tmp/handle").read(handle.reserved, sizeof handle);
    void* total;
    HIP(hipIpcOpenMemHandle(&total, handle, hipIpcMemLazyEnablePeerAccess));
    add<<<1, 1>>>(static_cast<int*>(total), 30);
    HIP(hipIpcCloseMemHandle(total));
}

// The rest of what PyTorch imports.
void queries() {
    int* out = pinned(5);
    hipMemPool_t pool;
    std::uint64_t threshold = 12, kept = 0;
    HIP(hipDeviceGetDefaultMemPool(&pool, 0));
    HIP(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &threshold));
    HIP(hipMemPoolGetAttribute(pool, hipMemPoolAttrReleaseThreshold, &kept));
    out[0] = kept;
    HIP(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(out + 1, reinterpret_cast<const void*>(add), 64, 16 << 10, 0));

    int* pooled;
    const hipMemAccessDesc access = {{hipMemLocationTypeDevice, 1}, hipMemAccessFlagsProtReadWrite};
    HIP(hipMallocAsync(&pooled, sizeof *pooled, nullptr));
    HIP(hipMemsetD32(pooled, 9, 1));
    HIP(hipMemPoolSetAccess(pool, &access, 1));
    HIP(hipDeviceSynchronize());
    HIP(hipSetDevice(1));

    const hipStream_t capturing = stream();
    hipStreamCaptureStatus state;
    hipGraph_t graph;
    hipGraphExec_t executable;
    HIP(hipStreamBeginCapture(capturing, hipStreamCaptureModeGlobal));
    copy_one<<<1, 1, 0, capturing>>>(out + 2, pooled);
    HIP(hipStreamGetCaptureInfo_v2(capturing, &state, nullptr, &graph, nullptr, nullptr));
    out[3] = state == hipStreamCaptureStatusActive && graph;
    HIP(hipStreamEndCapture(capturing, &graph));
    HIP(hipGraphDebugDotPrint(graph, "/tmp/graph.dot", 0));
    std::string first;
    std::ifstream("/tmp/graph.dot") >> first;
    out[4] = first == "digraph";
    HIP(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    HIP(hipGraphLaunch(executable, capturing));
    show(out, 5);
}

}  // namespace

int main(int, char** given) {
    words = given;
    const std::map<std::string, std::function<void()>> uses = {
        {"arguments", arguments},
        {"partial-workgroup", partial_workgroup},
        {"variables", variables},
        {"graph", graph},
        {"printf", print},
        {"early-read", early_read},
        {"streams", streams},
        {"peer", [] { peer(true); }},
        {"registered", registered},
        {"export", export_memory},
        {"import", import_memory},
        {"queries", queries},
        {"assert", [] { insist<<<1, 1>>>(0); }},
        {"spin", [] { spin<<<1, 1>>>(on_device()); }},
        {"race", [] { reverse_unsynchronized<<<1, 256>>>(on_device(256)); }},
        {"wild", [] { touch(reinterpret_cast<int*>(0x1234560)); }},
        {"overrun", [] { on_device(1024), touch(on_device(1024) + 1024); }},
        {"pageable", [] { touch(new int(0)); }},
        {"use-after-free", use_after_free},
        {"peer-without-access", [] { peer(false); }},
        {"lacking", [] { touch(on_device()), (void)hipFreeArray(nullptr), touch(nullptr); }},
    };
    uses.at(given[1])();
}
