// A user's program that ignores every status, as many do. Its argument says what it gets wrong.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstring>
#include <unistd.h>

extern "C" __global__ void __launch_bounds__(256) twice(float* x) { x[threadIdx.x] *= 2; }

int main(int count, char** arguments) {
    const auto asked = [&](const char* word) { return std::strcmp(arguments[1], word) == 0; };
    hipDeviceProp_t card;
    (void)hipGetDeviceProperties(&card, 0);
    std::printf("on %s\n", card.gcnArchName);
    for (int i = 2; i < count; ++i) std::printf("argument [%s]\n", arguments[i]);
    std::fflush(stdout);
    float* x = nullptr;
    (void)hipMalloc(&x, 1024);
    if (asked("idle")) return 0;
    twice<<<1, 256>>>(x);
    if (asked("threads")) twice<<<1, 512>>>(x);
    if (asked("empty")) twice<<<0, 256>>>(x);
    if (asked("grid")) twice<<<1 << 24, 256>>>(x);
    if (asked("shared")) twice<<<1, 256, 65537>>>(x);
    if (asked("overrun")) (void)hipMemset(x, 1, 1025);
    if (asked("write")) std::fclose(std::fopen("made", "w"));
    if (asked("hang")) pause();
    return asked("exit") ? 7 : 0;
}
