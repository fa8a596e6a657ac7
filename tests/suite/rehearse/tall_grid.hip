// Launches as many blocks as its arguments say on y and z, by <<<>>> or as a module's kernel.
#include <hip/hip_runtime.h>

#include <cstdlib>
#include <cstring>

extern "C" __global__ void nothing() {}

int main(int, char** arguments) {
    const dim3 grid(1, std::atoi(arguments[2]), std::atoi(arguments[3]));
    hipDeviceProp_t card;
    (void)hipGetDeviceProperties(&card, 0);
    if (card.maxGridSize[1] != 65536 || card.maxGridSize[2] != 65536) return 1;
    if (std::strcmp(arguments[1], "module") != 0) {
        nothing<<<grid, 32>>>();
        return 0;
    }
    hipModule_t module;
    hipFunction_t function;
    (void)hipModuleLoad(&module, "/app/tall_grid.hsaco");
    (void)hipModuleGetFunction(&function, module, "nothing");
    (void)hipModuleLaunchKernel(function, grid.x, grid.y, grid.z, 32, 1, 1, 0, nullptr, nullptr, nullptr);
}
