#include "rocblas_gemm_ext2.hpp"

int gemm_ext2() { return validate_arguments(); }
