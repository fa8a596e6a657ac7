// The GPUs, as src/gfxforge/host/virtual_gpu.py describes them in the directory that GFXFORGE_GPU_FILES names.
#pragma once

#include <map>
#include <vector>

#include "common/process.hpp"

namespace vgpu {

struct Card {
    u32 index = 0;
    u32 gpu_id = 0;
    std::string processor;
    std::string generation;
    std::string name;
    u32 major = 0;
    u32 lds_bytes = 0;
    u32 compute_units = 0;
    u64 memory_bytes = 0;
    u32 family = 0;
    u32 address_config = 0;
    bool integrated = false;
    bool sram_ecc = false;
    bool has_xnack = false;
    bool generation_is_guessed = false;
    bool starts_with_xnack = false;
};

// Null if there is no such directory.
const char* card_files();
const std::vector<Card>& cards();
const Card* card_with_id(u32 gpu_id);
// The lines of one of its files, each a word and the rest.
std::map<std::string, std::string> read_facts(const std::string& name);

// Whether the programs' own kernels run. In a rehearsal only the runtime's do.
bool emulating();
// Whether they are also checked.
bool checking();

}  // namespace vgpu
