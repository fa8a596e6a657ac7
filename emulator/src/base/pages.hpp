// Zeroed memory that costs nothing until it is touched.
#pragma once

#include <sys/mman.h>

#include <new>

#include "base/types.hpp"

namespace gfxemu {

// Kernels stride through their buffers, so with small pages nearly every access misses the host's TLB.
// A huge page is zeroed whole at its first touch, which would cost too much in an allocation that is small, or vast and sparsely used.
inline void prefer_huge_pages(void* start, size_t size) {
    if (size >= 8 << 20 && size <= 1 << 30) madvise(start, size, MADV_HUGEPAGE);
}

class Pages {
public:
    explicit Pages(size_t size) : size_(size + 1) {
        void* start = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start == MAP_FAILED) throw std::bad_alloc();
        data_ = static_cast<u8*>(start);
        prefer_huge_pages(start, size);
    }
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;
    ~Pages() { munmap(data_, size_); }

    u8* data() const { return data_; }
    void clear() { madvise(data_, size_, MADV_DONTNEED); }

private:
    u8* data_;
    size_t size_;
};

}  // namespace gfxemu
