// A file's bytes, read only where they are used.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <optional>

#include "common/elf.hpp"

namespace vgpu {

class MappedFile {
public:
    explicit MappedFile(const std::string& path) {
        const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
        if (file < 0) return;
        const off_t size = lseek(file, 0, SEEK_END);
        const void* const start = size > 0 ? mmap(nullptr, size_t(size), PROT_READ, MAP_PRIVATE, file, 0) : nullptr;
        close(file);
        if (size >= 0 && start != MAP_FAILED) bytes_ = Bytes{static_cast<const u8*>(start), u64(size)};
    }
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;
    ~MappedFile() {
        if (bytes_ && bytes_->size != 0) munmap(const_cast<u8*>(bytes_->start), bytes_->size);
    }

    // Nothing, if it cannot be read.
    const std::optional<Bytes>& bytes() const { return bytes_; }

private:
    std::optional<Bytes> bytes_;
};

}  // namespace vgpu
