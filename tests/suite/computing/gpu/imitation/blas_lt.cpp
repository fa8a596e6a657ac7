// The functions of hipBLASLt that the suite calls.
#include <hipblaslt/hipblaslt-ext-op.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "imitation.hpp"

using namespace imitation;

namespace {

struct Layout {
    Kind kind;
    int rows, columns;
    std::int64_t leading, stride = 0;
    std::int32_t batch = 1;
};

struct Description {
    Kind sum;
    char operations[2] = {'N', 'N'};
};

const hipblasStatus_t done = HIPBLAS_STATUS_SUCCESS;

Kind kind_of(hipDataType type) {
    return type == HIP_R_16F ? Kind::Half : type == HIP_R_16BF ? Kind::Brain : type == HIP_R_8I ? Kind::Int8 : type == HIP_R_32I ? Kind::Int32 : Kind::Single;
}

Layout& layout(hipblasLtMatrixLayout_t handle) { return *reinterpret_cast<Layout*>(handle); }
Description& description(hipblasLtMatmulDesc_t handle) { return *reinterpret_cast<Description*>(handle); }

}  // namespace

extern "C" {

// Nothing catches what a library throws while it starts.
hipblasStatus_t hipblasLtCreate(hipblasLtHandle_t*) {
    if (planted("ext-op-abort")) [&]() noexcept { std::rethrow_exception(std::make_exception_ptr(std::runtime_error("ExtOpMasterLibrary: bad library"))); }();
    return done;
}

hipblasStatus_t hipblasLtDestroy(const hipblasLtHandle_t) { return done; }
hipblasStatus_t hipblasLtGetVersion(hipblasLtHandle_t, int* version) { return *version = 1, done; }

hipblasStatus_t hipblasLtMatrixLayoutCreate(hipblasLtMatrixLayout_t* made, hipDataType type, uint64_t rows, uint64_t columns, int64_t leading) {
    return *made = reinterpret_cast<hipblasLtMatrixLayout_t>(new Layout{kind_of(type), static_cast<int>(rows), static_cast<int>(columns), leading}), done;
}

hipblasStatus_t hipblasLtMatrixLayoutSetAttribute(hipblasLtMatrixLayout_t handle, hipblasLtMatrixLayoutAttribute_t attribute, const void* value, size_t size) {
    std::memcpy(attribute == HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT ? static_cast<void*>(&layout(handle).batch) : &layout(handle).stride, value, size);
    return done;
}

hipblasStatus_t hipblasLtMatrixLayoutDestroy(const hipblasLtMatrixLayout_t handle) { return delete &layout(handle), done; }

hipblasStatus_t hipblasLtMatmulDescCreate(hipblasLtMatmulDesc_t* made, hipblasComputeType_t, hipDataType scale) {
    return *made = reinterpret_cast<hipblasLtMatmulDesc_t>(new Description{kind_of(scale)}), done;
}

hipblasStatus_t hipblasLtMatmulDescSetAttribute(hipblasLtMatmulDesc_t handle, hipblasLtMatmulDescAttributes_t attribute, const void* value, size_t) {
    description(handle).operations[attribute == HIPBLASLT_MATMUL_DESC_TRANSB] = *static_cast<const int32_t*>(value) == HIPBLAS_OP_N ? 'N' : 'T';
    return done;
}

hipblasStatus_t hipblasLtMatmulDescDestroy(const hipblasLtMatmulDesc_t handle) { return delete &description(handle), done; }
hipblasStatus_t hipblasLtMatmulPreferenceCreate(hipblasLtMatmulPreference_t*) { return done; }
hipblasStatus_t hipblasLtMatmulPreferenceDestroy(const hipblasLtMatmulPreference_t) { return done; }
hipblasStatus_t hipblasLtMatmulPreferenceSetAttribute(hipblasLtMatmulPreference_t, hipblasLtMatmulPreferenceAttributes_t, const void*, size_t) { return done; }

hipblasStatus_t hipblasLtMatmulAlgoGetHeuristic(hipblasLtHandle_t, hipblasLtMatmulDesc_t, hipblasLtMatrixLayout_t, hipblasLtMatrixLayout_t,
                                                hipblasLtMatrixLayout_t, hipblasLtMatrixLayout_t, hipblasLtMatmulPreference_t, int,
                                                hipblasLtMatmulHeuristicResult_t[], int* offered) {
    return *offered = 1, done;
}

hipblasStatus_t hipblasLtMatmul(hipblasLtHandle_t, hipblasLtMatmulDesc_t how, const void* alpha, const void* a, hipblasLtMatrixLayout_t of_a,
                                const void* b, hipblasLtMatrixLayout_t of_b, const void* beta, const void* c, hipblasLtMatrixLayout_t of_c, void* d,
                                hipblasLtMatrixLayout_t, const hipblasLtMatmulAlgo_t*, void*, size_t, hipStream_t) {
    const Layout &left = layout(of_a), &right = layout(of_b), &out = layout(of_c);
    const char* const operations = description(how).operations;
    const Product product = {left.kind, out.kind, description(how).sum, out.rows, out.columns, operations[0] == 'N' ? left.columns : left.rows,
                             out.batch, alpha, beta, {a, left.leading, left.stride, operations[0]},
                             {b, right.leading, right.stride, operations[1]}, {c, out.leading, out.stride}};
    return c == d ? (multiply(product), done) : HIPBLAS_STATUS_NOT_SUPPORTED;
}

hipblasStatus_t hipblasltExtSoftmax(hipDataType, uint32_t m, uint32_t n, uint32_t, void* output, void* input, hipStream_t) {
    for (uint32_t row = 0; row < m; ++row) {
        const float* x = static_cast<float*>(input) + row * n;
        float *y = static_cast<float*>(output) + row * n, sum = 0;
        const float top = *std::max_element(x, x + n);
        for (uint32_t i = 0; i < n; ++i) sum += y[i] = std::exp(x[i] - top);
        for (uint32_t i = 0; i < n; ++i) y[i] /= sum;
    }
    return done;
}

hipblasStatus_t hipblasltExtLayerNorm(hipDataType, void* output, void* means, void* inverses, void* input, uint32_t m, uint32_t n, float epsilon,
                                      void* gamma, void* beta, hipStream_t) {
    for (uint32_t row = 0; row < m; ++row) {
        const float* x = static_cast<float*>(input) + row * n;
        float sum = 0, squares = 0;
        for (uint32_t i = 0; i < n; ++i) sum += x[i], squares += x[i] * x[i];
        const float mean = static_cast<float*>(means)[row] = sum / n;
        const float inverse = static_cast<float*>(inverses)[row] = 1 / std::sqrt(squares / n - mean * mean + epsilon);
        for (uint32_t i = 0; i < n; ++i)
            static_cast<float*>(output)[row * n + i] = (x[i] - mean) * inverse * static_cast<float*>(gamma)[i] + static_cast<float*>(beta)[i];
    }
    return done;
}

hipblasStatus_t hipblasltExtAMax(const hipDataType, const hipDataType, void* output, void* input, uint32_t m, uint32_t n, hipStream_t) {
    const auto range = std::minmax_element(static_cast<float*>(input), static_cast<float*>(input) + m * n);
    return *static_cast<float*>(output) = std::max(-*range.first, *range.second), done;
}

}  // extern "C"
