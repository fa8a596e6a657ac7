// Hooks into the stand-in runtime, and the faults that belong to it.
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "computing.hpp"

namespace computing {
namespace {

// Outlives the container, if the test mounts the directory.
const char* const wedge_mark = "/state/wedged";
std::atomic<bool> hung{false};

hipError_t wait(int) {
    while (hung) pause();
    return hipSuccess;
}

void copy(void* to, const void* from, std::size_t size) {
    std::memmove(to, from, size);
    if (!planted("corrupt-peer-copy")) return;
    const standin::Allocation source = standin::allocation_at(from), target = standin::allocation_at(to);
    if (source.base && target.base && standin::gpus()[source.device].physical_index == 5 && target.device == 0 && source.device != 0)
        static_cast<char*>(to)[size / 2 | 1] ^= 0x10;
}

__attribute__((constructor)) void install() {
    standin::hooks() = {"computing", run_kernel, copy, wait};
    hung = planted("wedge") && access(wedge_mark, F_OK) == 0;
    if (const char* level = std::getenv("AMD_LOG_LEVEL")) std::fprintf(stderr, ":3:computing stand-in: log level %s\n", level);
    // As the real runtime does, where a test supplies the node.
    open("/dev/kfd", O_RDWR);
}

}  // namespace

bool planted(const std::string& fault) {
    const char* chosen = std::getenv("PLANTED_FAULT");
    return chosen && fault == chosen;
}

void hang() {
    if (planted("wedge")) close(creat(wedge_mark, 0666));
    hung = true;
}

void trap() {
    std::fputs("Callback: Queue aborting with error : HSA_STATUS_ERROR_EXCEPTION: An HSAIL operation resulted in a hardware exception. code: 0x1016\n", stderr);
    std::abort();
}

}  // namespace computing
