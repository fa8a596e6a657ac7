// needs: rocblas
// The ways in which GEMM has been reported wrong, on gfx803 above all. Each came with a success status.
#include "support/rocblas.hpp"

using namespace gfx;

namespace {

const Precision single = {Type::F32, Type::F32, Type::F32};

rocblas_operation operation(char letter) { return letter == 'N' ? rocblas_operation_none : rocblas_operation_transpose; }

}  // namespace

// Kernels that reorder their work groups (_WGM8 in the name) are chosen from about 768 rows on.
GFX_CHECK("gemm-large", "GEMM is right at sizes that choose the large-tile kernels.", "deadline=300") {
    named_for("large-tile", "*_MT@(64|96|[1-9][0-9][0-9])x@(64|96|[1-9][0-9][0-9])x*");
    const Rocblas rocblas;
    for (Type type : {Type::F32, Type::F64, Type::F16})
        for (const char* transposes : transposes_of(type)) {
            rocblas.gemm_step({{type, type, type}, transposes, 768, 768, emulating() ? 40 : 96}, repeats(10));
            if (type == Type::F32 || long_run()) rocblas.gemm_step({{type, type, type}, transposes, 2048, 1031, emulating() ? 20 : 64}, repeats(4));
        }
}

// A long sum is split over work groups, which add into C or gather in a workspace. If either is stale, only the first call is right.
GFX_CHECK("gemm-split-k", "GEMM with a long inner dimension stays right when its workspace is used again.", "deadline=300") {
    named_for("split-K", "*_GSU@([2-9]|[1-9]+([0-9]))_*");
    const Rocblas rocblas;
#if ROCBLAS_VERSION_MAJOR >= 5
    // No longer the default, and the kernels that add into C need it.
    GFX_ROCBLAS(rocblas_set_atomics_mode(rocblas, rocblas_atomics_allowed));
#endif
    // Without Tensile's assembly kernels, only the mixed types have any.
    const Precision mixed = {Type::F16, Type::F32, Type::F32};
    for (const Precision& types : {single, mixed})
        for (const char* transposes : transposes_of(types.input)) rocblas.gemm_step({types, transposes, 40, 72, 800}, repeats());
    // Sizes that are tuned to use the workspace: the first from gfx900 to gfx90a, and the second on gfx942.
    rocblas.gemm_step({mixed, "NT", 32, 32, 3328}, repeats());
    rocblas.gemm_step({single, "NN", 4, 64, 1568}, repeats());
    const int side = emulating() ? 128 : 768;
    rocblas.gemm_step({single, "NN", side, side, 3072}, repeats(20));
    rocblas.gemm_step({single, "TN", 40, 72, 800, 1, 0, 1, 1}, repeats());
}

// The race shows only while the queue is full, so each matrix of a batch gets a call of its own, with no wait between.
GFX_CHECK("gemm-tiny", "Tiny products, down to 1x1x1, are right when they are queued back to back.", "") {
    const Rocblas rocblas;
    const auto one_by_one = [&](const Gemm& gemm, const Buffer& a, const Buffer& b, Buffer& c) {
        const float alpha = gemm.alpha, beta = gemm.beta;
        for (int item = 0; item < gemm.batch; ++item)
            GFX_ROCBLAS(rocblas_sgemm(rocblas, operation(gemm.transposes[0]), operation(gemm.transposes[1]), gemm.m, gemm.n, gemm.k,
                                      &alpha, a.as<float>() + item * gemm.a().stride, gemm.a().leading,
                                      b.as<float>() + item * gemm.b().stride, gemm.b().leading, &beta,
                                      c.as<float>() + item * gemm.c().stride, gemm.c().leading));
    };
    for (const char* transposes : transposes_of(Type::F32))
        for (int size : {1, 2, 3, 8, 17, 47}) {
            const Gemm problem = {single, transposes, size, size, size, 128, 0, 1, size % 2};
            step(problem.label(), [&] { verify_gemm(problem, one_by_one, repeats(10)); });
        }
}

// Twenty repeats have missed a kernel that is wrong in one call of seven.
GFX_CHECK("gemm-repeat", "Single-precision GEMM stays right over hundreds of calls in one process.", "deadline=300") {
    const Rocblas rocblas;
    for (const char* transposes : transposes_of(Type::F32)) rocblas.gemm_step({single, transposes, 96, 64, 144}, repeats(300));
    rocblas.gemm_step({single, "NN", 256, 256, 256}, repeats(300));
}
