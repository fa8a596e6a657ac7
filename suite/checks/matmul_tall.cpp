// needs: hipblaslt
#include "support/hipblaslt.hpp"
#include "support/tall.hpp"

using namespace gfx;

GFX_CHECK("matmul-tall", "On RDNA 4, hipBLASLt is right with more columns than its narrowest tiles can cover.", "deadline=900") {
    require_short_grids();
    const Hipblaslt hipblaslt;
    const Precision single = {Type::F32, Type::F32, Type::F32};
    hipblaslt.matmul_step({single, "NN", 2, 600000, 2}, 1);
    hipblaslt.matmul_step(refusable({single, "NN", 2, 1048577, 2}), 1);
    hipblaslt.matmul_step(refusable({single, "TN", 2, 2, 2, 65537}), 1);
    if (emulating()) return;
    hipblaslt.matmul_step({single, "NN", 2, 1048576, 2}, 1);
    for (Type type : {Type::F16, Type::BF16})
        for (const char* transposes : transposes_of(type)) hipblaslt.matmul_step({{type, type, Type::F32}, transposes, 16, 2200000, 16}, 1);
}
