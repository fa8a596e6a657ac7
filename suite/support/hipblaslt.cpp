#include "support/hipblaslt.hpp"

#include "support/scalar.hpp"

namespace gfx {
namespace {

const std::uint64_t workspace_limit = 32 << 20;

hipDataType datatype(Type type) {
    switch (type) {
        case Type::F16: return HIP_R_16F;
        case Type::BF16: return HIP_R_16BF;
        case Type::F32: return HIP_R_32F;
        case Type::I8: return HIP_R_8I;
        case Type::I32: return HIP_R_32I;
        default: failed(format("a fault of the check itself: hipBLASLt with %s", name_of(type)));
    }
}

struct Layout : Owned<hipblasLtMatrixLayout_t, hipblasStatus_t, hipblasLtMatrixLayoutDestroy> {
    Layout(Type type, const Gemm::Matrix& matrix, std::int32_t batch) {
        const std::int64_t stride = matrix.stride;
        GFX_HIPBLASLT(hipblasLtMatrixLayoutCreate(&raw, datatype(type), matrix.rows, matrix.columns, matrix.leading));
        GFX_HIPBLASLT(hipblasLtMatrixLayoutSetAttribute(raw, HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batch, sizeof batch));
        GFX_HIPBLASLT(hipblasLtMatrixLayoutSetAttribute(raw, HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride, sizeof stride));
    }
};

}  // namespace

void require_hipblaslt(hipblasStatus_t status, const char* call) {
    if (status == HIPBLAS_STATUS_ALLOC_FAILED) out_of_memory(format("%s could not allocate memory", call));
    if (status != HIPBLAS_STATUS_SUCCESS) failed(format("%s returned hipBLAS status %d", call, status));
}

Hipblaslt::Hipblaslt() { require_hipblaslt(hipblasLtCreate(&handle_.raw), "hipblasLtCreate"); }

void Hipblaslt::matmul(const Gemm& gemm, const Buffer& a, const Buffer& b, Buffer& c) const {
    const Type compute = gemm.types.compute;
    Owned<hipblasLtMatmulDesc_t, hipblasStatus_t, hipblasLtMatmulDescDestroy> product;
    GFX_HIPBLASLT(hipblasLtMatmulDescCreate(&product.raw, compute == Type::I32 ? HIPBLAS_COMPUTE_32I : HIPBLAS_COMPUTE_32F, datatype(compute)));
    for (int i = 0; i < 2; ++i) {
        const std::int32_t operation = gemm.transposes[i] == 'N' ? HIPBLAS_OP_N : HIPBLAS_OP_T;
        GFX_HIPBLASLT(hipblasLtMatmulDescSetAttribute(product, i ? HIPBLASLT_MATMUL_DESC_TRANSB : HIPBLASLT_MATMUL_DESC_TRANSA, &operation, sizeof operation));
    }
    const Layout of_a(gemm.types.input, gemm.a(), gemm.batch), of_b(gemm.types.input, gemm.b(), gemm.batch);
    const Layout of_c(gemm.types.output, gemm.c(), gemm.batch);

    Owned<hipblasLtMatmulPreference_t, hipblasStatus_t, hipblasLtMatmulPreferenceDestroy> preference;
    GFX_HIPBLASLT(hipblasLtMatmulPreferenceCreate(&preference.raw));
    GFX_HIPBLASLT(hipblasLtMatmulPreferenceSetAttribute(preference, HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &workspace_limit, sizeof workspace_limit));
    hipblasLtMatmulHeuristicResult_t best = {};
    int offered = 0;
    require_hipblaslt(hipblasLtMatmulAlgoGetHeuristic(handle_, product, of_a, of_b, of_c, of_c, preference, 1, &best, &offered),
                      "hipblasLtMatmulAlgoGetHeuristic");
    if (offered == 0 && gemm.may_refuse) unsupported("hipBLASLt refuses it");
    if (offered == 0) failed("hipBLASLt has no kernel for this on " + device().processor);

    const Buffer workspace(Type::U8, best.workspaceSize);
    const Scalar alpha(compute, gemm.alpha), beta(compute, gemm.beta);
    require_hipblaslt(hipblasLtMatmul(handle_, product, alpha.as(), a.data(), of_a, b.data(), of_b, beta.as(), c.data(), of_c, c.data(),
                                      of_c, &best.algo, workspace.data(), workspace.bytes(), nullptr),
                      "hipblasLtMatmul");
    workspace.expect_guards("the workspace");
}

void Hipblaslt::matmul_step(const Gemm& problem, int runs) const {
    step(problem.label(), [&] {
        verify_gemm(problem, [&](const Gemm& gemm, const Buffer& a, const Buffer& b, Buffer& c) { matmul(gemm, a, b, c); }, runs);
    });
}

}  // namespace gfx
