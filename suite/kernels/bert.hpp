// BERT's embedding lookup and its fused attention, in half precision.
#pragma once

#include <cstdint>

namespace bert {

constexpr int head_size = 64, keys_per_tile = 32, most_queries_per_group = 256;

}  // namespace bert

// A workgroup for each token. A bad index traps: assert() would need PCIe atomics, which many hosts lack.
extern "C" __global__ void gather_rows(const _Float16* table, std::int64_t rows, int width, const std::int64_t* indices, _Float16* out) {
    const std::int64_t token = blockIdx.x, row = indices[token];
    if (row < 0 || row >= rows) __builtin_trap();
    for (int i = threadIdx.x; i < width; i += blockDim.x) out[token * width + i] = table[row * width + i];
}

// softmax(Q K^T / 8) V in one pass, without storing the scores. The inputs are [batch x heads][length][64], and the
// output is [batch][length][heads][64]. A thread takes one query; the workgroup's size must divide the length.
extern "C" __global__ void __launch_bounds__(bert::most_queries_per_group)
fused_attention(const _Float16* q, const _Float16* k, const _Float16* v, _Float16* out, int length, int heads) {
    using namespace bert;
    __shared__ float keys[keys_per_tile * head_size], values[keys_per_tile * head_size];
    const std::int64_t matrix = blockIdx.y, start = matrix * length * head_size;
    const int position = blockIdx.x * blockDim.x + threadIdx.x;

    float query[head_size], sum[head_size], top = -1e30f, total = 0;
    for (int i = 0; i < head_size; ++i) query[i] = static_cast<float>(q[start + position * head_size + i]) / 8, sum[i] = 0;

    for (int first = 0; first < length; first += keys_per_tile) {
        __syncthreads();
        for (int i = threadIdx.x; i < keys_per_tile * head_size; i += blockDim.x) {
            keys[i] = k[start + first * head_size + i];
            values[i] = v[start + first * head_size + i];
        }
        __syncthreads();
        for (int key = 0; key < keys_per_tile; ++key) {
            float score = 0;
            for (int i = 0; i < head_size; ++i) score += query[i] * keys[key * head_size + i];
            const float new_top = fmaxf(top, score), fade = expf(top - new_top), weight = expf(score - new_top);
            for (int i = 0; i < head_size; ++i) sum[i] = sum[i] * fade + weight * values[key * head_size + i];
            total = total * fade + weight;
            top = new_top;
        }
    }
    _Float16* const row = out + ((matrix / heads * length + position) * heads + matrix % heads) * head_size;
    for (int i = 0; i < head_size; ++i) row[i] = static_cast<_Float16>(sum[i] / total);
}
