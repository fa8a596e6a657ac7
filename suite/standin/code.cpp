// Reads device code as the real loader would: is there code for this GPU, and which kernels does it hold?
#include <dlfcn.h>
#include <elf.h>

#include <cstring>

#include "standin/internal.hpp"

namespace standin {
namespace {

const char bundle_magic[] = "__CLANG_OFFLOAD_BUNDLE__";
const int machine_amdgpu = 224;
const int symbol_v2_kernel = 10;
const std::uint32_t note_metadata = 32;
const std::uint64_t largest_bundle = std::uint64_t(4) << 30;

struct Refusal {
    Code::Verdict verdict;
    std::string problem;
};

struct Bytes {
    const unsigned char* start;
    std::size_t size;

    Bytes part(std::uint64_t offset, std::uint64_t length) const {
        if (offset > size || length > size - offset) throw Refusal{Code::Broken, "is cut short"};
        return {start + offset, length};
    }
    template <typename T>
    T at(std::uint64_t offset) const {
        T value;
        std::memcpy(&value, part(offset, sizeof value).start, sizeof value);
        return value;
    }
    std::string text(std::uint64_t offset) const {
        const char* first = reinterpret_cast<const char*>(part(offset, 1).start);
        return std::string(first, strnlen(first, size - offset));
    }
    bool begins(const char* magic) const {
        return size >= std::strlen(magic) && std::strncmp(reinterpret_cast<const char*>(start), magic, std::strlen(magic)) == 0;
    }
};

// A feature that the code, or the device, does not name fits both modes.
bool fits(const std::string& target, const Gpu& gpu) {
    const std::vector<std::string> parts = split(target, ':');
    if (parts[0] != gpu.processor && parts[0] != setting("GFXFORGE_GPU_GENERIC", gpu.processor)) return false;
    for (std::size_t i = 1; i < parts.size(); ++i) {
        if (parts[i].empty()) continue;
        const std::string opposite = parts[i].substr(0, parts[i].size() - 1) + (parts[i].back() == '+' ? '-' : '+');
        if (gpu.target.find(':' + opposite) != std::string::npos) return false;
    }
    return true;
}

[[noreturn]] void refuse_targets(const std::string& targets, const Gpu& gpu) {
    throw Refusal{Code::OtherTarget, "has no code for " + gpu.target + (targets.empty() ? "" : ", only for " + targets)};
}

std::string target_of(const Elf64_Ehdr& header, const Gpu& gpu) {
    const std::string machines = setting("GFXFORGE_MACHINES"), number = std::to_string(header.e_flags & 0xff);
    // Early code objects name no machine in their flags.
    std::string target = machines.empty() || number == "0" ? gpu.processor : "machine " + number;
    for (const std::string& entry : split(machines, ','))
        if (entry.compare(0, number.size() + 1, number + '=') == 0) target = entry.substr(number.size() + 1);
    if (header.e_ident[EI_ABIVERSION] < 2) return target;
    const char* const sramecc[] = {"", "", ":sramecc-", ":sramecc+"};
    const char* const xnack[] = {"", "", ":xnack-", ":xnack+"};
    return target + sramecc[header.e_flags >> 10 & 3] + xnack[header.e_flags >> 8 & 3];
}

void read_notes(const Bytes& notes, Code& code) {
    const auto padded = [](std::uint64_t size) { return (size + 3) / 4 * 4; };
    for (std::uint64_t offset = 0; offset + sizeof(Elf64_Nhdr) <= notes.size;) {
        const auto note = notes.at<Elf64_Nhdr>(offset);
        offset += sizeof note + padded(note.n_namesz);
        if (note.n_type == note_metadata) read_launch_bounds(notes.part(offset, note.n_descsz).start, note.n_descsz, code.kernels);
        offset += padded(note.n_descsz);
    }
}

Code read_object(const Bytes& object, const Gpu& gpu) {
    if (!object.begins(ELFMAG)) throw Refusal{Code::Broken, "is neither a code object nor a bundle"};
    const auto header = object.at<Elf64_Ehdr>(0);
    if (header.e_machine != machine_amdgpu) throw Refusal{Code::Broken, "is not code for an AMD GPU"};
    if (!fits(target_of(header, gpu), gpu)) refuse_targets(target_of(header, gpu), gpu);

    const auto section = [&](std::size_t index) { return object.at<Elf64_Shdr>(header.e_shoff + index * sizeof(Elf64_Shdr)); };
    const auto contents = [&](const Elf64_Shdr& of) { return object.part(of.sh_offset, of.sh_size); };
    Code code;
    for (std::size_t i = 0; i < header.e_shnum; ++i) {
        if (section(i).sh_type != SHT_DYNSYM) continue;
        const Bytes symbols = contents(section(i)), names = contents(section(section(i).sh_link));
        for (std::size_t offset = 0; offset < symbols.size; offset += sizeof(Elf64_Sym)) {
            const auto symbol = symbols.at<Elf64_Sym>(offset);
            if (symbol.st_shndx == SHN_UNDEF) continue;
            std::string name = names.text(symbol.st_name);
            if (ELF64_ST_TYPE(symbol.st_info) == symbol_v2_kernel) code.kernels[name].name = name;
            if (name.size() <= 3 || name.compare(name.size() - 3, 3, ".kd") != 0) continue;
            name.resize(name.size() - 3);
            const Elf64_Shdr home = section(symbol.st_shndx);
            code.kernels[name].name = name;
            code.kernels[name].shared_bytes = contents(home).at<std::uint32_t>(symbol.st_value - home.sh_addr);
        }
    }
    for (std::size_t i = 0; i < header.e_shnum; ++i)
        if (section(i).sh_type == SHT_NOTE) read_notes(contents(section(i)), code);
    return code;
}

Code read_bundle(const Bytes& bundle, const Gpu& gpu) {
    std::uint64_t position = sizeof bundle_magic - 1 + 8;
    std::string others;
    Bytes generic = {};
    for (auto left = bundle.at<std::uint64_t>(position - 8); left > 0; --left) {
        const auto offset = bundle.at<std::uint64_t>(position), size = bundle.at<std::uint64_t>(position + 8);
        const Bytes id = bundle.part(position + 24, bundle.at<std::uint64_t>(position + 16));
        position += 24 + id.size;
        const std::string name = id.text(0);
        if (name.find("gfx") == std::string::npos) continue;
        const std::string target = name.substr(name.find("gfx"));
        if (!fits(target, gpu)) others += (others.empty() ? "" : ", ") + target;
        else if (target.find("generic") != std::string::npos) generic = bundle.part(offset, size);
        else return read_object(bundle.part(offset, size), gpu);
    }
    if (!generic.start) refuse_targets(others, gpu);
    return read_object(generic, gpu);
}

// The image's own decompressors, so that building the stand-in needs no headers but HIP's.
template <typename Function>
Function* borrow(const char* library, const char* name) {
    void* handle = dlopen(library, RTLD_LAZY);
    void* function = handle ? dlsym(handle, name) : nullptr;
    if (!function) throw Refusal{Code::Broken, std::string("is compressed, and the stand-in runtime finds no ") + library};
    return reinterpret_cast<Function*>(function);
}

Code read_compressed(const Bytes& packed, const Gpu& gpu) {
    const unsigned version = packed.at<std::uint16_t>(4), method = packed.at<std::uint16_t>(6);
    if (version < 1 || version > 3 || method > 1) throw Refusal{Code::Broken, "is compressed in an unknown format"};
    const std::uint64_t header = version == 1 ? 20 : version == 2 ? 24 : 32;
    const std::uint64_t total = version == 1 ? packed.size : version == 2 ? packed.at<std::uint32_t>(8) : packed.at<std::uint64_t>(8);
    const std::uint64_t size = version == 3 ? packed.at<std::uint64_t>(16) : packed.at<std::uint32_t>(version == 1 ? 8 : 12);
    if (size > largest_bundle) throw Refusal{Code::Broken, "claims an absurd size"};
    const Bytes stream = packed.part(header, total - header);

    const std::unique_ptr<unsigned char[]> plain(new unsigned char[size]);
    unsigned long made = size;
    if (method == 0) {
        if (borrow<int(void*, unsigned long*, const void*, unsigned long)>("libz.so.1", "uncompress")(plain.get(), &made, stream.start, stream.size)) made = 0;
    } else {
        const std::size_t frame = borrow<std::size_t(const void*, std::size_t)>("libzstd.so.1", "ZSTD_findFrameCompressedSize")(stream.start, stream.size);
        const auto decompress = borrow<std::size_t(void*, std::size_t, const void*, std::size_t)>("libzstd.so.1", "ZSTD_decompress");
        made = frame > stream.size ? 0 : decompress(plain.get(), size, stream.start, frame);
    }
    const Bytes bundle = {plain.get(), size};
    if (made != size || !bundle.begins(bundle_magic)) throw Refusal{Code::Broken, "does not decompress"};
    return read_bundle(bundle, gpu);
}

}  // namespace

Code read_code(const void* image, std::size_t size, const Gpu& gpu) {
    const Bytes bytes = {static_cast<const unsigned char*>(image), size};
    try {
        if (!image || size == 0) throw Refusal{Code::Broken, "is empty"};
        if (bytes.begins("CCOB")) return read_compressed(bytes, gpu);
        return bytes.begins(bundle_magic) ? read_bundle(bytes, gpu) : read_object(bytes, gpu);
    } catch (const Refusal& refusal) {
        return {refusal.verdict, refusal.problem, {}};
    }
}

}  // namespace standin
