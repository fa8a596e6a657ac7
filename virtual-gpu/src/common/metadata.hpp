// What a code object's notes say of its kernels. The image's own comgr reads them, and only when they are asked for.
#pragma once

#include <optional>

#include "common/elf.hpp"

namespace vgpu {

struct KernelFacts {
    u64 most_threads = 1024;
    u64 lds_bytes = 0;
    u64 explicit_bytes = 0;  // of the arguments that the program gives
    u64 vgprs = 0;           // with the accumulators
    u64 sgprs = 0;
    u64 spilled_vgprs = 0;
    u64 spilled_sgprs = 0;
    bool has_hidden_arguments = false;
    std::string symbol;  // of its descriptor
};

class Metadata {
public:
    // Keeps a copy of the notes.
    Metadata(const Bytes& file, const Elf& elf);

    std::optional<KernelFacts> of(const std::string& kernel);
    // By their names. Empty if the notes are malformed.
    const std::map<std::string, KernelFacts>& all();

private:
    void read();

    std::once_flag is_read_;
    std::vector<u8> head_;
    std::map<std::string, KernelFacts> kernels_;
};

}  // namespace vgpu
