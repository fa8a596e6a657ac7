// The shape of a matrix instruction, D = A B + C, whose operands are spread over all lanes of a wave.
#pragma once

#include "base/types.hpp"

namespace gfxemu {

enum class Element : u8 { F64, F32, Xf32, F16, Bf16, Fp8, Bf8, Fp6, Bf6, Fp4, I32, I8, U8 };

constexpr unsigned bits_in(Element element) {
    if (element == Element::F64) return 64;
    if (element == Element::F32 || element == Element::Xf32 || element == Element::I32) return 32;
    if (element == Element::Fp6 || element == Element::Bf6) return 6;
    if (element == Element::Fp4) return 4;
    return element == Element::F16 || element == Element::Bf16 ? 16 : 8;
}

// The f8f6f4 products choose the formats of A and B from these, and scale each run of 32 items of k.
constexpr Element chosen_formats[] = {Element::Fp8, Element::Bf8, Element::Fp6, Element::Bf6, Element::Fp4};
constexpr unsigned scaled_depth = 32;

// Which row of the result a lane's items belong to.
enum class RowOrder : u8 { Mfma, Rdna3, Rdna4 };

// A lane holds `depth` neighbouring items of one row of A, and of one column of B. The lanes count rows, then blocks, then steps of k.
struct MatrixShape {
    u8 side = 0;    // The result is square.
    u8 blocks = 1;  // independent products
    u8 depth = 1;
    Element a = Element::F32;
    Element b = Element::F32;
    Element result = Element::F32;
    RowOrder order = RowOrder::Mfma;

    bool chooses_formats() const { return depth == scaled_depth; }
    unsigned source_registers(Element element) const { return depth * bits_in(element) / 32; }
    unsigned result_items(unsigned lanes) const { return unsigned{side} * side * blocks / lanes; }
    // RDNA 3 gives each 16-bit result a register of its own.
    unsigned result_bits() const { return order == RowOrder::Rdna3 ? 32 : bits_in(result); }
};

// What the binder leaves in Instruction::immediate.
enum MatrixImmediate : u8 { BroadcastOfA, LanePatternOfB, MatrixFlags };
enum MatrixFlag : i32 { NegateA = 1, NegateB = 2, NegateC = 4, InHighHalves = 8 };
// The flags also hold two indices into chosen_formats, of three bits each, from these bits on.
enum MatrixFormat : u8 { FormatOfA = 4, FormatOfB = 7 };

}  // namespace gfxemu
