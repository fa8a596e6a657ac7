#include <hip/hip_runtime_api.h>

#include <cstdio>

void saxpy(int n, float a, const float* x, float* y);

int main() {
    const int n = 256;
    float host[2 * n], *device = nullptr;
    for (int i = 0; i < n; i++) host[i] = i, host[n + i] = 1;
    if (hipMalloc(&device, sizeof host) || hipMemcpy(device, host, sizeof host, hipMemcpyHostToDevice)) return 1;
    saxpy(n, 2, device, device + n);
    if (hipMemcpy(host, device, sizeof host, hipMemcpyDeviceToHost)) return 1;
    int wrong = 0;
    for (int i = 0; i < n; i++) wrong += host[n + i] != 2 * i + 1;
    std::printf("%d of %d wrong\n", wrong, n);
}
