#include <hip/hip_runtime.h>

extern "C" __global__ void Cijk_Ailk_Bljk_SB(float* c) { c[threadIdx.x] = 0; }
