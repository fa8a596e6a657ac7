// What the emulator is doing now and has done, in memory that the virtual GPU writes and the supervisor reads. It gives the progress
// lines and the cost, and tells a kernel that never ends from a slow run, and our own crash from the image's.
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
    std::uint64_t launches, workgroups_done, workgroups;
    double advanced_at;  // when a launch last began or ended, or a workgroup ended
};

// Of one kernel in one process. The journal says which.
struct Tally {
    std::uint64_t launches;
    std::uint64_t counts[9];  // as in gfxemu.h
};

// All that come after the table is full share this one.
constexpr std::uint64_t overflow = 1 << 18;

struct Shared {
    Page page;
    std::uint64_t tallies_used;
    Tally tallies[overflow + 1];
};

inline double now() {
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

// With no supervisor, memory that nobody reads.
inline Shared& shared() {
    static Shared unread;
    static Shared* const mapped = [] {
        const char* path = std::getenv(variable);
        const int file = path ? ::open(path, O_RDWR | O_CLOEXEC) : -1;
        if (file < 0) return &unread;
        void* memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        ::close(file);
        return memory == MAP_FAILED ? &unread : static_cast<Shared*>(memory);
    }();
    return *mapped;
}

inline Page& page() { return shared().page; }

}  // namespace activity
