// work launches|sort|copy N: prints the seconds that the GPU takes, and those that the host takes for the same.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <rocprim/device/device_radix_sort.hpp>
#include <string>
#include <vector>

#define OK(call) \
    if ((call) != hipSuccess) std::exit(1)

__global__ void count(unsigned* numbers) { ++numbers[threadIdx.x]; }

// The least of three. The first also decodes the kernels.
template <class Work>
double seconds(Work work) {
    std::chrono::duration<double> least = std::chrono::hours(1);
    for (int run = 0; run < 3; ++run) {
        const auto start = std::chrono::steady_clock::now();
        work();
        OK(hipDeviceSynchronize());
        least = std::min<std::chrono::duration<double>>(least, std::chrono::steady_clock::now() - start);
    }
    return least.count();
}

int main(int, char** words) {
    const std::string what = words[1];
    const size_t size = std::strtoull(words[2], nullptr, 10), length = what == "launches" ? 64 : size, bytes = 4 * length;
    std::vector<unsigned> given(length), wanted(length), found(length);
    std::generate(given.begin(), given.end(), std::minstd_rand());
    unsigned *in, *out;
    OK(hipMalloc(&in, bytes));
    OK(hipMalloc(&out, bytes));
    const auto upload = [&] { OK(hipMemcpy(in, given.data(), bytes, hipMemcpyHostToDevice)); };
    const auto download = [&](const unsigned* from) { OK(hipMemcpy(found.data(), from, bytes, hipMemcpyDeviceToHost)); };
    double on_gpu = 0, on_host = 0;
    if (what == "launches") {
        on_gpu = seconds([&] {
            upload();
            for (size_t launch = 0; launch < size; ++launch) count<<<1, 64>>>(in);
            download(in);
        });
        std::transform(given.begin(), given.end(), wanted.begin(), [&](unsigned number) { return number + size; });
    } else if (what == "sort") {
        size_t room = 0;
        void* workspace = nullptr;
        OK(rocprim::radix_sort_keys(nullptr, room, in, out, length));
        OK(hipMalloc(&workspace, room));
        upload();
        on_gpu = seconds([&] { OK(rocprim::radix_sort_keys(workspace, room, in, out, length)); });
        download(out);
        on_host = seconds([&] {
            wanted = given;
            std::sort(wanted.begin(), wanted.end());
        });
    } else {
        on_gpu = seconds([&] {
            upload();
            OK(hipMemcpy(out, in, bytes, hipMemcpyDeviceToDevice));
            download(out);
        });
        on_host = 3 * seconds([&] { std::memcpy(wanted.data(), given.data(), bytes); });
    }
    std::printf("%f %f\n", on_gpu, on_host);
    return found != wanted;
}
