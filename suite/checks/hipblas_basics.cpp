// needs: hipblas
#include "support/gemm.hpp"
#include "support/scalar.hpp"

#if __has_include(<hipblas/hipblas.h>)
#include <hipblas/hipblas.h>
#else
#include <hipblas.h>
#endif

using namespace gfx;

namespace {

void require(hipblasStatus_t status, const char* call) {
    if (status == HIPBLAS_STATUS_ALLOC_FAILED) out_of_memory(format("%s could not allocate memory", call));
    if (status != HIPBLAS_STATUS_SUCCESS) failed(format("%s returned hipBLAS status %d", call, status));
}

hipblasOperation_t operation(char letter) { return letter == 'N' ? HIPBLAS_OP_N : HIPBLAS_OP_T; }

template <typename T, typename Function>
void gemm_steps(hipblasHandle_t handle, Type type, Function function) {
    for (const char* transposes : transposes_of(type))
        for (int batch : {1, 3}) {
            const Gemm problem = {{type, type, type}, transposes, 48, 40, 72, batch};
            step(problem.label(), [&] {
                verify_gemm(problem, [&](const Gemm& gemm, const Buffer& a, const Buffer& b, Buffer& c) {
                    const Scalar alpha(type, gemm.alpha), beta(type, gemm.beta);
                    require(function(handle, operation(transposes[0]), operation(transposes[1]), gemm.m, gemm.n, gemm.k,
                                     alpha.as<T>(), a.as<T>(), gemm.a().leading, gemm.a().stride, b.as<T>(), gemm.b().leading,
                                     gemm.b().stride, beta.as<T>(), c.as<T>(), gemm.c().leading, gemm.c().stride, gemm.batch),
                            "hipBLAS's gemm");
                });
            });
        }
}

}  // namespace

GFX_CHECK("hipblas-gemm", "hipBLAS reaches rocBLAS, and multiplies f16, f32 and f64 matrices with every transpose.", "quick") {
    hipblasHandle_t handle = nullptr;
    require(hipblasCreate(&handle), "hipblasCreate");
    gemm_steps<float>(handle, Type::F32, hipblasSgemmStridedBatched);
    gemm_steps<double>(handle, Type::F64, hipblasDgemmStridedBatched);
    gemm_steps<hipblasHalf>(handle, Type::F16, hipblasHgemmStridedBatched);
    require(hipblasDestroy(handle), "hipblasDestroy");
}
