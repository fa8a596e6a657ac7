#include <hip/hip_runtime.h>

__global__ void saxpy_kernel(float a, const float* x, float* y) { y[threadIdx.x] += a * x[threadIdx.x]; }

void saxpy(int n, float a, const float* x, float* y) { saxpy_kernel<<<1, n>>>(a, x, y); }
