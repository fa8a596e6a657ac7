// Blockwise quantization; support/quantize.hpp gives the layout. A wavefront takes one block, or one row.
#pragma once

namespace quantize {

__device__ inline int wavefront() { return (blockIdx.x * blockDim.x + threadIdx.x) / warpSize; }
__device__ inline int lane() { return threadIdx.x % warpSize; }

__device__ inline int nearest(const float* levels, int bits, float value) {
    int below = 0;
    for (int stride = 1 << (bits - 1); stride > 0; stride /= 2)
        if (value > (levels[below + stride - 1] + levels[below + stride]) / 2) below += stride;
    return below;
}

__device__ inline float restored(const float* levels, const unsigned char* codes, const float* scales, int bits, int block, int i) {
    return levels[bits == 8 ? codes[i] : codes[i / 2] >> (i % 2 ? 0 : 4) & 15] * scales[i / block];
}

}  // namespace quantize

extern "C" __global__ void quantize_blocks(const float* levels, const float* values, unsigned char* codes, float* scales, int bits, int block) {
    const int first = quantize::wavefront() * block;
    float scale = 0;
    for (int i = quantize::lane(); i < block; i += warpSize) scale = fmaxf(scale, fabsf(values[first + i]));
    for (int distance = warpSize / 2; distance > 0; distance /= 2) scale = fmaxf(scale, __shfl_xor(scale, distance));
    if (quantize::lane() == 0) scales[quantize::wavefront()] = scale;
    for (int i = first + 2 * quantize::lane(); i < first + block; i += 2 * warpSize) {
        const int one = quantize::nearest(levels, bits, values[i] / scale), next = quantize::nearest(levels, bits, values[i + 1] / scale);
        if (bits == 8) codes[i] = one, codes[i + 1] = next;
        else codes[i / 2] = one << 4 | next;
    }
}

extern "C" __global__ void dequantize_blocks(const float* levels, const unsigned char* codes, const float* scales, float* values, int bits, int block) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = quantize::restored(levels, codes, scales, bits, block, i);
}

extern "C" __global__ void multiply_4bit(const float* levels, const unsigned char* codes, const float* scales, const float* x, float* y, int width, int block) {
    const int row = quantize::wavefront();
    float sum = 0;
    for (int i = quantize::lane(); i < width; i += warpSize) sum += quantize::restored(levels, codes, scales, 4, block, row * width + i) * x[i];
    for (int distance = warpSize / 2; distance > 0; distance /= 2) sum += __shfl_xor(sum, distance);
    if (quantize::lane() == 0) y[row] = sum;
}
