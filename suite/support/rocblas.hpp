// rocBLAS, for checks that say "needs: rocblas".
#pragma once

#include "support/gemm.hpp"

#if __has_include(<rocblas/rocblas.h>)
#include <rocblas/rocblas.h>
#else
#include <rocblas.h>
#endif

// Ends the step unless the rocBLAS call succeeds.
#define GFX_ROCBLAS(call) ::gfx::require_rocblas((call), #call)

namespace gfx {

void require_rocblas(rocblas_status status, const char* call);

rocblas_operation operation_of(char letter);
rocblas_datatype datatype_of(Type type);

// rocBLAS has other kernels for each. A listed batch comes as a list of pointers.
enum class Batch { Single, Strided, Listed };

Buffer pointers_into(const Buffer& buffer, long stride, int count);

// A handle on the device that is current when it is made.
class Rocblas {
public:
    Rocblas();
    Rocblas(const Rocblas&) = delete;
    ~Rocblas();
    operator rocblas_handle() const { return handle_; }

    // By the function that a program would use: sgemm and its kin, their strided_batched forms, or gemm_ex for mixed types.
    void gemm(const Gemm& gemm, const Buffer& a, const Buffer& b, Buffer& c) const;
    // A step, named by the problem, that runs verify_gemm on this handle.
    void gemm_step(const Gemm& gemm, int runs = 2) const;

private:
    rocblas_handle handle_ = nullptr;
};

}  // namespace gfx
