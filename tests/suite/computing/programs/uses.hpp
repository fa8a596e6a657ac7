// What the programs share that each use one part of the HIP runtime, named by the first argument, and print what came of it.
#pragma once

#include <hip/hip_runtime.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>

#define HIP(call) \
    if (const hipError_t status = call) std::printf("%s: %s\n", #call, hipGetErrorName(status)), std::exit(1)

extern "C" __global__ void add(int* out, int amount) { *out += amount; }
extern "C" __global__ void copy_one(int* out, const int* in) { *out = *in; }

using Uses = std::map<std::string, std::function<void()>>;

namespace {

int* pinned(int count = 1) {
    int* memory;
    HIP(hipHostMalloc(&memory, count * sizeof(int), 0));
    for (int i = 0; i < count; ++i) memory[i] = 0;
    return memory;
}

int* on_device(int count = 1) {
    int* memory;
    HIP(hipMalloc(&memory, count * sizeof(int)));
    HIP(hipMemset(memory, 0, count * sizeof(int)));
    HIP(hipDeviceSynchronize());
    return memory;
}

hipStream_t stream(unsigned flags = hipStreamNonBlocking) {
    hipStream_t made;
    HIP(hipStreamCreateWithFlags(&made, flags));
    return made;
}

void order(hipStream_t first, hipStream_t then) {
    hipEvent_t event;
    HIP(hipEventCreate(&event));
    HIP(hipEventRecord(event, first));
    HIP(hipStreamWaitEvent(then, event, 0));
}

void show(const int* values, int count = 1) {
    HIP(hipDeviceSynchronize());
    std::printf("result:");
    for (int i = 0; i < count; ++i) std::printf(" %d", values[i]);
    std::puts("");
}

void show(std::initializer_list<int> values) { show(values.begin(), values.size()); }

void touch(int* address) {
    add<<<1, 1>>>(address, 1);
    (void)hipDeviceSynchronize();
}

}  // namespace
