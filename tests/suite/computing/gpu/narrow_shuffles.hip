// The suite's own kernels, as a port from CUDA would have them: a shuffle reaches only 32 lanes.
#include <hip/hip_runtime.h>

#define __shfl_xor(value, distance) __shfl_xor(value, distance, 32)

#include "kernels/quantize.hpp"
