// Prints cube roots, which come from the device libraries.
#include <hip/hip_runtime.h>

#include <cstdio>

__global__ void roots(float* x) { x[threadIdx.x] = cbrtf(8.f * threadIdx.x * threadIdx.x * threadIdx.x); }

int main() {
    float *on_device, x[4];
    if (hipMalloc(&on_device, sizeof x) != hipSuccess) return 1;
    roots<<<1, 4>>>(on_device);
    if (hipMemcpy(x, on_device, sizeof x, hipMemcpyDeviceToHost) != hipSuccess) return 1;
    std::printf("%g %g %g %g\n", x[0], x[1], x[2], x[3]);
}
