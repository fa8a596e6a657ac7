// rocBLAS 5.5 to 7.2: ctrsm with a conjugate transpose does not conjugate the diagonal.
// With A = iI and B = 1, the solution of A^H X = B is i. These sizes give -i.
//
//   hipcc trsm_conjugate.cpp -lrocblas && ./a.out
#include <hip/hip_runtime.h>
#include <rocblas/rocblas.h>

#include <complex>
#include <cstdio>

int main() {
    const int m = 67, n = 35;
    const rocblas_float_complex one{1, 0};
    rocblas_float_complex *a = nullptr, *b = nullptr;
    if (hipHostMalloc(&a, sizeof(*a) * m * m) != hipSuccess || hipHostMalloc(&b, sizeof(*b) * m * n) != hipSuccess) return 2;
    for (int i = 0; i < m * m; ++i) a[i] = {0, i % (m + 1) == 0 ? 1.0F : 0.0F};
    for (int i = 0; i < m * n; ++i) b[i] = one;

    rocblas_handle handle = nullptr;
    if (rocblas_create_handle(&handle) != rocblas_status_success ||
        rocblas_ctrsm(handle, rocblas_side_left, rocblas_fill_upper, rocblas_operation_conjugate_transpose, rocblas_diagonal_non_unit, m, n,
                      &one, a, m, b, m) != rocblas_status_success ||
        hipDeviceSynchronize() != hipSuccess)
        return 2;

    int wrong = 0;
    const auto* x = reinterpret_cast<const std::complex<float>*>(b);
    for (int i = 0; i < m * n; ++i) wrong += !(std::abs(x[i] - std::complex<float>(0, 1)) < 1e-5F);
    std::printf("%d of %d wrong\n", wrong, m * n);
    return wrong > 0;
}
