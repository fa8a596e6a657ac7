// needs: opencl
// The few functions of OpenCL are declared here, so that the check compiles without its headers.
#include <dlfcn.h>

#include <cstring>

#include "harness/check.hpp"

using namespace gfx;

namespace {

using Handle = void*;

const char* const source = "kernel void scale(global int* x, int factor) { x[get_global_id(0)] *= factor; }";

// Through the loader, which finds AMD's library as it does for any program.
template <class Result, class... Arguments>
Result call(const char* name, Arguments... arguments) {
    static void* const loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
    void* const function = loader != nullptr ? dlsym(loader, name) : nullptr;
    if (function == nullptr) skipped("the image has no libOpenCL.so.1");
    return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

template <class... Arguments>
void require(const char* name, Arguments... arguments) {
    if (const int status = call<int>(name, arguments...)) failed(format("%s returned %d", name, status));
}

template <class... Arguments>
Handle create(const char* name, Arguments... arguments) {
    int status = 0;
    Handle made = call<Handle>(name, arguments..., &status);
    if (status != 0) failed(format("%s returned %d", name, status));
    return made;
}

Handle gpu_of_amd() {
    const unsigned platform_name = 0x902;
    const unsigned most = 64;
    const std::uint64_t gpus = 4;
    Handle platforms[most] = {};
    Handle devices[most] = {};
    unsigned count = 0;
    require("clGetPlatformIDs", most, platforms, &count);
    for (unsigned index = 0; index < count && index < most; ++index) {
        char name[256] = {};
        require("clGetPlatformInfo", platforms[index], platform_name, sizeof name, name, nullptr);
        if (std::strstr(name, "AMD Accelerated") == nullptr) continue;
        if (call<int>("clGetDeviceIDs", platforms[index], gpus, most, devices, nullptr) != 0 || devices[device().index] == nullptr)
            failed("AMD's OpenCL platform has no device");
        return devices[device().index];
    }
    failed("AMD's OpenCL platform does not start");
}

}  // namespace

GFX_CHECK("opencl-kernel", "OpenCL compiles a kernel, and it multiplies a buffer rightly.", "quick") {
    step("scale 1000 integers", [] {
        const std::uint64_t copy_from_host = 1 << 5;
        const int factor = -7;
        std::vector<int> values(1000);
        for (std::size_t index = 0; index < values.size(); ++index) values[index] = static_cast<int>(index);
        const std::size_t count = values.size();
        const std::size_t bytes = count * sizeof(int);

        Handle gpu = gpu_of_amd();
        Handle context = create("clCreateContext", nullptr, 1U, &gpu, nullptr, nullptr);
        Handle queue = create("clCreateCommandQueue", context, gpu, std::uint64_t{0});
        Handle buffer = create("clCreateBuffer", context, copy_from_host, bytes, values.data());
        Handle program = create("clCreateProgramWithSource", context, 1U, &source, nullptr);
        require("clBuildProgram", program, 1U, &gpu, "", nullptr, nullptr);
        Handle kernel = create("clCreateKernel", program, "scale");
        require("clSetKernelArg", kernel, 0U, sizeof buffer, &buffer);
        require("clSetKernelArg", kernel, 1U, sizeof factor, &factor);
        require("clEnqueueNDRangeKernel", queue, kernel, 1U, nullptr, &count, nullptr, 0U, nullptr, nullptr);
        require("clEnqueueReadBuffer", queue, buffer, 1U, std::size_t{0}, bytes, values.data(), 0U, nullptr, nullptr);
        for (std::size_t index = 0; index < count; ++index) {
            const int wanted = factor * static_cast<int>(index);
            expect(values[index] == wanted, format("element %zu is %d; expected %d", index, values[index], wanted));
        }
    });
}
