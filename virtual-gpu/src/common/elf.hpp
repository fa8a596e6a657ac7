// Reads an AMDGPU code object, as a file or as the loader has placed it. Nothing in it is trusted.
#pragma once

#include <elf.h>

#include <cstring>
#include <map>
#include <vector>

#include "common/process.hpp"

namespace vgpu {

// Completes "FILE ...".
struct Damage {
    std::string problem;
};

struct Bytes {
    const u8* start = nullptr;
    u64 size = 0;

    Bytes part(u64 offset, u64 length) const {
        if (offset > size || length > size - offset) throw Damage{"is cut short"};
        return {start + offset, length};
    }
    template <class T>
    T at(u64 offset) const {
        return gfxemu::read_as<T>(part(offset, sizeof(T)).start);
    }
    std::string text(u64 offset) const {
        const auto* first = reinterpret_cast<const char*>(part(offset, 1).start);
        return {first, strnlen(first, size - offset)};
    }
    bool begins(const char* magic) const {
        return size >= std::strlen(magic) && std::strncmp(reinterpret_cast<const char*>(start), magic, std::strlen(magic)) == 0;
    }
};

// Each method may throw a Damage.
class Elf {
public:
    enum class Form { File, Loaded };

    Elf(const Bytes& bytes, Form form);

    const Elf64_Ehdr& header() const { return header_; }
    int version() const { return header_.e_ident[EI_ABIVERSION] + 2; }
    // From an address to the end of its segment. Empty unless one with these permissions holds it.
    Bytes loaded_at(u64 address, u32 permissions = 0) const;
    // Their names, by their descriptors' addresses.
    std::map<u64, std::string> kernels() const;
    // Where the notes that describe the kernels end, or 0 if there are none.
    u64 metadata_end() const;

private:
    std::vector<Elf64_Phdr> segments(u32 type) const;
    Bytes contents(const Elf64_Phdr& segment) const;

    Bytes bytes_;
    Form form_;
    Elf64_Ehdr header_{};
    std::vector<Elf64_Phdr> loaded_;
};

}  // namespace vgpu
