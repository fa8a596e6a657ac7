#include "run/dispatch.hpp"

#include <utility>

#include "check/registers.hpp"
#include "run/wave.hpp"

// The slices are alike, and GCC would fold them into one.
#if __has_attribute(noipa)
#define KEPT_APART __attribute__((noipa))
#else
#define KEPT_APART __attribute__((noinline))
#endif

namespace gfxemu {
namespace {

constexpr size_t slice_length = 8;
constexpr size_t slices = 256;

using Slice = void (*)(Wave&, const Instruction*, const Instruction*);

template <bool checked, size_t number>
KEPT_APART void run_slice(Wave& wave, const Instruction* instruction, const Instruction* end) {
#pragma GCC unroll slice_length
    for (size_t step = 0; step < slice_length; ++step) {
        wave.instruction = instruction;
        if constexpr (checked) wave.checker->before(*instruction);
        instruction->run(wave, *instruction);
        if (++instruction == end) return;
    }
    run_slice<checked, (number + 1) % slices>(wave, instruction, end);
}

template <bool checked, size_t... number>
constexpr std::array<Slice, slices> ring(std::index_sequence<number...>) {
    return {run_slice<checked, number>...};
}

}  // namespace

void run_block(Wave& wave, const Block& block) {
    static constexpr auto unchecked = ring<false>(std::make_index_sequence<slices>());
    static constexpr auto checked = ring<true>(std::make_index_sequence<slices>());
    if (block.instructions.empty()) return;
    const Instruction* first = block.instructions.data();
    (wave.checker != nullptr ? checked : unchecked)[block.slice % slices](wave, first, first + block.instructions.size());
}

u32 slices_for(size_t instructions) { return u32(round_up(instructions, slice_length) / slice_length); }

}  // namespace gfxemu
