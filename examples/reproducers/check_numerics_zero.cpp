// rocBLAS on gfx803: ROCBLAS_CHECK_NUMERICS takes an fp32 zero for a denormal, as its kernels flush the bound that they compare with.
//
//   hipcc check_numerics_zero.cpp -lrocblas && ROCBLAS_CHECK_NUMERICS=4 ./a.out
#include <hip/hip_runtime.h>
#include <rocblas/rocblas.h>

#include <cstdio>

int main() {
    const float two = 2;
    float* x = nullptr;
    rocblas_handle handle = nullptr;
    if (hipHostMalloc(&x, sizeof(*x)) != hipSuccess || rocblas_create_handle(&handle) != rocblas_status_success) return 2;
    *x = 0;
    const int wrong = rocblas_sscal(handle, 1, &two, x, 1) == rocblas_status_check_numerics_fail;
    std::printf("%d of 1 wrong\n", wrong);
    return wrong;
}
