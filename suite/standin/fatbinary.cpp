// Kernels that are compiled into a program or library, and that its start-up code registers.
#include <dlfcn.h>

#include "standin/kernels.hpp"

namespace standin {

struct Wrapper {
    std::uint32_t magic;
    std::uint32_t version;
    const void* bundle;
};

struct FatBinary {
    const Wrapper* wrapper;
    std::map<std::string, Code> by_target;  // read on first use, as the real runtime does
};

namespace {

const std::uint32_t kpack_magic = 0x4b504948;

struct Stub {
    FatBinary* binary;
    const char* name;
};

struct Registry {
    std::mutex mutex;
    std::map<const void*, Stub> stubs;
    std::map<const void*, std::vector<char>> variables;
};

std::string file_of(const void* address) {
    Dl_info found = {};
    return dladdr(address, &found) && found.dli_fname ? found.dli_fname : "the program";
}

// Null unless the variable is registered and holds the range.
char* variable_bytes(const void* symbol, std::size_t offset, std::size_t size) {
    Registry& registry = lasting<Registry>();
    Lock lock(registry.mutex);
    const auto found = registry.variables.find(symbol);
    return found == registry.variables.end() || offset + size > found->second.size() ? nullptr : found->second.data() + offset;
}

}  // namespace

hipError_t find_compiled_kernel(const void* address, int device, Kernel& kernel) {
    if (!is_device(device)) return error(hipErrorNoDevice);
    Registry& registry = lasting<Registry>();
    Lock lock(registry.mutex);
    const auto stub = registry.stubs.find(address);
    if (stub == registry.stubs.end()) return fault(hipErrorInvalidDeviceFunction, file_of(address) + " launched a kernel that it never registered");
    FatBinary& binary = *stub->second.binary;
    if (binary.wrapper->magic == kpack_magic)
        return fault(hipErrorNotSupported, "the stand-in runtime lacks a reader for the kpack archives of " + file_of(binary.wrapper));

    const Gpu& gpu = gpus()[device];
    if (!binary.by_target.count(gpu.target)) binary.by_target[gpu.target] = read_code(binary.wrapper->bundle, unknown_size, gpu);
    const Code& code = binary.by_target[gpu.target];
    if (code.verdict != Code::Fits) return fault(hipErrorInvalidDeviceFunction, file_of(binary.wrapper) + ' ' + code.problem);
    const auto found = code.kernels.find(stub->second.name);
    if (found == code.kernels.end())
        return fault(hipErrorInvalidDeviceFunction, file_of(binary.wrapper) + " has no kernel " + stub->second.name + " for " + gpu.target);
    kernel = found->second;
    return hipSuccess;
}

extern "C" void* __hipRegisterFatBinary(const Wrapper* wrapper) { return new FatBinary{wrapper, {}}; }

extern "C" void __hipUnregisterFatBinary(FatBinary*) {}

extern "C" void __hipRegisterFunction(FatBinary* binary, const void* stub, char*, const char* name) {
    Registry& registry = lasting<Registry>();
    Lock lock(registry.mutex);
    registry.stubs[stub] = {binary, name};
}

extern "C" void __hipRegisterVar(FatBinary*, const void* symbol, char*, char*, int, std::size_t size) {
    Registry& registry = lasting<Registry>();
    Lock lock(registry.mutex);
    registry.variables[symbol].resize(size);
}

extern "C" void __hipRegisterManagedVar(FatBinary*, void** address, void* initial_value) { *address = initial_value; }

HIP_SUCCEEDS(__hipRegisterSurface)
HIP_SUCCEEDS(__hipRegisterTexture)

HIP_FUNCTION(hipGetSymbolAddress, (void** address, const void* symbol)) {
    *address = variable_bytes(symbol, 0, 0);
    return error(*address ? hipSuccess : hipErrorInvalidSymbol);
}

HIP_FUNCTION(hipMemcpyToSymbol, (const void* symbol, const void* from, std::size_t size, std::size_t offset)) {
    char* to = variable_bytes(symbol, offset, size);
    return to ? hipMemcpy(to, from, size, hipMemcpyDefault) : error(hipErrorInvalidSymbol);
}

HIP_FUNCTION(hipMemcpyFromSymbol, (void* to, const void* symbol, std::size_t size, std::size_t offset)) {
    const char* from = variable_bytes(symbol, offset, size);
    return from ? hipMemcpy(to, from, size, hipMemcpyDefault) : error(hipErrorInvalidSymbol);
}

HIP_FUNCTION(hipMemcpyToSymbolAsync, (const void* symbol, const void* from, std::size_t size, std::size_t offset)) {
    return standin_hipMemcpyToSymbol(symbol, from, size, offset);
}

HIP_FUNCTION(hipMemcpyFromSymbolAsync, (void* to, const void* symbol, std::size_t size, std::size_t offset)) {
    return standin_hipMemcpyFromSymbol(to, symbol, size, offset);
}

}  // namespace standin
