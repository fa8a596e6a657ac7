// flags: -O2
// The real runtime stays loaded, so that its own missing dependencies show. This keeps callers away from it.
#include <dlfcn.h>

#include <cstring>

#include "standin/internal.hpp"

namespace standin {
namespace {

using Open = void* (*)(const char*, int);

Open real_dlopen() { return reinterpret_cast<Open>(dlsym(RTLD_NEXT, "dlopen")); }

__attribute__((noinline)) void* open_self(const char* real_path, int flags) {
    Dl_info self = {};
    // A name that does not lead to the real runtime fails on a card too.
    if (!real_dlopen()(real_path, flags) || !dladdr(reinterpret_cast<void*>(&real_dlopen), &self)) return nullptr;
    return real_dlopen()(self.dli_fname, RTLD_LAZY);
}

const char* error_text(const char* function, hipError_t status) {
    void* runtime = real_dlopen()(("libamdhip64.so." + std::to_string(HIP_VERSION_MAJOR)).c_str(), RTLD_LAZY);
    void* real = dlsym(runtime ? runtime : RTLD_NEXT, function);
    return real ? reinterpret_cast<const char* (*)(hipError_t)>(real)(status) : "a HIP error";
}

}  // namespace

// hiprtc and others look HIP's functions up by handle, which goes round LD_PRELOAD. The last call must be a
// tail call, hence -O2: dlopen searches the run path of the library that it returns to.
void* standin_dlopen(const char* path, int flags) __asm__("dlopen");
void* standin_dlopen(const char* path, int flags) {
    if (path && std::strstr(path, "libamdhip64.so")) return open_self(path, flags);
    return real_dlopen()(path, flags);
}

}  // namespace standin

const char* hipGetErrorName(hipError_t status) { return standin::error_text("hipGetErrorName", status); }
const char* hipGetErrorString(hipError_t status) { return standin::error_text("hipGetErrorString", status); }
