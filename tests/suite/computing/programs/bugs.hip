// One program for each kind of bug: `program NAME faulty` or `program NAME fixed`. None judges its own numbers.
// A comment that is a bug's name marks a line that its finding gives.
#include <cstring>

#include "uses.hpp"

__device__ int place() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class Number>
__global__ void scale(Number* values, int count) {
    if (place() < count) values[place()] = 2;  // overrun
}

__global__ void peek(int* out, const int* in) { *out = *in; }  // use-after-free

__global__ void accumulate(int* total) { atomicAdd(total, 1); }  // no-memset, pool-reuse

__global__ void count_in(int* bins, const int* keys) { atomicAdd(&bins[keys[place()] & 63], 1); }  // half-written

__global__ void store_lds(int* out, int written) {
    __shared__ int row[128];
    if (place() < written) row[place()] = out[place()];
    __syncthreads();
    out[place()] = row[127 - place()];  // unset-lds
}

__global__ void shift_lds(int* out, int step) {
    __shared__ int row[64];
    row[place()] = out[place()];
    __syncthreads();
    out[place()] = row[place() + step];  // lds-overread
}

__global__ void mirror(int* out) {
    extern __shared__ int sized_at_launch[];
    sized_at_launch[place()] = out[place()];
    __syncthreads();
    out[place()] = sized_at_launch[63 - place()];  // small-lds
}

using Four = int __attribute__((ext_vector_type(4)));
__global__ void copy_fours(int* out, const Four* in) { reinterpret_cast<Four*>(out)[place()] = in[place()]; }  // wide-overread

__global__ void reverse(int* values, bool waits) {
    __shared__ int row[128];
    row[place()] = values[place()] + place();  // no-barrier
    if (waits) __syncthreads();
    values[place()] = row[127 - place()];  // no-barrier
}

__global__ void share(int* values, int words) { values[place() % words] = place(); }  // waves

__global__ void follow(int* out, int* in_place, const int* in) {
    in_place[place()] = place() + 1;       // blocks
    out[place()] = in[(place() + 64) % 128];  // blocks
}

__global__ void clear_and_count(int* total, bool clears) {
    if (clears && place() == 0) *total = 0;  // clear-in-kernel
    atomicAdd(total, 1);                     // clear-in-kernel
}

// The block that finishes last adds up what all have left.
__global__ void last_block_sums(int* parts, int* finished, int* sum, bool fences) {
    parts[blockIdx.x] = blockIdx.x + 1;  // no-fence
    if (fences) __threadfence();
    if (atomicAdd(finished, 1) != gridDim.x - 1) return;
    if (fences) __threadfence();
    *sum = parts[0] + parts[1];  // no-fence
}

__global__ void produce(int* values, int value) { values[place()] = value; }  // streams, two-writers, memset-stream, copy-stream, early-result

__global__ void consume(int* out, const int* in) { out[place()] = in[place()]; }  // streams, early-input

__global__ void meet(int* arrived, int expected) {
    atomicAdd(arrived, 1);
    while (__atomic_load_n(arrived, __ATOMIC_RELAXED) < expected) {}  // deadlock
}

namespace {

// Enough for a copy engine to take it, where there is one.
constexpr int large = 1 << 18;
bool fixed;

int* unset(int count) {
    int* memory;
    HIP(hipMalloc(&memory, count * sizeof(int)));  // allocation
    return memory;
}

void fetch(const int* values, int count = 1) {
    int copy[128];
    HIP(hipMemcpy(copy, values, count * sizeof(int), hipMemcpyDeviceToHost));
    show(copy);
}

void overrun() { scale<<<4, 64>>>(unset(250), fixed ? 250 : 251); }  // launch

void use_after_free() {
    int *out = on_device(), *in = on_device(2);
    if (!fixed) HIP(hipFree(in));
    peek<<<1, 1>>>(out, in);
}

void no_memset() {
    // Its block has held other numbers.
    HIP(hipFree(on_device()));
    int* total = unset(1);
    if (fixed) HIP(hipMemset(total, 0, sizeof(int)));
    accumulate<<<2, 64>>>(total);
    fetch(total);
}

void pool_reuse() {
    const hipStream_t own = stream();
    int* total;
    HIP(hipMallocAsync(&total, sizeof(int), own));
    produce<<<1, 1, 0, own>>>(total, 0);
    HIP(hipFreeAsync(total, own));
    HIP(hipMallocAsync(&total, sizeof(int), own));
    if (fixed) HIP(hipMemsetAsync(total, 0, sizeof(int), own));
    accumulate<<<2, 64, 0, own>>>(total);
    HIP(hipStreamSynchronize(own));
    fetch(total);
}

void small_lds() {
    int* values = on_device(64);
    mirror<<<1, 64, fixed ? 64 * sizeof(int) : 64>>>(values);
    fetch(values, 64);
}

void wide_overread() {
    int* out = on_device(128);
    copy_fours<<<1, 32>>>(out, reinterpret_cast<Four*>(on_device(fixed ? 128 : 126)));
    fetch(out, 128);
}

void half_written() {
    int* keys = unset(large);
    HIP(hipMemcpy(keys, pinned(large), (fixed ? large : large - 1) * sizeof(int), hipMemcpyHostToDevice));
    count_in<<<1, 64>>>(on_device(64), keys + large - 64);
}

template <class Kernel, class... Arguments>
void in_one_block(int threads, Kernel kernel, Arguments... arguments) {
    int* values = on_device(threads);
    kernel<<<1, threads>>>(values, arguments...);
    fetch(values, threads);
}

void blocks() {
    int *out = on_device(128), *first = on_device(128), *second = on_device(128);
    follow<<<2, 64>>>(out, first, fixed ? second : first);
}

void streams() {
    int *made = on_device(64), *out = on_device(64);
    const hipStream_t first = stream(), second = stream();
    produce<<<1, 64, 0, first>>>(made, 7);
    if (fixed) order(first, second);
    consume<<<1, 64, 0, second>>>(out, made);
    // In this order the numbers come out right.
    HIP(hipStreamSynchronize(first));
    HIP(hipStreamSynchronize(second));
}

void two_writers() {
    int* made = on_device(64);
    const hipStream_t first = stream(), second = stream();
    produce<<<1, 64, 0, first>>>(made, 1);
    if (fixed) HIP(hipStreamSynchronize(first));
    produce<<<1, 64, 0, second>>>(made, 2);
}

void memset_stream() {
    int* made = on_device(64);
    const hipStream_t apart = stream(fixed ? hipStreamDefault : hipStreamNonBlocking);
    HIP(hipMemsetAsync(made, 1, 64 * sizeof(int), nullptr));  // memset-stream
    produce<<<1, 64, 0, apart>>>(made, 2);
}

void copy_stream() {
    int *made = on_device(large), *out = pinned(large);
    const hipStream_t computing = stream(), copying = stream();
    produce<<<1, 64, 0, computing>>>(made, 2);
    if (fixed) order(computing, copying);
    HIP(hipMemcpyAsync(out, made, large * sizeof(int), hipMemcpyDeviceToHost, copying));  // copy-stream
}

void early_read() {
    int *made = on_device(64), *out = pinned(64);
    const hipStream_t copying = stream();
    produce<<<1, 64, 0, copying>>>(made, 2);
    HIP(hipMemcpyAsync(out, made, 64 * sizeof(int), hipMemcpyDeviceToHost, copying));  // early-read
    if (fixed) HIP(hipStreamSynchronize(copying));
    std::printf("%d\n", out[5]);  // early-read
}

void early_reuse() {
    int *made = on_device(large), *in = pinned(large);
    const hipStream_t copying = stream();
    HIP(hipMemcpyAsync(made, in, large * sizeof(int), hipMemcpyHostToDevice, copying));  // early-reuse
    // Reading it does no harm.
    std::printf("%d\n", in[5]);
    if (fixed) HIP(hipStreamSynchronize(copying));
    in[5] = 1;  // early-reuse
}

void early_result() {
    int* out;
    HIP(hipMallocManaged(&out, 64 * sizeof(int)));
    produce<<<1, 64>>>(out, 2);
    if (fixed) HIP(hipDeviceSynchronize());
    std::printf("%d\n", out[5]);  // early-result
}

void early_input() {
    int* in = pinned(128);
    consume<<<1, 64>>>(on_device(64), in);
    in[fixed ? 64 : 63] = 1;  // early-input
}

void host_access() {
    int* values = fixed ? pinned(64) : unset(64);
    produce<<<1, 64>>>(values, 2);
    HIP(hipDeviceSynchronize());
    std::printf("%d\n", values[5]);  // host-access
}

void early_exit() {
    produce<<<1, 64>>>(on_device(64), 2);
    if (fixed) HIP(hipDeviceSynchronize());
    _exit(0);
}

void huge_block() {
    produce<<<1, 2048>>>(on_device(2048), 2);
    if (fixed && hipGetLastError() == hipSuccess) std::exit(1);
}

void double_free() {
    int* values = on_device();
    HIP(hipFree(values));
    if (!fixed) (void)hipFree(values);
}

void captured_wait() {
    const hipStream_t captured = stream();
    hipGraph_t graph;
    HIP(hipStreamBeginCapture(captured, hipStreamCaptureModeGlobal));
    if (!fixed) (void)hipStreamSynchronize(captured);
    (void)hipStreamEndCapture(captured, &graph);
}

}  // namespace

int main(int, char** words) {
    const Uses uses = {
        {"overrun", overrun},
        {"use-after-free", use_after_free},
        {"lds-overread", [] { in_one_block(64, shift_lds, fixed ? 0 : 1); }},
        {"small-lds", small_lds},
        {"wide-overread", wide_overread},
        {"no-memset", no_memset},
        {"pool-reuse", pool_reuse},
        {"half-written", half_written},
        {"unset-lds", [] { in_one_block(128, store_lds, fixed ? 128 : 100); }},
        {"no-barrier", [] { in_one_block(128, reverse, fixed); }},
        {"waves", [] { in_one_block(128, share, fixed ? 128 : 64); }},
        {"blocks", blocks},
        {"clear-in-kernel", [] { clear_and_count<<<4, 64>>>(on_device(), !fixed); }},
        {"no-fence", [] { last_block_sums<<<2, 1>>>(on_device(2), on_device(), on_device(), fixed); }},
        {"streams", streams},
        {"two-writers", two_writers},
        {"memset-stream", memset_stream},
        {"copy-stream", copy_stream},
        {"early-read", early_read},
        {"early-reuse", early_reuse},
        {"early-result", early_result},
        {"early-input", early_input},
        {"host-access", host_access},
        {"deadlock", [] { meet<<<8, 1>>>(on_device(), fixed ? 8 : 9); }},
        {"early-exit", early_exit},
        {"huge-block", huge_block},
        {"double-free", double_free},
        {"captured-wait", captured_wait},
    };
    fixed = std::strcmp(words[2], "fixed") == 0;
    uses.at(words[1])();
    HIP(hipDeviceSynchronize());
}
