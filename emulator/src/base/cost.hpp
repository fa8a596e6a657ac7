// What a launch has cost, as the counts that gfxemu.h names.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "base/text.hpp"
#include "base/types.hpp"
#include "gfxemu.h"

namespace gfxemu {

constexpr size_t instruction_kinds = GFXEMU_MEMORY_BYTES;

struct Cost {
    std::array<u64, GFXEMU_COUNTS> counts{};

    template <size_t size>
    void add(const std::array<u64, size>& more) {
        for (size_t kind = 0; kind < size; ++kind) counts[kind] += more[kind];
    }
};

// `text` is an instruction as LLVM prints it.
inline gfxemu_count kind_of(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
    const auto is = [&](auto... starts) { return (starts_with(text, starts) || ...); };
    if (is("v_mfma", "v_smfmac", "v_wmma", "v_swmmac")) return GFXEMU_MATRIX;
    if (is("v_")) return GFXEMU_VECTOR;
    if (is("ds_")) return GFXEMU_LDS;
    if (!is("s_") || is("s_load", "s_buffer_", "s_store", "s_atomic", "s_dcache")) return GFXEMU_MEMORY;
    const bool steers = is("s_branch", "s_cbranch", "s_setpc", "s_swappc", "s_call", "s_endpgm", "s_barrier");
    return steers || is("s_wait", "s_nop", "s_sleep", "s_delay_alu", "s_clause") ? GFXEMU_CONTROL : GFXEMU_SCALAR;
}

}  // namespace gfxemu
