// The functions of rocBLAS and hipBLAS that the suite calls.
#include <cblas.h>
#include <hipblas/hipblas.h>
#include <rocblas/rocblas.h>

#include <thread>

#include "computing.hpp"

using namespace computing;

struct _rocblas_handle {
    int device = standin::current_device();
    std::thread::id maker = std::this_thread::get_id();
    hipStream_t stream = nullptr;
};

namespace {

// Both libraries number their operations alike.
char letter(int operation) { return operation == rocblas_operation_none ? 'N' : operation == rocblas_operation_transpose ? 'T' : 'C'; }

Kind kind_of(rocblas_datatype type) {
    switch (type) {
        case rocblas_datatype_f16_r: return Kind::Half;
        case rocblas_datatype_bf16_r: return Kind::Brain;
        case rocblas_datatype_i8_r: return Kind::Int8;
        case rocblas_datatype_i32_r: return Kind::Int32;
        case rocblas_datatype_f64_r: return Kind::Double;
        default: return Kind::Single;
    }
}

bool on_device(const void* address, int device) {
    const standin::Allocation block = standin::allocation_at(address);
    return block.base && (block.place != standin::Place::Device || block.device == device);
}

// Host memory would serve here for any device, and so hide a check that mixes its devices up.
rocblas_status gemm(rocblas_handle handle, const Product& product) {
    for (const Matrix& matrix : {product.a, product.b, product.c})
        if (handle->device != standin::current_device() || !on_device(matrix.data, handle->device)) return rocblas_status_invalid_pointer;
    static const int first_device = handle->device;
    if (planted("first-device-only") && handle->device != first_device) return rocblas_status_success;
    return multiply(product) ? rocblas_status_success : rocblas_status_not_implemented;
}

}  // namespace

#define GEMM(prefix, T, kind)                                                                                                              \
    rocblas_status rocblas_##prefix##gemm_strided_batched(rocblas_handle handle, rocblas_operation of_a, rocblas_operation of_b, int m, int n, \
                                                          int k, const T* alpha, const T* a, int lda, rocblas_stride a_stride, const T* b,  \
                                                          int ldb, rocblas_stride b_stride, const T* beta, T* c, int ldc,                   \
                                                          rocblas_stride c_stride, int batch) {                                             \
        return gemm(handle, {kind, kind, kind, m, n, k, batch, alpha, beta, {a, lda, a_stride, letter(of_a)}, {b, ldb, b_stride, letter(of_b)}, \
                             {c, ldc, c_stride}});                                                                                         \
    }                                                                                                                                      \
    rocblas_status rocblas_##prefix##gemm(rocblas_handle handle, rocblas_operation of_a, rocblas_operation of_b, int m, int n, int k,       \
                                          const T* alpha, const T* a, int lda, const T* b, int ldb, const T* beta, T* c, int ldc) {         \
        return rocblas_##prefix##gemm_strided_batched(handle, of_a, of_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1);        \
    }

#define HIPBLAS_GEMM(prefix, T, kind)                                                                                                      \
    hipblasStatus_t hipblas##prefix##gemmStridedBatched(hipblasHandle_t, hipblasOperation_t of_a, hipblasOperation_t of_b, int m, int n,    \
                                                        int k, const T* alpha, const T* a, int lda, long long a_stride, const T* b, int ldb, \
                                                        long long b_stride, const T* beta, T* c, int ldc, long long c_stride, int batch) {  \
        const bool done = multiply({kind, kind, kind, m, n, k, batch, alpha, beta, {a, lda, a_stride, letter(of_a)},                        \
                                    {b, ldb, b_stride, letter(of_b)}, {c, ldc, c_stride}});                                                 \
        return done ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_NOT_SUPPORTED;                                                               \
    }

// rocBLAS's header makes macros of these names.
#undef rocblas_gemm_ex
#undef rocblas_gemm_strided_batched_ex

extern "C" {

GEMM(h, rocblas_half, Kind::Half)
GEMM(s, float, Kind::Single)
GEMM(d, double, Kind::Double)
GEMM(c, rocblas_float_complex, Kind::Complex)
GEMM(z, rocblas_double_complex, Kind::DoubleComplex)
HIPBLAS_GEMM(H, hipblasHalf, Kind::Half)
HIPBLAS_GEMM(S, float, Kind::Single)
HIPBLAS_GEMM(D, double, Kind::Double)

hipblasStatus_t hipblasCreate(hipblasHandle_t*) { return HIPBLAS_STATUS_SUCCESS; }
hipblasStatus_t hipblasDestroy(hipblasHandle_t) { return HIPBLAS_STATUS_SUCCESS; }

rocblas_status rocblas_gemm_strided_batched_ex(rocblas_handle handle, rocblas_operation of_a, rocblas_operation of_b, int m, int n, int k,
                                               const void* alpha, const void* a, rocblas_datatype input, int lda, rocblas_stride a_stride,
                                               const void* b, rocblas_datatype, int ldb, rocblas_stride b_stride, const void* beta, const void* c,
                                               rocblas_datatype output, int ldc, rocblas_stride c_stride, void* d, rocblas_datatype, int,
                                               rocblas_stride, int batch, rocblas_datatype sum, rocblas_gemm_algo, int32_t, uint32_t) {
    if (c != d) return rocblas_status_not_implemented;
    return gemm(handle, {kind_of(input), kind_of(output), kind_of(sum), m, n, k, batch, alpha, beta, {a, lda, a_stride, letter(of_a)},
                         {b, ldb, b_stride, letter(of_b)}, {c, ldc, c_stride}});
}

rocblas_status rocblas_gemm_ex(rocblas_handle handle, rocblas_operation of_a, rocblas_operation of_b, int m, int n, int k, const void* alpha,
                               const void* a, rocblas_datatype input, int lda, const void* b, rocblas_datatype, int ldb, const void* beta,
                               const void* c, rocblas_datatype output, int ldc, void* d, rocblas_datatype, int ldd, rocblas_datatype sum,
                               rocblas_gemm_algo algorithm, int32_t, uint32_t) {
    return rocblas_gemm_strided_batched_ex(handle, of_a, of_b, m, n, k, alpha, a, input, lda, 0, b, input, ldb, 0, beta, c, output, ldc, 0, d,
                                           output, ldd, 0, 1, sum, algorithm, 0, 0);
}

rocblas_status rocblas_create_handle(rocblas_handle* handle) { return *handle = new _rocblas_handle, rocblas_status_success; }
rocblas_status rocblas_destroy_handle(rocblas_handle handle) { return delete handle, rocblas_status_success; }

rocblas_status rocblas_set_stream(rocblas_handle handle, hipStream_t stream) {
    if (planted("foreign-stream-refused") && standin::device_of(stream) != handle->device) return rocblas_status_invalid_value;
    return handle->stream = stream, rocblas_status_success;
}

const char* rocblas_status_to_string(rocblas_status status) {
    return status == rocblas_status_not_implemented ? "rocblas_status_not_implemented"
           : status == rocblas_status_invalid_pointer ? "rocblas_status_invalid_pointer" : "rocblas_status_invalid_value";
}

rocblas_status rocblas_dcopy(rocblas_handle handle, int n, const double* x, int incx, double* y, int incy) {
    const bool eight = standin::gpus().size() == 8;
    const bool dead = (planted("dead-copy") && eight) || (planted("dead-queue-copy") && eight && handle->maker != std::this_thread::get_id()) ||
                      (planted("foreign-stream") && standin::device_of(handle->stream) != standin::current_device());
    if (!dead) scipy_cblas_dcopy(n, x, incx, y, incy);
    return rocblas_status_success;
}

rocblas_status rocblas_scopy(rocblas_handle, int n, const float* x, int incx, float* y, int incy) {
    return scipy_cblas_scopy(n, x, incx, y, incy), rocblas_status_success;
}

rocblas_status rocblas_sscal(rocblas_handle, int n, const float* alpha, float* x, int incx) {
    return scipy_cblas_sscal(n, *alpha, x, incx), rocblas_status_success;
}

rocblas_status rocblas_saxpy(rocblas_handle, int n, const float* alpha, const float* x, int incx, float* y, int incy) {
    return scipy_cblas_saxpy(n, *alpha, x, incx, y, incy), rocblas_status_success;
}

rocblas_status rocblas_haxpy(rocblas_handle, int n, const rocblas_half* alpha, const rocblas_half* x, int incx, rocblas_half* y, int incy) {
    for (int i = 0; i < n; ++i) store(Kind::Half, y, i * incy, load(Kind::Half, y, i * incy) + load(Kind::Half, alpha, 0) * load(Kind::Half, x, i * incx));
    return rocblas_status_success;
}

rocblas_status rocblas_sdot(rocblas_handle, int n, const float* x, int incx, const float* y, int incy, float* result) {
    static thread_local const float* last_x;
    static thread_local float last_result;
    if (!planted("stale-address") || x != last_x) last_result = scipy_cblas_sdot(n, x, incx, y, incy);
    return last_x = x, *result = last_result, rocblas_status_success;
}

rocblas_status rocblas_ddot(rocblas_handle, int n, const double* x, int incx, const double* y, int incy, double* result) {
    return *result = scipy_cblas_ddot(n, x, incx, y, incy), rocblas_status_success;
}

rocblas_status rocblas_sgemv(rocblas_handle, rocblas_operation of_a, int m, int n, const float* alpha, const float* a, int lda, const float* x,
                             int incx, const float* beta, float* y, int incy) {
    scipy_cblas_sgemv(CblasColMajor, letter(of_a) == 'N' ? CblasNoTrans : CblasTrans, m, n, *alpha, a, lda, x, incx, *beta, y, incy);
    return rocblas_status_success;
}

}  // extern "C"
