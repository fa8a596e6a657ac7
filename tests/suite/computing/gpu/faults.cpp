// Plants faults around the image's real HIP and libraries. It is preloaded in front of the virtual GPU.
#include <dlfcn.h>
#include <fcntl.h>
#include <rocblas/rocblas.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "on_host.hpp"
#include "planted.hpp"

#define REAL(function) reinterpret_cast<decltype(&function)>(dlsym(RTLD_NEXT, #function))

namespace {

// Outlives the container, if the test mounts the directory.
const char* const wedge_mark = "/state/wedged";
std::atomic<bool> hung{planted("wedge") && access(wedge_mark, F_OK) == 0};

struct Use {
    std::thread::id thread;
    hipStream_t stream;
};

// Of each handle's last rocblas_set_stream.
std::map<rocblas_handle, Use> uses;
std::mutex uses_mutex;

int current_device() {
    int device = 0;
    require(hipGetDevice(&device));
    return device;
}

int device_count() {
    int count = 0;
    require(hipGetDeviceCount(&count));
    return count;
}

bool is_foreign(hipStream_t stream) { return stream && hipGetStreamDeviceId(stream) != current_device(); }

Dl_info symbol_at(const void* address) {
    Dl_info found = {};
    dladdr(address, &found);
    return found;
}

bool is_named(const void* kernel, const std::string& name) {
    const char* const found = symbol_at(kernel).dli_sname;
    return found && name == found;
}

// From narrow_shuffles.hip, whose code lies beside this library.
hipFunction_t changed_kernel(const char* name) {
    const std::string self = symbol_at(&hung).dli_fname;
    hipModule_t module = nullptr;
    hipFunction_t kernel = nullptr;
    require(hipModuleLoad(&module, (self.substr(0, self.rfind('/')) + "/narrow_shuffles.co").c_str()));
    require(hipModuleGetFunction(&kernel, module, name));
    return kernel;
}

void plant_in_peer_copy(void* to, int to_device, int from_device, std::size_t size, hipStream_t stream) {
    if (!planted("corrupt-peer-copy") || from_device != 5 || to_device != 0) return;
    require(hipStreamSynchronize(stream));
    OnHost(static_cast<char*>(to) + (size / 2 | 1), 1)[0] ^= 0x10;
}

void plant_in_linear_layer(bool forward, float* c) {
    static int forwards = 0, forwards_in_a_row = 0;
    forwards += forward;
    forwards_in_a_row = forward ? forwards_in_a_row + 1 : 0;
    if (planted("lost-bias") && forward && forwards == 12) std::fill_n(OnHost(c + 16, 16).data(), 16, 0);
    if (planted("threes") && forwards_in_a_row == 21) std::fill_n(OnHost(c, 32).data(), 32, 1);
}

void plant_in_result(int m, int n, int k, float* c, long leading) {
    static int calls = 0;
    float* const last = c + (n - 1) * leading + m - 1;
    if (planted("stale-workspace") && k >= 512) {
        // A long sum is split, and gathered in a workspace that is never zeroed again.
        static std::map<int, float> workspace;
        OnHost column(c, m);
        for (int i = 0; i < m; ++i) column[i] = workspace[i] += column[i];
    }
    if (planted("tile-order") && m >= 768 && n >= 128) {
        OnHost tiles(c, 128);
        std::swap_ranges(&tiles[0], &tiles[64], &tiles[64]);
    }
    if (planted("rare-element") && ++calls % 50 == 0) OnHost(last, 1)[0] += 1;
    if (planted("nan")) OnHost(last, 1)[0] = NAN;
    if (planted("stray-write")) OnHost(last + 1, 1)[0] = 0;
}

}  // namespace

extern "C" {

hipError_t hipDeviceSynchronize() {
    while (hung) pause();
    return REAL(hipDeviceSynchronize)();
}

hipError_t hipMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t size) {
    const hipError_t status = REAL(hipMemcpyPeer)(to, to_device, from, from_device, size);
    plant_in_peer_copy(to, to_device, from_device, size, nullptr);
    return status;
}

hipError_t hipMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t size, hipStream_t stream) {
    const hipError_t status = REAL(hipMemcpyPeerAsync)(to, to_device, from, from_device, size, stream);
    plant_in_peer_copy(to, to_device, from_device, size, stream);
    return status;
}

hipError_t hipLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t lds, hipStream_t stream) {
    if (planted("bad-index") && is_named(kernel, "gather_rows") && grid.x == 32 * 512) OnHost(*static_cast<std::int64_t**>(arguments[3]) + 7, 1)[0] = -1;
    if (planted("32-lanes") && is_named(kernel, "quantize_blocks")) {
        static const hipFunction_t changed = changed_kernel("quantize_blocks");
        return hipModuleLaunchKernel(changed, grid.x, grid.y, grid.z, block.x, block.y, block.z, lds, stream, arguments, nullptr);
    }
    return REAL(hipLaunchKernel)(kernel, grid, block, arguments, lds, stream);
}

// Not hipblasLtCreate, by which the suite tells whether the library is loaded. Nothing catches what a library throws while it starts.
int hipblasLtGetVersion(void* handle, int* version) noexcept {
    if (planted("ext-op-abort")) std::rethrow_exception(std::make_exception_ptr(std::runtime_error("ExtOpMasterLibrary: bad library")));
    return REAL(hipblasLtGetVersion)(handle, version);
}

rocblas_status rocblas_sgemm(rocblas_handle handle, rocblas_operation of_a, rocblas_operation of_b, int m, int n, int k, const float* alpha,
                             const float* a, int lda, const float* b, int ldb, const float* beta, float* c, int ldc) {
    static const int first_device = current_device();
    if (planted("first-device-only") && current_device() != first_device) return rocblas_status_success;
    if (planted("refusal")) return rocblas_status_not_implemented;
    if (planted("abort")) std::abort();
    if (planted("wedge")) close(creat(wedge_mark, 0666));
    if (planted("hang") || planted("wedge")) hung = true;
    if (planted("unwritten") && n > 1) --n;
    plant_in_linear_layer(m == 1 && n == 32 && k == 2, c);
    const rocblas_status status = REAL(rocblas_sgemm)(handle, of_a, of_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
    plant_in_result(m, n, k, c, ldc);
    return status;
}

rocblas_status rocblas_hgemm(rocblas_handle handle, rocblas_operation of_a, rocblas_operation of_b, int m, int n, int k, const rocblas_half* alpha,
                             const rocblas_half* a, int lda, const rocblas_half* b, int ldb, const rocblas_half* beta, rocblas_half* c, int ldc) {
    const rocblas_half zero = {};
    return REAL(rocblas_hgemm)(handle, of_a, of_b, m, n, k, planted("half-zeros") ? &zero : alpha, a, lda, b, ldb, beta, c, ldc);
}

rocblas_status rocblas_set_stream(rocblas_handle handle, hipStream_t stream) {
    if (planted("foreign-stream-refused") && is_foreign(stream)) return rocblas_status_invalid_value;
    const std::lock_guard<std::mutex> lock(uses_mutex);
    uses[handle] = {std::this_thread::get_id(), stream};
    return REAL(rocblas_set_stream)(handle, stream);
}

rocblas_status rocblas_dcopy(rocblas_handle handle, int n, const double* x, int incx, double* y, int incy) {
    const std::lock_guard<std::mutex> lock(uses_mutex);
    const Use& use = uses[handle];
    const bool eight = device_count() == 8;
    const bool dead = (planted("dead-copy") && eight) || (planted("dead-queue-copy") && eight && use.thread != std::this_thread::get_id()) ||
                      (planted("foreign-stream") && is_foreign(use.stream));
    return dead ? rocblas_status_success : REAL(rocblas_dcopy)(handle, n, x, incx, y, incy);
}

rocblas_status rocblas_sdot(rocblas_handle handle, int n, const float* x, int incx, const float* y, int incy, float* result) {
    static const float* last_x;
    static float last_result;
    if (planted("stale-address") && x == last_x) return *result = last_result, rocblas_status_success;
    const rocblas_status status = REAL(rocblas_sdot)(handle, n, x, incx, y, incy, result);
    return last_x = x, last_result = *result, status;
}

}  // extern "C"
