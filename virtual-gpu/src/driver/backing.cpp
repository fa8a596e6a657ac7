#include "driver/backing.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "base/pages.hpp"

namespace vgpu {

u8* map_pages(u64 address, u64 size, int protection, int flags, int file, u64 offset) {
    if (file < 0) flags |= MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    const long start = syscall(SYS_mmap, address, size, protection, flags, file, offset);
    return start == -1 ? nullptr : &at<u8>(u64(start));
}

u64 bytes_in(int file) { return u64(std::max<off_t>(lseek(file, 0, SEEK_END), 0)) / page_bytes * page_bytes; }

std::shared_ptr<Backing> Backing::hidden(u64 size) {
    u8* const data = map_pages(0, size, PROT_READ | PROT_WRITE, 0);
    if (data == nullptr) return nullptr;
    // Or every compiler that MIOpen starts would make each page a copy-on-write one.
    madvise(data, size, MADV_DONTFORK);
    gfxemu::prefer_huge_pages(data, size);
    return std::make_shared<Backing>(data, size, true, -1);
}

std::shared_ptr<Backing> Backing::of_file(int file) {
    const u64 size = bytes_in(file);
    u8* const data = size > 0 ? map_pages(0, size, PROT_READ | PROT_WRITE, MAP_SHARED, file) : nullptr;
    return data != nullptr ? std::make_shared<Backing>(data, size, true, fcntl(file, F_DUPFD_CLOEXEC, 3)) : nullptr;
}

std::shared_ptr<Backing> Backing::of_program(u64 address, u64 size) { return std::make_shared<Backing>(&at<u8>(address), size, false, -1); }

Backing::~Backing() {
    if (owned_) syscall(SYS_munmap, data_, size_);
    if (states_ != nullptr) syscall(SYS_munmap, states_.load(), size_);
    if (file_ >= 0) close(file_);
}

int Backing::file(const std::string& name) {
    if (file_ >= 0) return file_;
    constexpr unsigned close_on_exec = 1;
    const int made = int(syscall(SYS_memfd_create, name.c_str(), close_on_exec));
    bool whole = made >= 0 && ftruncate(made, off_t(size_)) == 0;
    // Pages of zeros stay holes.
    for (u8* page = data_; whole && page < data_ + size_; page += page_bytes)
        if (std::any_of(page, page + page_bytes, [](u8 byte) { return byte != 0; }))
            whole = pwrite(made, page, page_bytes, page - data_) == page_bytes;
    if (whole && map_pages(address_of(data_), size_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, made) != nullptr) return file_ = made;
    close(made);
    return -1;
}

void Backing::discard() const {
    if (owned_ && file_ < 0) madvise(data_, size_, MADV_DONTNEED);
    forget_writes();
}

void Backing::forget_writes() const {
    if (states_ != nullptr) madvise(states_, size_, MADV_DONTNEED);
}

void Backing::follow_writes() {
    static_assert(GFXEMU_NEVER_WRITTEN == 0, "as fresh pages are");
    if (states_ != nullptr) return;
    states_ = map_pages(0, size_, PROT_READ | PROT_WRITE, 0);
    if (states_ == nullptr) return;
    madvise(states_, size_, MADV_DONTFORK);
    gfxemu::prefer_huge_pages(states_, size_);
}

}  // namespace vgpu
