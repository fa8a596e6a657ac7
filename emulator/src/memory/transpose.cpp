// Transposing loads: a group of lanes loads a small matrix row after row, and each lane then holds a column.
#include "base/error.hpp"
#include "check/registers.hpp"
#include "memory/addressing.hpp"
#include "run/wave.hpp"

namespace gfxemu {
namespace {

void load_transposed(Wave& wave, const Instruction& instruction, Handler load, unsigned lanes, unsigned columns, unsigned bits) {
    if (wave.lanes != lanes || (wave.exec() != 0 && wave.exec() != wave.all_lanes))
        fail(GFXEMU_UNSUPPORTED, "the emulator lacks transposing loads of other than %u active lanes", lanes);
    load(wave, instruction);
    if (wave.exec() == 0) return;

    const unsigned first = instruction.result.reg;
    const unsigned words = instruction.meaning->access.words;
    const unsigned per_word = 32 / bits;
    const unsigned rows = words * per_word;
    Row turned[4] = {};
    u64 undefined[4] = {};
    for (unsigned lane = 0; lane < lanes; ++lane) {
        const unsigned column = lane % columns;
        const unsigned reg = first + column % rows / per_word;
        for (unsigned row = 0; row < rows; ++row) {
            const unsigned source = lane - column + (row * columns + column) / rows;
            turned[row / per_word][lane] |= field(wave.v[reg][source], column % per_word * bits, bits) << (row % per_word * bits);
            if (wave.checker != nullptr) undefined[row / per_word] |= (wave.checker->undefined(Place::Vector, reg) >> source & 1) << lane;
        }
    }
    for (unsigned word = 0; word < words; ++word) {
        blend(wave.v[first + word], turned[word], wave.exec());
        if (wave.checker != nullptr) wave.checker->set_undefined(Place::Vector, first + word, wave.exec(), undefined[word]);
    }
}

}  // namespace

// RDNA 4's matrices are 8 by 8.
void run_global_transposed(Wave& wave, const Instruction& instruction) {
    load_transposed(wave, instruction, run_global, 32, 8, 4U * instruction.meaning->access.words);
}

// CDNA 4's have 16 columns.
template <unsigned bits>
void run_lds_transposed(Wave& wave, const Instruction& instruction) {
    load_transposed(wave, instruction, run_lds, 64, 16, bits);
}

template void run_lds_transposed<8>(Wave&, const Instruction&);
template void run_lds_transposed<16>(Wave&, const Instruction&);

}  // namespace gfxemu
