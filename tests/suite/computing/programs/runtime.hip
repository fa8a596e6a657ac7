// What a program asks of the HIP runtime.
// HIP 5.7's other headers need this one first.
#include <hip/hip_runtime.h>
//
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_ext.h>

#include <cassert>
#include <fstream>

#include "uses.hpp"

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
extern "C" __global__ void add_variables() { shared_total += counter++; }
extern "C" __global__ void greet(const char* name) { printf("%s %d of %*u: %.2f %llx%%\n", name, int(blockIdx.x), 3, unsigned(gridDim.x), 1.5, 1ull << 40); }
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

extern "C" __global__ void store_unwritten(int* out) {
    __shared__ int lds[64];
    // Only one block is launched. With no write at all, the compiler would drop the read.
    if (blockIdx.x > 0) lds[63 - threadIdx.x] = blockIdx.x;
    __syncthreads();
    out[threadIdx.x] = lds[threadIdx.x];
}

extern "C" __global__ void sum_on_heap(int* out, int count) {
    volatile int* values = static_cast<int*>(malloc(count * sizeof(int)));
    for (int i = 0; i < count; ++i) values[i] = i;
    atomicAdd(out, values[count - 1]);
    free(const_cast<int*>(values));
}

extern "C" __global__ void meet(int* count, int* out) {
    if (threadIdx.x == 0) atomicAdd(count, 1);
    cooperative_groups::this_grid().sync();
    if (threadIdx.x == 0) out[blockIdx.x] = atomicAdd(count, 0);
}

extern "C" __global__ void fetch(int* out, hipTextureObject_t texture) { *out = tex1Dfetch<int>(texture, 0); }

namespace {

char** words;

void arguments() {
    int* out = pinned(8);
    describe<<<dim3(3, 1, 2), 96, 96 * sizeof(int)>>>(7, {-3, 1e6, 300}, out);
    show(out, 8);
}

void load_module(int threads) {
    hipModule_t module;
    hipFunction_t function;
    HIP(hipModuleLoad(&module, words[2]));
    HIP(hipModuleGetFunction(&function, module, "count_items"));
    int *counted = on_device(), *out = pinned(2);
    std::size_t size = sizeof counted;
    void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &counted, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
    HIP(hipExtModuleLaunchKernel(function, threads, 4, 1, 64, 2, 1, 0, nullptr, nullptr, extra));
    void* variable;
    HIP(hipModuleGetGlobal(&variable, &size, module, "counter"));
    HIP(hipMemcpyDtoH(out, counted, sizeof(int)));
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

void peer(bool allowed) {
    int *theirs = on_device(), *out = pinned();
    add<<<1, 1>>>(theirs, 7);
    HIP(hipDeviceSynchronize());
    HIP(hipSetDevice(1));
    if (allowed) HIP(hipDeviceEnablePeerAccess(0, 0));
    copy_one<<<1, 1>>>(out, theirs);
    show(out);
}

void use_after_free() {
    int* gone = on_device();
    HIP(hipFree(gone));
    on_device(2);
    touch(gone);
}

void registered(int index) {
    static int values[1024];
    int* seen;
    HIP(hipHostRegister(values, 1000, 0));
    HIP(hipHostGetDevicePointer(reinterpret_cast<void**>(&seen), values, 0));
    touch(seen + index);
    show(values);
}

void managed(int index) {
    int* values;
    HIP(hipMallocManaged(&values, 1000));
    values[0] = 0;
    touch(values + index);
    show(values);
}

void leak(bool by_another_buffer) {
    int *made = on_device(64), *other = on_device(64), host[64];
    store_unwritten<<<1, 64>>>(made);
    if (by_another_buffer) HIP(hipMemcpy(other, made, sizeof host, hipMemcpyDeviceToDevice));
    HIP(hipMemcpy(host, by_another_buffer ? other : made, sizeof host, hipMemcpyDeviceToHost));
}

void allocate_in_kernel() {
    int* out = pinned(2);
    sum_on_heap<<<1, 2>>>(out, 10);
    // Too much for the first blocks, so the host allocates while the kernel waits.
    sum_on_heap<<<1, 1>>>(out + 1, 1 << 12);
    show(out, 2);
}

void cooperate() {
    int *count = on_device(), *out = pinned(4);
    void* arguments[] = {&count, &out};
    HIP(hipLaunchCooperativeKernel(meet, 4, 64, arguments, 0, nullptr));
    show(out, 4);
}

// Two handles, side by side in one range of addresses.
void map_by_hand() {
    hipMemAllocationProp kind = {};
    kind.type = hipMemAllocationTypePinned;
    kind.location = {hipMemLocationTypeDevice, 0};
    const hipMemAccessDesc access = {kind.location, hipMemAccessFlagsProtReadWrite};
    const std::size_t size = 2 << 20;
    char* start;
    HIP(hipMemAddressReserve(reinterpret_cast<void**>(&start), 2 * size, 0, nullptr, 0));
    int* out = pinned(2);
    for (int half = 0; half < 2; ++half) {
        hipMemGenericAllocationHandle_t handle;
        HIP(hipMemCreate(&handle, size, &kind, 0));
        HIP(hipMemMap(start + half * size, size, 0, handle, 0));
        HIP(hipMemSetAccess(start + half * size, size, &access, 1));
        int* place = reinterpret_cast<int*>(start + size) + half - 1;
        HIP(hipMemset(place, 0, sizeof *place));
        add<<<1, 1>>>(place, 5 + half);
        copy_one<<<1, 1>>>(out + half, place);
    }
    show(out, 2);
    // ROCr 6.4 crashes as it shuts down if a mapping is left.
    for (int half = 0; half < 2; ++half) HIP(hipMemUnmap(start + half * size, size));
}

void use_texture() {
    hipResourceDesc resource = {};
    resource.resType = hipResourceTypeLinear;
    resource.res.linear = {on_device(64), hipCreateChannelDesc<int>(), 256};
    const hipTextureDesc description = {};
    hipTextureObject_t texture;
    HIP(hipCreateTextureObject(&texture, &resource, &description, nullptr));
    fetch<<<1, 1>>>(pinned(), texture);
    touch(nullptr);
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
    const Uses uses = {
        {"arguments", arguments},
        {"whole-workgroups", [] { load_module(128); }},
        {"partial-workgroup", [] { load_module(150); }},
        {"variables", variables},
        {"graph", graph},
        {"printf", print},
        {"peer", [] { peer(true); }},
        {"registered", [] { registered(0); }},
        {"managed", [] { managed(0); }},
        {"malloc", allocate_in_kernel},
        {"cooperative", cooperate},
        {"virtual-memory", map_by_hand},
        {"export", export_memory},
        {"import", import_memory},
        {"queries", queries},
        {"assert", [] { insist<<<1, 1>>>(0); }},
        {"spin", [] { spin<<<1, 1>>>(on_device()); }},
        {"race", [] { reverse_unsynchronized<<<1, 256>>>(on_device(256)); }},
        {"wild", [] { touch(reinterpret_cast<int*>(0x1234560)); }},
        {"overrun", [] { on_device(1024), touch(on_device(1024) + 1024); }},
        {"far-overrun", [] { on_device(1 << 16), touch(on_device(1024) + 9000), on_device(1 << 16); }},
        {"overrun-in-page", [] { touch(on_device(250) + 250); }},
        {"pinned-overrun", [] { touch(pinned(250) + 250); }},
        {"registered-overrun", [] { registered(250); }},
        {"managed-overrun", [] { managed(250); }},
        {"undefined", [] { leak(false); }},
        {"undefined-copied", [] { leak(true); }},
        {"host-touch", [] { *static_cast<volatile int*>(on_device()) = 1; }},
        {"pageable", [] { touch(new int(0)); }},
        {"use-after-free", use_after_free},
        {"peer-without-access", [] { peer(false); }},
        {"texture", use_texture},
    };
    uses.at(given[1])();
}
