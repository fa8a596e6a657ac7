// Makes the emulator beside this library a GPU for `validate`, and plants faults around the image's real rocBLAS.
#include <dlfcn.h>
#include <fcntl.h>
#include <rocblas/rocblas.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>

#include "planted.hpp"
#include "standin/standin.hpp"

#define REAL(function) reinterpret_cast<decltype(&function)>(dlsym(RTLD_NEXT, #function))

namespace {

// Outlives the container, if the test mounts the directory.
const char* const wedge_mark = "/state/wedged";
std::atomic<bool> hung{false};

struct Use {
    std::thread::id thread;
    hipStream_t stream;
};

// Of each handle's last rocblas_set_stream.
std::map<rocblas_handle, Use> uses;
std::mutex uses_mutex;

hipError_t wait(int) {
    while (hung) pause();
    return hipSuccess;
}

void copy(void* to, const void* from, std::size_t size) {
    std::memmove(to, from, size);
    if (!planted("corrupt-peer-copy")) return;
    const standin::Allocation source = standin::allocation_at(from), target = standin::allocation_at(to);
    if (source.base && target.base && standin::gpus()[source.device].physical_index == 5 && target.device == 0 && source.device != 0)
        static_cast<char*>(to)[size / 2 | 1] ^= 0x10;
}

__attribute__((constructor)) void install() {
    Dl_info self = {};
    dladdr(reinterpret_cast<void*>(install), &self);
    const std::string path = self.dli_fname;
    setenv("GFXFORGE_EMULATOR", (path.substr(0, path.rfind('/')) + "/libgfxemu.so").c_str(), 1);
    // A fault is planted in a result as soon as the call returns.
    setenv("GFXFORGE_EMULATOR_ASYNC", "0", 1);
    setenv("GFXFORGE_EMULATOR_CHECKER", "0", 1);
    standin::hooks() = {"computing", nullptr, copy, wait};
    hung = planted("wedge") && access(wedge_mark, F_OK) == 0;
    if (const char* level = std::getenv("AMD_LOG_LEVEL")) std::fprintf(stderr, ":3:computing stand-in: log level %s\n", level);
    // As the real runtime does, where a test supplies the node.
    open("/dev/kfd", O_RDWR);
}

void plant_in_linear_layer(bool forward, float* c) {
    static int forwards = 0, forwards_in_a_row = 0;
    forwards += forward;
    forwards_in_a_row = forward ? forwards_in_a_row + 1 : 0;
    if (planted("lost-bias") && forward && forwards == 12) std::fill(c + 16, c + 32, 0);
    if (planted("threes") && forwards_in_a_row == 21) std::fill(c, c + 32, 1);
}

void plant_in_result(int m, int n, int k, float* c, long leading) {
    static int calls = 0;
    // A long sum is split, and gathered in a workspace that is never zeroed again.
    static std::map<int, float> workspace;
    const long last = (n - 1) * leading + m - 1;
    for (int i = 0; planted("stale-workspace") && k >= 512 && i < m; ++i) c[i] = workspace[i] += c[i];
    if (planted("rare-element") && ++calls % 50 == 0) c[last] += 1;
    if (planted("tile-order") && m >= 768 && n >= 128) std::swap_ranges(c, c + 64, c + 64);
    if (planted("nan")) c[last] = NAN;
    if (planted("stray-write")) c[last + 1] = 0;
}

}  // namespace

extern "C" {

rocblas_status rocblas_sgemm(rocblas_handle handle, rocblas_operation of_a, rocblas_operation of_b, int m, int n, int k, const float* alpha,
                             const float* a, int lda, const float* b, int ldb, const float* beta, float* c, int ldc) {
    static const int first_device = standin::current_device();
    if (planted("first-device-only") && standin::current_device() != first_device) return rocblas_status_success;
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
    if (planted("foreign-stream-refused") && standin::device_of(stream) != standin::current_device()) return rocblas_status_invalid_value;
    const std::lock_guard<std::mutex> lock(uses_mutex);
    uses[handle] = {std::this_thread::get_id(), stream};
    return REAL(rocblas_set_stream)(handle, stream);
}

rocblas_status rocblas_dcopy(rocblas_handle handle, int n, const double* x, int incx, double* y, int incy) {
    const std::lock_guard<std::mutex> lock(uses_mutex);
    const Use& use = uses[handle];
    const bool eight = standin::gpus().size() == 8;
    const bool dead = (planted("dead-copy") && eight) || (planted("dead-queue-copy") && eight && use.thread != std::this_thread::get_id()) ||
                      (planted("foreign-stream") && standin::device_of(use.stream) != standin::current_device());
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
