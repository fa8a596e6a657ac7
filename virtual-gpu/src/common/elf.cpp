#include "common/elf.hpp"

#include <algorithm>

namespace vgpu {

Elf::Elf(const Bytes& bytes, Form form) : bytes_(bytes), form_(form) {
    constexpr u16 amdgpu_machine = 224;
    if (!bytes.begins(ELFMAG)) throw Damage{"is neither a code object nor a bundle"};
    header_ = bytes.at<Elf64_Ehdr>(0);
    if (header_.e_machine != amdgpu_machine) throw Damage{"is not code for an AMD GPU"};
    loaded_ = segments(PT_LOAD);
    if (loaded_.empty()) throw Damage{"has no segment to load"};
}

std::vector<Elf64_Phdr> Elf::segments(u32 type) const {
    std::vector<Elf64_Phdr> found;
    for (u64 index = 0; index < header_.e_phnum; ++index)
        if (const auto segment = bytes_.at<Elf64_Phdr>(header_.e_phoff + index * sizeof(Elf64_Phdr)); segment.p_type == type)
            found.push_back(segment);
    return found;
}

Bytes Elf::contents(const Elf64_Phdr& segment) const {
    return bytes_.part(form_ == Form::File ? segment.p_offset : segment.p_vaddr, segment.p_filesz);
}

Bytes Elf::loaded_at(u64 address, u32 permissions) const {
    for (const Elf64_Phdr& segment : loaded_) {
        const u64 into = address - segment.p_vaddr;
        if (into < segment.p_filesz && (segment.p_flags & permissions) == permissions)
            return contents(segment).part(into, segment.p_filesz - into);
    }
    return {};
}

std::map<u64, std::string> Elf::kernels() const {
    std::map<i64, u64> tables;
    for (const Elf64_Phdr& segment : segments(PT_DYNAMIC))
        for (u64 offset = 0; offset < segment.p_filesz; offset += sizeof(Elf64_Dyn)) {
            const auto entry = contents(segment).at<Elf64_Dyn>(offset);
            tables[entry.d_tag] = entry.d_un.d_ptr;
        }
    if (tables.count(DT_SYMTAB) == 0) return {};
    // Nothing gives the number of symbols, but one of the other tables follows them.
    const u64 first = tables[DT_SYMTAB];
    Bytes symbols = loaded_at(first);
    for (const i64 other : {DT_HASH, DT_GNU_HASH, DT_STRTAB, DT_VERSYM, DT_RELA})
        if (tables[other] > first) symbols.size = std::min(symbols.size, tables[other] - first);

    const Bytes names = loaded_at(tables[DT_STRTAB]);
    std::map<u64, std::string> found;
    for (u64 offset = 0; offset + sizeof(Elf64_Sym) <= symbols.size; offset += sizeof(Elf64_Sym)) {
        constexpr unsigned kernel_of_version_2 = 10;
        const auto symbol = symbols.at<Elf64_Sym>(offset);
        if (symbol.st_shndx == SHN_UNDEF) continue;
        const std::string name = names.text(symbol.st_name);
        if (ends_with(name, ".kd"))
            found[symbol.st_value] = name.substr(0, name.size() - 3);
        else if (ELF64_ST_TYPE(symbol.st_info) == kernel_of_version_2)
            found[symbol.st_value] = name;
    }
    return found;
}

u64 Elf::metadata_end() const {
    constexpr u32 metadata = 32;
    u64 end = 0;
    for (const Elf64_Phdr& segment : segments(PT_NOTE))
        for (u64 offset = 0; offset + sizeof(Elf64_Nhdr) <= segment.p_filesz;) {
            const auto note = contents(segment).at<Elf64_Nhdr>(offset);
            if (note.n_type == metadata) end = std::max(end, segment.p_offset + segment.p_filesz);
            offset += sizeof note + round_up(note.n_namesz, 4) + round_up(note.n_descsz, 4);
        }
    return end;
}

}  // namespace vgpu
