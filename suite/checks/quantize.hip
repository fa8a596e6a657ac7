#include <hip/hip_runtime.h>

#include "kernels/quantize.hpp"
#include "support/quantize.hpp"

using namespace gfx;

namespace {

// Two wavefronts share a workgroup, so the kernels' idea of their width must be the runtime's.
template <typename... Parameters, typename... Arguments>
void launch(void (*kernel)(Parameters...), std::size_t wavefronts, Arguments... arguments) {
    hipLaunchKernelGGL(kernel, dim3(wavefronts / 2), dim3(2 * device().wave_size), 0, nullptr, static_cast<Parameters>(arguments)...);
    GFX_HIP(hipGetLastError());
    synchronize();
}

const Quantizer own_kernels = {
    [](const Buffer& values, Quantized& into) {
        launch(quantize_blocks, into.scales.count(), into.levels.data(), values.data(), into.codes.data(), into.scales.data(), into.bits, into.block);
    },
    [](const Quantized& from, Buffer& values) {
        launch(dequantize_blocks, from.count / device().wave_size, from.levels.data(), from.codes.data(), from.scales.data(), values.data(), from.bits, from.block);
    },
    [](const Quantized& w, const Buffer& x, Buffer& y) {
        launch(multiply_4bit, y.count(), w.levels.data(), w.codes.data(), w.scales.data(), x.data(), y.data(), x.count(), w.block);
    },
};

}  // namespace

GFX_CHECK("quantize", "4- and 8-bit round trips and a 4-bit matrix-vector product are right at block sizes from 32 to 4096.", "") {
    for (int bits : {4, 8}) quantize_steps(own_kernels, bits, 32);
}
