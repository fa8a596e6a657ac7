// RDNA 4's transposing loads: each lane loads a row of eight items, and each eight lanes then hold the columns.
#include <cstring>

#include "base/error.hpp"
#include "check/registers.hpp"
#include "memory/addressing.hpp"
#include "run/wave.hpp"

namespace gfxemu {
namespace {

constexpr unsigned side = 8;
constexpr unsigned wave_lanes = 32;

}  // namespace

void run_global_transposed(Wave& wave, const Instruction& instruction) {
    if (wave.lanes != wave_lanes || (wave.exec() != 0 && wave.exec() != ~u32{0}))
        fail(GFXEMU_UNSUPPORTED, "the emulator lacks transposing loads of other than 32 active lanes");
    run_global(wave, instruction);
    if (wave.exec() == 0) return;

    const unsigned first = instruction.result.reg;
    const unsigned words = instruction.meaning->access.words;
    const unsigned per_word = side / words;
    const unsigned bits = 32 / per_word;
    u32 columns[4][wave_lanes] = {};
    u64 undefined[4] = {};
    for (unsigned lane = 0; lane < wave_lanes; ++lane) {
        const unsigned column = lane % side;
        const unsigned reg = first + column / per_word;
        for (unsigned row = 0; row < side; ++row) {
            const unsigned source = lane - column + row;
            columns[row / per_word][lane] |= field(wave.v[reg][source], column % per_word * bits, bits) << (row % per_word * bits);
            if (wave.checker != nullptr) undefined[row / per_word] |= (wave.checker->undefined(Place::Vector, reg) >> source & 1) << lane;
        }
    }
    for (unsigned word = 0; word < words; ++word) {
        std::memcpy(&wave.v[first + word][0], columns[word], sizeof columns[word]);
        if (wave.checker != nullptr) wave.checker->set_undefined(Place::Vector, first + word, wave.exec(), undefined[word]);
    }
}

}  // namespace gfxemu
