// Blockwise quantization in bitsandbytes' layout, and the judging of any implementation of it.
#pragma once

#include "harness/buffer.hpp"

namespace gfx {

// Each block of floats becomes its largest magnitude and, per element, the index of the nearest of 2^bits levels.
// Two 4-bit indices share a byte, the first in the high half.
struct Quantized {
    int bits, block, count;
    Buffer levels, codes, scales;
};

struct Quantizer {
    std::function<void(const Buffer& values, Quantized& into)> quantize;
    std::function<void(const Quantized& from, Buffer& values)> dequantize;
    // y = W x, where W is 4-bit and has a row for each element of y.
    std::function<void(const Quantized& w, const Buffer& x, Buffer& y)> multiply;
};

// A step for each block size from `smallest_block` to 4096: the round trip and, with 4 bits, the product.
void quantize_steps(const Quantizer& quantizer, int bits, int smallest_block);

}  // namespace gfx
