// A preloaded library that hides a card's xnack and sramecc modes from MIOpen. MIOpen compiles its HIP kernels for the
// modes that HIP names, but leaves them out of a kernel's key. Code that is compiled for no mode loads in all of them.
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>

#include <cstring>

// HIP's header renames the function by the version of its structure.
#define QUOTED(name) #name
#define SYMBOL_OF(function) QUOTED(function)

hipError_t hipGetDeviceProperties(hipDeviceProp_t* prop, int deviceId) {
    static const auto real = reinterpret_cast<decltype(&hipGetDeviceProperties)>(dlsym(RTLD_NEXT, SYMBOL_OF(hipGetDeviceProperties)));
    const hipError_t status = real(prop, deviceId);
    // rocBLAS needs the modes, to choose among its files.
    Dl_info caller;
    if (status == hipSuccess && dladdr(__builtin_return_address(0), &caller) != 0 && std::strstr(caller.dli_fname, "libMIOpen") != nullptr)
        prop->gcnArchName[std::strcspn(prop->gcnArchName, ":")] = '\0';
    return status;
}
