// As in rocBLAS 4.0, the guard hides a helper that is called on both sides of it.
// The guard stands on the same line as there.



#pragma once

#ifdef USE_TENSILE_HOST

#include "rocblas_gemm_ex.hpp"
#endif
