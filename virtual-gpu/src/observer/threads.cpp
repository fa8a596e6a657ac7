// Notes whether the program has threads of its own, which may be what a kernel waits for.
#include "common/host.hpp"
#include "common/symbols.hpp"

namespace vgpu {
namespace {

bool is_runtimes(const void* function) {
    const std::string file = file_of(function);
    return file == file_of(reinterpret_cast<const void*>(&is_runtimes)) || file.find("libhsa-runtime") != std::string::npos ||
           file.find("libamdhip64") != std::string::npos;
}

}  // namespace

using Start = int(void* thread, const void* attributes, const void* function, void* argument);

EXPORT Start wrapped_pthread_create __asm__("pthread_create");
EXPORT int wrapped_pthread_create(void* thread, const void* attributes, const void* function, void* argument) {
    if (!host().has_other_writers && !is_runtimes(function)) host().has_other_writers = true;
    return NEXT(Start, pthread_create)(thread, attributes, function, argument);
}

}  // namespace vgpu
