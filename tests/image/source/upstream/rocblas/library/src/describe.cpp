#include <hip/hip_runtime.h>

#include <cstdio>

__global__ void scale(float* values) { values[threadIdx.x] *= 2; }

#ifdef USE_TENSILE_HOST
#define CLIENT "host"
#else
#define CLIENT "old client"
#endif

// Loading the library shows how it was built.
__attribute__((constructor)) static void describe() { std::puts("as released, " CLIENT ", " LOGIC); }
