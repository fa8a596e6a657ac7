// Puts the card's files in the place of the driver's, and serves the two devices.
//
// An allocator may call these before anything is set up. So on other files they allocate nothing, and go straight to the kernel.
#include <fcntl.h>
#include <linux/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>

#include "common/symbols.hpp"
#include "driver/buffers.hpp"
#include "driver/devices.hpp"
#include "driver/kfd.hpp"
#include "driver/memory.hpp"
#include "observer/files.hpp"
#include "processor/guards.hpp"

// Defines a function of the C library under its link name, whatever the headers declare.
#define LIBC(Result, name, parameters)                      \
    EXPORT Result wrapped_##name parameters __asm__(#name); \
    EXPORT Result wrapped_##name parameters

namespace vgpu {
namespace {

std::atomic<bool> any_device_opened{false};

class Path {
public:
    explicit Path(const char* given) : path_(given) {
        if (given == nullptr || given[0] != '/') return;
        for (const std::string_view start : {"/dev/kfd", "/dev/dri", "/sys/devices/virtual/kfd", "/sys/class/kfd", "/sys/module/amdgpu"}) {
            if (!starts_with(given, start) || (given[start.size()] != '/' && given[start.size()] != '\0') || card_files() == nullptr)
                continue;
            std::snprintf(ours_, sizeof ours_, "%s%s", card_files(), given);
            path_ = ours_;
            is_device_ = starts_with(given, "/dev");
        }
    }

    const char* get() const { return path_; }
    bool is_device() const { return is_device_; }

private:
    const char* path_;
    char ours_[512];
    bool is_device_ = false;
};

int open_file(int directory, const char* given, int flags, unsigned mode) {
    const Path path(given);
    if (path.is_device()) {
        any_device_opened = true;
        flags &= ~O_ACCMODE;
    }
    return int(syscall(SYS_openat, directory, path.get(), flags, mode));
}

using Inode = std::pair<dev_t, ino_t>;

// /dev/kfd's, and then each card's render node's.
const std::vector<Inode>& device_inodes() {
    static const auto* const inodes = [] {
        auto* found = new std::vector<Inode>;
        for (size_t index = 0; index <= cards().size(); ++index) {
            const std::string name = index == 0 ? "/dev/kfd" : format("/dev/dri/renderD%zu", 127 + index);
            struct stat status{};
            syscall(SYS_stat, Path(name.c_str()).get(), &status);
            found->emplace_back(status.st_dev, status.st_ino);
        }
        return found;
    }();
    return *inodes;
}

// The place in that list, or -1.
int device_of(int file) {
    struct stat status{};
    if (!any_device_opened || file < 0 || syscall(SYS_fstat, file, &status) != 0 || status.st_size != 0) return -1;
    const auto found = std::find(device_inodes().begin(), device_inodes().end(), Inode{status.st_dev, status.st_ino});
    return found != device_inodes().end() ? int(found - device_inodes().begin()) : -1;
}

long map_file(u64 address, u64 size, int protection, int flags, int file, u64 offset) {
    if (device_of(file) < 0) return syscall(SYS_mmap, address, size, protection, flags, file, offset);
    const u8* start = map_for_host(address, size, protection, flags, offset);
    return start != nullptr ? long(address_of(start)) : -1;
}

using Open = std::FILE*(const char*, const char*);

std::FILE* open_stream(Open* real, const char* path, const char* mode) {
    std::FILE* const stream = real(Path(path).get(), mode);
    if (path != nullptr && mode[0] == 'r') note_opened(path, stream != nullptr);
    return stream;
}

}  // namespace

const Card* card_of_file(int file) {
    const int device = device_of(file);
    return device > 0 ? &cards()[size_t(device - 1)] : nullptr;
}

// On x86-64, the optional argument of open and ioctl comes where a fixed one would.
LIBC(int, open, (const char* path, int flags, unsigned mode)) { return open_file(AT_FDCWD, path, flags, mode); }
LIBC(int, open64, (const char* path, int flags, unsigned mode)) { return open_file(AT_FDCWD, path, flags, mode); }
LIBC(int, __open_2, (const char* path, int flags)) { return open_file(AT_FDCWD, path, flags, 0); }
LIBC(int, __open64_2, (const char* path, int flags)) { return open_file(AT_FDCWD, path, flags, 0); }
LIBC(int, openat, (int directory, const char* path, int flags, unsigned mode)) { return open_file(directory, path, flags, mode); }
LIBC(int, openat64, (int directory, const char* path, int flags, unsigned mode)) { return open_file(directory, path, flags, mode); }
// std::ifstream opens files through these, too.
LIBC(std::FILE*, fopen, (const char* path, const char* mode)) { return open_stream(NEXT(Open, fopen), path, mode); }
LIBC(std::FILE*, fopen64, (const char* path, const char* mode)) { return open_stream(NEXT(Open, fopen64), path, mode); }
LIBC(void*, opendir, (const char* path)) { return NEXT(void*(const char*), opendir)(Path(path).get()); }
LIBC(int, stat, (const char* path, void* status)) { return int(syscall(SYS_stat, Path(path).get(), status)); }
LIBC(int, stat64, (const char* path, void* status)) { return wrapped_stat(path, status); }
LIBC(int, __xstat, (int, const char* path, void* status)) { return wrapped_stat(path, status); }
LIBC(int, __xstat64, (int, const char* path, void* status)) { return wrapped_stat(path, status); }

LIBC(int, access, (const char* given, int mode)) {
    const Path path(given);
    return int(syscall(SYS_access, path.get(), path.is_device() ? mode & ~W_OK : mode));
}

LIBC(long, mmap, (u64 address, u64 size, int protection, int flags, int file, u64 offset)) {
    return map_file(address, size, protection, flags, file, offset);
}

LIBC(long, mmap64, (u64 address, u64 size, int protection, int flags, int file, u64 offset)) {
    return map_file(address, size, protection, flags, file, offset);
}

LIBC(int, munmap, (u64 address, u64 size)) {
    if (any_device_opened) Memory::host_unmaps(address, address + size);
    return int(syscall(SYS_munmap, address, size));
}

// The C library has a second name for each of these.
#define TRANSFERS(name, second_name, buffer, size)                                 \
    extern "C" long real_##name(u64 a, u64 b, u64 c, u64 d) __asm__(#second_name); \
    LIBC(long, name, (u64 a, u64 b, u64 c, u64 d)) {                               \
        unguard_for_system(buffer, size);                                          \
        return real_##name(a, b, c, d);                                            \
    }

TRANSFERS(read, __read, b, c)
TRANSFERS(write, __write, b, c)
TRANSFERS(pread, __pread64, b, c)
TRANSFERS(pread64, __pread64, b, c)
TRANSFERS(pwrite, __pwrite64, b, c)
TRANSFERS(pwrite64, __pwrite64, b, c)
TRANSFERS(fread, _IO_fread, a, (b * c))
TRANSFERS(fwrite, _IO_fwrite, a, (b * c))

LIBC(int, ioctl, (int file, unsigned long request, void* argument)) {
    if (_IOC_TYPE(request) != kfd::ioctl_type || device_of(file) != 0) return int(syscall(SYS_ioctl, file, request, argument));
    const int error = serve_kfd(_IOC_NR(request), argument);
    if (error != 0) errno = error;
    return error != 0 ? -1 : 0;
}

}  // namespace vgpu
