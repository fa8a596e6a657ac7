#include "observer/code.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <set>
#include <thread>

#include "common/cards.hpp"
#include "common/metadata.hpp"
#include "common/symbols.hpp"

namespace vgpu {
namespace {

constexpr char bundle_magic[] = "__CLANG_OFFLOAD_BUNDLE__";

// The target IDs whose code a GPU runs, its own first. ROCr knows of overrides, of xnack and of generic targets.
using Gpu = std::vector<std::string>;

std::vector<Gpu> visible_gpus() {
    using Visit = int(u64, void*);
    std::vector<Gpu> gpus;
    const auto add_agent = [](u64 agent, void* list) {
        const auto add_isa = [](u64 isa, void* gpu) {
            constexpr int name_attribute = 1;
            char name[256] = {};
            NEXT(int(u64, int, void*), hsa_isa_get_info_alt)(isa, name_attribute, name);
            if (const char* target = std::strstr(name, "gfx")) static_cast<Gpu*>(gpu)->emplace_back(target);
            return 0;
        };
        Gpu gpu;
        NEXT(int(u64, Visit*, void*), hsa_agent_iterate_isas)(agent, add_isa, &gpu);
        if (!gpu.empty()) static_cast<std::vector<Gpu>*>(list)->push_back(gpu);
        return 0;
    };
    NEXT(int(Visit*, void*), hsa_iterate_agents)(add_agent, &gpus);
    return gpus;
}

// On a thread of its own, since a call that succeeds clears the caller's last error.
int newest_version() {
    static const int newest = [] {
        int hip = 0;
        std::thread([&] { NEXT(int(int*), hipRuntimeGetVersion)(&hip); }).join();
        return hip >= 60'000'000 ? 6 : 5;
    }();
    return newest;
}

std::string processor_of(const std::string& target) { return target.substr(0, target.find(':')); }

bool is_for(const std::string& target, const Gpu& gpu) {
    return std::any_of(gpu.begin(), gpu.end(), [&](const std::string& own) { return processor_of(own) == processor_of(target); });
}

// A feature that the code, or the GPU, does not name fits both modes.
bool fits(const std::string& target, const Gpu& gpu) {
    const auto has = [](const std::string& id, const std::string& part) { return id.find(part) != std::string::npos; };
    for (const std::string feature : {":sramecc", ":xnack"})
        if ((has(target, feature + '+') && has(gpu[0], feature + '-')) || (has(target, feature + '-') && has(gpu[0], feature + '+')))
            return false;
    return is_for(target, gpu);
}

Objection no_code(const std::vector<std::string>& targets, const Gpu& gpu) {
    Objection objection{Objection::OtherTarget, "has no code for " + gpu[0]};
    for (const std::string& target : targets) {
        objection.problem += (&target == targets.data() ? ", only for " : ", ") + target;
        if (is_for(target, gpu)) objection.kind = Objection::OtherMode;
    }
    return objection;
}

std::string target_of(const Elf& elf) {
    const u32 flags = elf.header().e_flags;
    const std::string machine = std::to_string(field(flags, 0, 8));
    if (machine == "0") throw Damage{"names no processor in its ELF flags"};
    std::string target = read_facts("machines").emplace(machine, "machine " + machine).first->second;
    if (elf.version() < 4) return target;
    const char* const sramecc[] = {"", "", ":sramecc-", ":sramecc+"};
    const char* const xnack[] = {"", "", ":xnack-", ":xnack+"};
    return target + sramecc[field(flags, 10, 2)] + xnack[field(flags, 8, 2)];
}

Objection judge_object(const Bytes& object, const Gpu& gpu, const FurtherCheck& further) {
    const Elf elf(object, Elf::Form::File);
    if (elf.version() > newest_version())
        throw Damage{format("is of code object version %d, and this runtime reads up to %d", elf.version(), newest_version())};
    // Version 2 names its processor in a note.
    if (elf.version() > 2 && !fits(target_of(elf), gpu)) return no_code({target_of(elf)}, gpu);
    require_sound(elf);
    if (further) further(object, elf);
    return {};
}

Objection judge_bundle(const Bytes& bundle, const Gpu& gpu, const FurtherCheck& further) {
    u64 position = sizeof bundle_magic - 1 + 8;
    std::vector<std::string> others;
    for (auto left = bundle.at<u64>(position - 8); left > 0; --left) {
        const auto offset = bundle.at<u64>(position);
        const auto size = bundle.at<u64>(position + 8);
        const std::string name = bundle.part(position + 24, bundle.at<u64>(position + 16)).text(0);
        position += 24 + bundle.at<u64>(position + 16);
        if (name.find("gfx") == std::string::npos) continue;
        const std::string target = name.substr(name.find("gfx"));
        if (fits(target, gpu)) return judge_object(bundle.part(offset, size), gpu, further);
        others.push_back(target);
    }
    return no_code(others, gpu);
}

// The table of sections comes last. The runtime aborts without it.
void require_whole(const Bytes& object) {
    const auto header = object.at<Elf64_Ehdr>(0);
    object.part(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
}

// The image's own, which its runtime needs for the same.
template <class Function>
Function* decompressor(const char* library, const char* name) {
    void* const handle = dlopen(library, RTLD_LAZY);
    void* const function = handle != nullptr ? dlsym(handle, name) : nullptr;
    if (function == nullptr) throw Damage{format("is compressed, and the image has no %s", library)};
    return reinterpret_cast<Function*>(function);
}

std::vector<u8> decompressed(const Bytes& packed) {
    constexpr u64 largest_bundle = u64{4} << 30;
    const auto version = packed.at<u16>(4);
    const auto method = packed.at<u16>(6);
    if (version < 1 || version > 3 || method > 1) throw Damage{"is compressed in an unknown format"};
    const u64 header = version == 1 ? 20 : version == 2 ? 24 : 32;
    const u64 total = version == 1 ? packed.size : version == 2 ? packed.at<u32>(8) : packed.at<u64>(8);
    const u64 size = version == 3 ? packed.at<u64>(16) : packed.at<u32>(version == 1 ? 8 : 12);
    if (size > largest_bundle) throw Damage{"claims an absurd size"};
    const Bytes stream = packed.part(header, total - header);

    std::vector<u8> plain(size);
    u64 made = size;
    if (method == 0) {
        if (decompressor<int(void*, u64*, const void*, u64)>("libz.so.1", "uncompress")(plain.data(), &made, stream.start, stream.size) !=
            0)
            made = 0;
    } else {
        const u64 frame = decompressor<u64(const void*, u64)>("libzstd.so.1", "ZSTD_findFrameCompressedSize")(stream.start, stream.size);
        const auto decompress = decompressor<u64(void*, u64, const void*, u64)>("libzstd.so.1", "ZSTD_decompress");
        made = frame > stream.size ? 0 : decompress(plain.data(), size, stream.start, frame);
    }
    if (made != size || !Bytes{plain.data(), size}.begins(bundle_magic)) throw Damage{"does not decompress"};
    return plain;
}

}  // namespace

void require_sound(const Elf& elf) {
    constexpr u64 descriptor_bytes = 64;
    constexpr u64 entry_field = 16;
    if (elf.version() == 2) return;
    const bool is_described = elf.metadata_end() != 0;
    for (const auto& [address, name] : elf.kernels()) {
        const Bytes descriptor = elf.loaded_at(address);
        if (descriptor.size < descriptor_bytes) throw Damage{"does not load the descriptor of kernel " + name};
        const u64 entry = address + descriptor.at<u64>(entry_field);
        const Bytes code = elf.loaded_at(entry, PF_X);
        if (entry == address) throw Damage{"has a blank descriptor for kernel " + name};
        if (code.size < 4 || entry % 256 != 0) throw Damage{"has no code at the entry point of kernel " + name};
        if (code.size >= 8 && code.at<u64>(0) == 0) throw Damage{"has zeros for the code of kernel " + name};
        if (!is_described) throw Damage{"has no metadata for kernel " + name};
    }
}

void require_described(const Bytes& object, const Elf& elf) {
    if (elf.version() == 2) return;
    Metadata metadata(object, elf);
    std::set<std::string> symbols;
    for (const auto& [name, facts] : metadata.all()) symbols.insert(facts.symbol);
    for (const auto& [address, name] : elf.kernels())
        if (symbols.count(name + ".kd") == 0)
            throw Damage{symbols.empty() ? "has malformed metadata" : "has no metadata for kernel " + name};
}

Objection objection_to(const Bytes& image, const FurtherCheck& further) {
    try {
        if (image.start == nullptr || image.size == 0) throw Damage{"is empty"};
        if (image.begins(ELFMAG)) require_whole(image);
        const std::vector<u8> plain = image.begins("CCOB") ? decompressed(image) : std::vector<u8>();
        const Bytes code = plain.empty() ? image : Bytes{plain.data(), plain.size()};
        // HIP gives up on a bundle at the first visible GPU that it has no code for.
        for (const Gpu& gpu : visible_gpus())
            if (Objection found = code.begins(bundle_magic) ? judge_bundle(code, gpu, further) : judge_object(code, gpu, further);
                found.kind != Objection::None)
                return found;
        return {};
    } catch (const Damage& damage) {
        return {Objection::Broken, damage.problem};
    }
}

}  // namespace vgpu
