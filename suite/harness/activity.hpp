// What the emulator is doing now, in a page that the virtual GPU writes and the supervisor reads. It gives the progress
// lines, and tells a kernel that never ends from a slow run, and our own crash from the image's.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <ctime>

namespace activity {

constexpr const char* variable = "GFXFORGE_ACTIVITY";

struct Page {
    char step[128];
    char kernel[256];  // empty between launches
    std::uint64_t launches, instructions, workgroups_done, workgroups;
    double advanced_at;  // when a launch last began or ended, or a workgroup ended
};

inline double now() {
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

// With no supervisor, a page that nobody reads.
inline Page& page() {
    static Page* const mapped = [] {
        const char* path = std::getenv(variable);
        const int file = path ? ::open(path, O_RDWR | O_CLOEXEC) : -1;
        if (file < 0) return new Page();
        void* shared = mmap(nullptr, sizeof(Page), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        ::close(file);
        return shared == MAP_FAILED ? new Page() : static_cast<Page*>(shared);
    }();
    return *mapped;
}

}  // namespace activity
