// Runs choose_by_flags from each code object that is named, and prints whether it chose rightly.
#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>

#define OK(call) \
    if ((call) != hipSuccess) std::abort()

int main(int count, char** paths) {
    const int threads = 256, size = 8 * threads;
    bool* flags;
    int *chosen, *crowded;
    OK(hipMallocManaged(&flags, size));
    OK(hipMallocManaged(&chosen, size * sizeof(int)));
    OK(hipMallocManaged(&crowded, threads * sizeof(int)));
    for (int i = 0; i < size; ++i) flags[i] = i / 8 >> i % 8 & 1;
    for (int file = 1; file < count; ++file) {
        hipModule_t module;
        hipFunction_t kernel;
        void* arguments[] = {&flags, &chosen, &crowded};
        OK(hipMemset(chosen, 0xff, size * sizeof(int)));
        OK(hipModuleLoad(&module, paths[file]));
        OK(hipModuleGetFunction(&kernel, module, "choose_by_flags"));
        OK(hipModuleLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, nullptr, arguments, nullptr));
        OK(hipDeviceSynchronize());
        int wrong = 0;
        for (int i = 0; i < size; ++i) wrong += chosen[i] != (flags[i] ? 100 + i % 8 : __builtin_popcount(i / 8));
        std::printf("%s is %s\n", paths[file], wrong ? "wrong" : "right");
    }
}
