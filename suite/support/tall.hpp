// For checks of products that need more than 65,536 blocks on y or z.
#pragma once

#include "support/gemm.hpp"

namespace gfx {

inline void require_short_grids() {
    if (device().processor.compare(0, 5, "gfx12") != 0) inapplicable("only RDNA 4 stops at 65,536 blocks on y and z");
}

// An error is then as good as the right answer.
inline Gemm refusable(Gemm gemm, bool may_refuse = true) {
    gemm.may_refuse = may_refuse;
    return gemm;
}

}  // namespace gfx
