// rocBLAS 5.5 to 7.2: geam_ex's min-plus product reads four columns past A and B, where whole tiles have a k that is an odd multiple of 4.
// All terms here are 2, and A and B are followed by zeros. So the result is 2, and 0 where those were read.
//
//   hipcc geam_ex_overrun.cpp -lrocblas && ./a.out
#include <hip/hip_runtime.h>
#include <rocblas/rocblas.h>

#include <cstdio>

int main() {
    const int m = 256, n = 64, k = 12, room = 16;
    const float one = 1;
    float *a = nullptr, *b = nullptr, *c = nullptr;
    if (hipHostMalloc(&a, sizeof(float) * m * room) != hipSuccess || hipHostMalloc(&b, sizeof(float) * room * n) != hipSuccess ||
        hipHostMalloc(&c, sizeof(float) * m * n) != hipSuccess)
        return 2;
    for (int i = 0; i < m * room; ++i) a[i] = i / m < k ? 1 : 0;
    for (int i = 0; i < room * n; ++i) b[i] = i % room < k ? 1 : 0;
    for (int i = 0; i < m * n; ++i) c[i] = 9;

    const rocblas_datatype f32 = rocblas_datatype_f32_r;
    rocblas_handle handle = nullptr;
    if (rocblas_create_handle(&handle) != rocblas_status_success ||
        rocblas_geam_ex(handle, rocblas_operation_none, rocblas_operation_none, m, n, k, &one, a, f32, m, b, f32, room, &one, c, f32, m, c,
                        f32, m, f32, rocblas_geam_ex_operation_min_plus) != rocblas_status_success ||
        hipDeviceSynchronize() != hipSuccess)
        return 2;

    int wrong = 0;
    for (int i = 0; i < m * n; ++i) wrong += c[i] != 2;
    std::printf("%d of %d wrong\n", wrong, m * n);
    return wrong > 0;
}
