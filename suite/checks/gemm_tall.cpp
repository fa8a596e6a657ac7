// needs: rocblas
#include "support/rocblas.hpp"
#include "support/tall.hpp"

using namespace gfx;

GFX_CHECK("gemm-tall", "On RDNA 4, GEMM is right with millions of columns, and with a batch of over 65,536.", "deadline=900") {
    require_short_grids();
    const Rocblas rocblas;
    for (const Precision& types : gemm_precisions()) {
        if (emulating() && types.input != Type::F32) continue;
        // gemm_ex has no kernels but Tensile's.
        const bool is_mixed = types.input != types.compute;
        // Too many for tiles of 64 columns, and then for tiles of 256.
        rocblas.gemm_step(refusable({types, "NN", 2, 4200000, 2}, is_mixed), 1);
        if (rehearsing() || long_run()) rocblas.gemm_step(refusable({types, "NT", 2, 17000000, 2}, is_mixed), 1);
        rocblas.gemm_step({types, "TN", 2, 2, 2, 65600}, 1);
    }
}
