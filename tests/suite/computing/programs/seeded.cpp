// For each NAME, runs the seeded program's kernels in NAME.co on NAME.in, and compares them with the host's NAME.so.
#include <dlfcn.h>
#include <hip/hip_runtime.h>

#include <cassert>
#include <cstdint>
#include <cstdio>
#include <set>
#include <string>
#include <vector>

int main(int count, char** names) {
    uint64_t *in, *out;
    assert(hipMallocManaged(&in, 8 * ITEMS * INPUTS) == hipSuccess && hipMallocManaged(&out, 8 * ITEMS) == hipSuccess);
    for (const std::string name : std::vector<char*>(names + 1, names + count)) {
        assert(std::fread(in, 8 * INPUTS, ITEMS, std::fopen((name + ".in").c_str(), "rb")) == ITEMS);
        std::vector<uint64_t> expected(ITEMS);
        void* run = dlsym(dlopen((name + ".so").c_str(), RTLD_NOW), "run");
        reinterpret_cast<void (*)(uint64_t*, uint64_t*)>(run)(in, expected.data());
        assert(std::set(expected.begin(), expected.end()).size() > ITEMS * 0.9);

        hipModule_t module;
        assert(hipModuleLoad(&module, (name + ".co").c_str()) == hipSuccess);
        for (const auto& [kernel, groups, lanes] : {std::tuple{"varying", ITEMS / 64, 64}, {"uniform", 64, 1}}) {
            hipFunction_t function;
            void* arguments[] = {&in, &out};
            std::fill_n(out, ITEMS, 0);
            assert(hipModuleGetFunction(&function, module, kernel) == hipSuccess);
            assert(hipModuleLaunchKernel(function, groups, 1, 1, lanes, 1, 1, 0, nullptr, arguments, nullptr) == hipSuccess);
            assert(hipDeviceSynchronize() == hipSuccess);
            std::printf("%s %s %s\n", std::equal(out, out + groups * lanes, expected.begin()) ? "right" : "wrong", name.c_str(), kernel);
        }
    }
}
