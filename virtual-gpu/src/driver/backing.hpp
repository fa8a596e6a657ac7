// The host's pages behind a buffer of the GPU.
#pragma once

#include <atomic>
#include <memory>

#include "common/process.hpp"

namespace vgpu {

// Past our own wrapper of mmap. Null on failure.
u8* map_pages(u64 address, u64 size, int protection, int flags, int file = -1, u64 offset = 0);

// Of a shared buffer's file. What follows its last whole page is libdrm's metadata.
u64 bytes_in(int file);

class Backing {
public:
    // Each gives null if the host has no room.
    static std::shared_ptr<Backing> hidden(u64 size);  // at no address that the program knows
    static std::shared_ptr<Backing> of_file(int file);
    static std::shared_ptr<Backing> of_program(u64 address, u64 size);

    Backing(u8* data, u64 size, bool owned, int file) : data_(data), size_(size), owned_(owned), file_(file) {}
    Backing(const Backing&) = delete;
    Backing& operator=(const Backing&) = delete;
    ~Backing();

    u8* data() const { return data_; }
    u64 size() const { return size_; }
    // Moves the pages into a file with this name, for other addresses and processes. It stays ours. Negative on failure.
    int file(const std::string& name);
    // Gives the pages back, unless others may see them.
    void discard() const;
    // From now on, says for each byte whether it was written. None has been.
    void follow_writes();
    // All count as never written again.
    void forget_writes() const;
    // Null unless that is so. Once the pages are in a file, others write unseen.
    u8* states() const { return file_ < 0 ? states_.load() : nullptr; }

private:
    u8* data_;
    u64 size_;
    bool owned_;
    std::atomic<int> file_;
    std::atomic<u8*> states_{nullptr};
};

}  // namespace vgpu
