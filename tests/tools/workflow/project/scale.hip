// The smallest project with a kernel and a test that checks its numbers.
#include <hip/hip_runtime.h>

__global__ void scale(float* value) { *value *= 2; }

int main() {
    float value = 21, *device = nullptr;
    if (hipMalloc(&device, sizeof value) != hipSuccess) return 2;
    if (hipMemcpy(device, &value, sizeof value, hipMemcpyHostToDevice) != hipSuccess) return 2;
    scale<<<1, 1>>>(device);
    if (hipMemcpy(&value, device, sizeof value, hipMemcpyDeviceToHost) != hipSuccess) return 2;
    return value == 42 ? 0 : 1;
}
