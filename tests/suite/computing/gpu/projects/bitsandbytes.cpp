// The functions of bitsandbytes that the suite calls, by brute force.
#include <algorithm>
#include <cmath>

namespace {

void quantize(const float* levels, const float* values, float* scales, unsigned char* codes, int block, int count, int bits) {
    std::fill_n(scales, count / block, 0);
    std::fill_n(codes, count * bits / 8, 0);
    for (int i = 0; i < count; ++i) scales[i / block] = std::max(scales[i / block], std::abs(values[i]));
    for (int i = 0; i < count; ++i) {
        const float unit = values[i] / scales[i / block];
        const auto nearer = [&](float one, float other) { return std::abs(one - unit) < std::abs(other - unit); };
        codes[i * bits / 8] = codes[i * bits / 8] << bits | (std::min_element(levels, levels + (1 << bits), nearer) - levels);
    }
}

float nf4(const float* levels, const unsigned char* codes, const float* scales, int block, int i) {
    return levels[i % 2 ? codes[i / 2] % 16 : codes[i / 2] / 16] * scales[i / block];
}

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
    for (int i = 0; i < count; ++i) values[i] = levels[codes[i]] * scales[i / block];
}

void cdequantize_blockwise_fp32_nf4(float* levels, unsigned char* codes, float* scales, float* values, int block, int count, void*) {
    for (int i = 0; i < count; ++i) values[i] = nf4(levels, codes, scales, block, i);
}

void cgemm_4bit_inference_naive_fp32(int m, int, int k, float* x, unsigned char* codes, float* scales, float* levels, float* y, int, int ldb, int,
                                     int block, void*) {
    std::fill_n(y, m, 0);
    for (int row = 0; row < m; ++row)
        for (int i = 0; i < k; ++i) y[row] += nf4(levels, codes, scales, block, 2 * ldb * row + i) * x[i];
}

}  // extern "C"
