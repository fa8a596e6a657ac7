// The few facts in which processors differ. The caller has them from recipes/targets.yaml.
#pragma once

#include <string>

#include "base/types.hpp"
#include "gfxemu.h"

namespace gfxemu {

// In the order in which they inherit instructions. RDNA descends from Vega, and shares no spelling with CDNA that means another thing.
enum class Generation : u8 { Gcn3, Vega, Cdna1, Cdna2, Cdna3, Cdna4, Rdna1, Rdna2, Rdna3, Rdna4 };

struct Target {
    std::string processor;
    Generation generation = Generation::Gcn3;
    bool sram_ecc = false;  // With it, a 16-bit load clears the register's other half.
    u32 lds_bytes = 64 << 10;

    bool rdna() const { return generation >= Generation::Rdna1; }
    bool cdna() const { return generation >= Generation::Cdna1 && !rdna(); }
    bool unified_registers() const { return cdna() && generation >= Generation::Cdna2; }
    bool packs_work_item_ids() const { return unified_registers() || generation >= Generation::Rdna3; }
};

Target target_of(const gfxemu_options& options);

}  // namespace gfxemu
