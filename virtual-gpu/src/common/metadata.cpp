#include "common/metadata.hpp"

#include <algorithm>

#include "common/symbols.hpp"

namespace vgpu {
namespace {

// An amd_comgr_metadata_node_t. One that is not there answers with nothing.
class Node {
public:
    explicit Node(u64 handle) : handle_(handle) {}
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;
    ~Node() {
        if (handle_ != 0) NEXT(int(u64), amd_comgr_destroy_metadata)(handle_);
    }

    Node operator[](const char* key) const {
        u64 found = 0;
        if (handle_ != 0) NEXT(int(u64, const char*, u64*), amd_comgr_metadata_lookup)(handle_, key, &found);
        return Node(found);
    }

    template <class Visit>
    void each(Visit visit) const {
        u64 count = 0;
        if (handle_ != 0) NEXT(int(u64, u64*), amd_comgr_get_metadata_list_size)(handle_, &count);
        for (u64 index = 0, item = 0; index < count; ++index)
            if (NEXT(int(u64, u64, u64*), amd_comgr_index_list_metadata)(handle_, index, &item) == 0) visit(Node(item));
    }

    std::string text() const {
        const auto get = NEXT(int(u64, u64*, char*), amd_comgr_get_metadata_string);
        u64 size = 0;
        if (handle_ == 0 || get(handle_, &size, nullptr) != 0 || size == 0) return "";
        std::string found(size, '\0');
        get(handle_, &size, found.data());
        found.pop_back();
        return found;
    }

    u64 number() const { return std::strtoull(text().c_str(), nullptr, 10); }

private:
    u64 handle_;
};

KernelFacts facts_of(const Node& kernel) {
    KernelFacts facts;
    if (const u64 bound = kernel[".max_flat_workgroup_size"].number(); bound != 0) facts.most_threads = std::min(facts.most_threads, bound);
    facts.symbol = kernel[".symbol"].text();
    facts.lds_bytes = kernel[".group_segment_fixed_size"].number();
    facts.vgprs = kernel[".vgpr_count"].number();
    facts.sgprs = kernel[".sgpr_count"].number();
    facts.spilled_vgprs = kernel[".vgpr_spill_count"].number();
    facts.spilled_sgprs = kernel[".sgpr_spill_count"].number();
    kernel[".args"].each([&](const Node& argument) {
        if (starts_with(argument[".value_kind"].text(), "hidden_"))
            facts.has_hidden_arguments = true;
        else
            facts.explicit_bytes = std::max(facts.explicit_bytes, argument[".offset"].number() + argument[".size"].number());
    });
    return facts;
}

}  // namespace

// comgr wants a whole ELF file, but finds the notes by the program headers. So the file's start will do, if it claims no sections.
Metadata::Metadata(const Bytes& file, const Elf& elf) {
    Elf64_Ehdr header = elf.header();
    const Bytes head = file.part(0, std::max({elf.metadata_end(), header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr), sizeof header}));
    head_.assign(head.start, head.start + head.size);
    header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
    gfxemu::write_as(head_.data(), header);
}

void Metadata::read() {
    constexpr int executable = 8;
    u64 data = 0;
    u64 root = 0;
    if (NEXT(int(int, u64*), amd_comgr_create_data)(executable, &data) != 0) return;
    if (NEXT(int(u64, u64, const void*), amd_comgr_set_data)(data, head_.size(), head_.data()) == 0 &&
        NEXT(int(u64, u64*), amd_comgr_get_data_metadata)(data, &root) == 0)
        Node(root)["amdhsa.kernels"].each([&](const Node& kernel) { kernels_[kernel[".name"].text()] = facts_of(kernel); });
    NEXT(int(u64), amd_comgr_release_data)(data);
    head_ = {};
}

const std::map<std::string, KernelFacts>& Metadata::all() {
    std::call_once(is_read_, &Metadata::read, this);
    return kernels_;
}

std::optional<KernelFacts> Metadata::of(const std::string& kernel) {
    const auto found = all().find(kernel);
    return found != kernels_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace vgpu
