#include "common/symbols.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdio>
#include <cstring>
#include <vector>

#include "common/process.hpp"

namespace vgpu {
namespace {

using Lookup = void*(void*, const char*);

Lookup* real_dlsym() {
    static auto* const real = reinterpret_cast<Lookup*>(dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5"));
    return real;
}

std::vector<std::string> loaded_libraries() {
    std::vector<std::string> paths;
    const auto add = [](dl_phdr_info* library, size_t, void* list) {
        if (library->dlpi_name[0] != '\0') static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
        return 0;
    };
    dl_iterate_phdr(add, &paths);
    return paths;
}

bool is_ours(const void* function) {
    return function != nullptr && file_of(function) == file_of(reinterpret_cast<const void*>(&real_dlsym));
}

void* find_next(const char* name) {
    void* found = real_dlsym()(RTLD_NEXT, name);
    // That misses a library which came with dlopen, as OpenCL's runtime and llama.cpp's backends do.
    for (const std::string& path : found == nullptr ? loaded_libraries() : std::vector<std::string>()) {
        void* const library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
        if (library == nullptr) continue;
        found = real_dlsym()(library, name);
        if (found != nullptr && !is_ours(found)) break;
        found = nullptr;
        dlclose(library);
    }
    // ROCr takes any pending error for that of its own next lookup.
    dlerror();
    return found;
}

bool may_be_wrapped(const char* name) {
    for (const char* start : {"hip", "_Z24hip", "hsa_", "amdgpu_", "drm"})
        if (starts_with(name, start)) return true;
    return false;
}

__attribute__((noinline)) void* look_up_wrapper(void* library, const char* name) {
    void* const wrapper = real_dlsym()(RTLD_DEFAULT, name);
    void* const next = is_ours(wrapper) ? find_next(name) : nullptr;
    void* const found = real_dlsym()(library, name);
    // Another preloaded wrapper may be the one who asks, and must not be sent back to us.
    return found != nullptr && found == next ? wrapper : found;
}

}  // namespace

void* next_symbol(const char* name) {
    if (void* found = find_next(name)) return found;
    std::fprintf(stderr, "symbol lookup error: undefined symbol: %s\n", name);
    std::_Exit(127);
}

void* optional_symbol(const char* name) { return find_next(name); }

std::string loaded_library(const char* part) {
    for (const std::string& path : loaded_libraries())
        if (path.find(part, path.rfind('/') + 1) != std::string::npos) return path;
    return "";
}

std::string file_of(const void* address) {
    Dl_info found{};
    return dladdr(address, &found) != 0 && found.dli_fname != nullptr ? found.dli_fname : "the program";
}

}  // namespace vgpu

// OpenMP and Triton look the runtime's functions up by handle, which goes round LD_PRELOAD.
// The last call must stay a tail call: RTLD_NEXT counts from the library that dlsym returns to.
// NOLINTNEXTLINE(readability-inconsistent-*,clang-diagnostic-unknown-attributes)
EXPORT __attribute__((optimize("O2"))) void* dlsym(void* library, const char* name) noexcept {
    if (library != RTLD_NEXT && library != RTLD_DEFAULT && vgpu::may_be_wrapped(name)) return vgpu::look_up_wrapper(library, name);
    using Plain = void*(void*, const char*) noexcept;
    return reinterpret_cast<Plain*>(vgpu::real_dlsym())(library, name);
}
