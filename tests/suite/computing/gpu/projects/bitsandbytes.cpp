// The functions of bitsandbytes that the suite calls, by brute force on the host.
#include <algorithm>
#include <cmath>

#include "../on_host.hpp"

namespace {

void quantize(const float* all_levels, const float* all_values, float* all_scales, unsigned char* all_codes, int block, int count, int bits) {
    const OnHost levels(all_levels, 1 << bits), values(all_values, count);
    OnHost scales(all_scales, count / block);
    OnHost codes(all_codes, count * bits / 8);
    std::fill(scales.begin(), scales.end(), 0);
    std::fill(codes.begin(), codes.end(), 0);
    for (int i = 0; i < count; ++i) scales[i / block] = std::max(scales[i / block], std::abs(values[i]));
    for (int i = 0; i < count; ++i) {
        const float unit = values[i] / scales[i / block];
        const auto nearer = [&](float one, float other) { return std::abs(one - unit) < std::abs(other - unit); };
        codes[i * bits / 8] = codes[i * bits / 8] << bits | (std::min_element(levels.begin(), levels.end(), nearer) - levels.begin());
    }
}

std::vector<float> restored(const float* all_levels, const unsigned char* all_codes, const float* all_scales, int block, int count, int bits) {
    const OnHost levels(all_levels, 1 << bits), scales(all_scales, count / block);
    const OnHost codes(all_codes, count * bits / 8);
    std::vector<float> values(count);
    for (int i = 0; i < count; ++i) values[i] = levels[bits == 8 ? codes[i] : i % 2 ? codes[i / 2] % 16 : codes[i / 2] / 16] * scales[i / block];
    return values;
}

void store(const std::vector<float>& values, float* place) { std::copy(values.begin(), values.end(), OnHost(place, values.size()).begin()); }

}  // namespace

extern "C" {

// Only its presence is looked at.
void cgemm_4bit_fp32() {}

void cquantize_blockwise_fp32(float* levels, float* values, float* scales, unsigned char* codes, int block, int count) {
    quantize(levels, values, scales, codes, block, count, 8);
}

void cquantize_blockwise_fp32_nf4(float* levels, float* values, float* scales, unsigned char* codes, int block, int count) {
    quantize(levels, values, scales, codes, block, count, 4);
}

void cdequantize_blockwise_fp32(float* levels, unsigned char* codes, float* scales, float* values, int block, int count, void*) {
    store(restored(levels, codes, scales, block, count, 8), values);
}

void cdequantize_blockwise_fp32_nf4(float* levels, unsigned char* codes, float* scales, float* values, int block, int count, void*) {
    store(restored(levels, codes, scales, block, count, 4), values);
}

void cgemm_4bit_inference_naive_fp32(int m, int, int k, const float* x, unsigned char* codes, float* scales, float* levels, float* y, int, int ldb, int,
                                     int block, void*) {
    const std::vector<float> weights = restored(levels, codes, scales, block, 2 * ldb * m, 4);
    const OnHost vector(x, k);
    std::vector<float> sums(m);
    for (int row = 0; row < m; ++row)
        for (int i = 0; i < k; ++i) sums[row] += weights[2 * ldb * row + i] * vector[i];
    store(sums, y);
}

}  // extern "C"
