// What PyTorch calls in two libraries that this build lacks. A program gets here only by asking for one of them.
#include <ATen/native/hip/ck_bgemm.h>
#include <ATen/native/hip/ck_gemm.h>

#include <hipblaslt/hipblaslt-ext.hpp>

namespace {

[[noreturn]] void refuse(const char* library) {
    C10_THROW_ERROR(NotImplementedError,
                    c10::str("This PyTorch is built without ", library, ". Use torch.backends.cuda.preferred_blas_library(\"cublas\")."));
}

}  // namespace

#define WITHOUT_CK(function, type, arguments) \
    template <>                               \
    void function<type>(arguments(type)) {    \
        refuse("Composable Kernel");          \
    }

namespace at::native {
WITHOUT_CK(gemm_internal_ck, double, CUDABLAS_GEMM_ARGTYPES)
WITHOUT_CK(gemm_internal_ck, float, CUDABLAS_GEMM_ARGTYPES)
WITHOUT_CK(gemm_internal_ck, Half, CUDABLAS_GEMM_ARGTYPES)
WITHOUT_CK(gemm_internal_ck, BFloat16, CUDABLAS_GEMM_ARGTYPES)
WITHOUT_CK(bgemm_internal_ck, BFloat16, CUDABLAS_BGEMM_ARGTYPES)
}  // namespace at::native

namespace hipblaslt_ext {

hipblasStatus_t getAllAlgos(hipblasLtHandle_t, GemmType, hipblasOperation_t, hipblasOperation_t, hipDataType, hipDataType, hipDataType,
                            hipDataType, hipblasComputeType_t, std::vector<hipblasLtMatmulHeuristicResult_t>&) {
    refuse("hipBLASLt");
}

int getIndexFromAlgo(hipblasLtMatmulAlgo_t&) { refuse("hipBLASLt"); }

hipblasStatus_t matmulIsAlgoSupported(hipblasLtHandle_t, hipblasLtMatmulDesc_t, const void*, hipblasLtMatrixLayout_t,
                                      hipblasLtMatrixLayout_t, const void*, hipblasLtMatrixLayout_t, hipblasLtMatrixLayout_t,
                                      hipblasLtMatmulAlgo_t&, size_t&) {
    refuse("hipBLASLt");
}

}  // namespace hipblaslt_ext

// By their symbols, so that no signature has to be repeated.
#define WITHOUT_HIPBLASLT(name)                  \
    void without##name() asm("hipblasLt" #name); \
    void without##name() { refuse("hipBLASLt"); }

WITHOUT_HIPBLASLT(Create)
WITHOUT_HIPBLASLT(Destroy)
WITHOUT_HIPBLASLT(Matmul)
WITHOUT_HIPBLASLT(MatmulAlgoGetHeuristic)
WITHOUT_HIPBLASLT(MatmulDescCreate)
WITHOUT_HIPBLASLT(MatmulDescDestroy)
WITHOUT_HIPBLASLT(MatmulDescSetAttribute)
WITHOUT_HIPBLASLT(MatmulPreferenceCreate)
WITHOUT_HIPBLASLT(MatmulPreferenceDestroy)
WITHOUT_HIPBLASLT(MatmulPreferenceSetAttribute)
WITHOUT_HIPBLASLT(MatrixLayoutCreate)
WITHOUT_HIPBLASLT(MatrixLayoutDestroy)
WITHOUT_HIPBLASLT(MatrixLayoutSetAttribute)
