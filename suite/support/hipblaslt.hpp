// hipBLASLt, for checks that say "needs: hipblaslt".
#pragma once

#include <hipblaslt/hipblaslt.h>

#include "support/gemm.hpp"
#include "support/owned.hpp"

// Ends the step unless the hipBLASLt call succeeds.
#define GFX_HIPBLASLT(call) ::gfx::require_hipblaslt((call), #call)

namespace gfx {

void require_hipblaslt(hipblasStatus_t status, const char* call);

class Hipblaslt {
public:
    Hipblaslt();
    operator hipblasLtHandle_t() const { return handle_; }

    // With the algorithm that the heuristic puts first. The step fails if it offers none.
    void matmul(const Gemm& gemm, const Buffer& a, const Buffer& b, Buffer& c) const;
    // A step, named by the problem, that runs verify_gemm on this handle.
    void matmul_step(const Gemm& gemm, int runs = 2) const;

private:
    Owned<hipblasLtHandle_t, hipblasStatus_t, hipblasLtDestroy> handle_;
};

}  // namespace gfx
