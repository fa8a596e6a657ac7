// footprint BYTES: prints the process's peak in bytes, after a kernel has read and written that much device memory.
#include <cstdio>
#include <cstdlib>

// After the standard headers, which a macro of theirs breaks.
#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>
#include <sys/resource.h>

int main(int, char** words) {
    const int count = std::atol(words[1]) / 2 / sizeof(float);
    float *x, *y;
    for (float** vector : {&x, &y})
        if (hipMalloc(reinterpret_cast<void**>(vector), sizeof(float) * count) != hipSuccess ||
            hipMemset(*vector, vector == &x ? 1 : 2, sizeof(float) * count) != hipSuccess)
            return 1;
    rocblas_handle handle;
    rocblas_create_handle(&handle);
    if (rocblas_sswap(handle, count, x, 1, y, 1) != rocblas_status_success || hipDeviceSynchronize() != hipSuccess) return 1;
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    std::printf("%ld\n", usage.ru_maxrss * 1024);
}
