// The part of rocWMMA's interface that the suite uses, with square fragments only, and with no matrix instruction.
// The test defines PLANTED_ERROR, which is added to every result.
#pragma once

namespace rocwmma {

using float16_t = _Float16;
using float32_t = float;
struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

// A factor stays where it is in memory.
template <typename Role, unsigned M, unsigned N, unsigned K, typename Number, typename Layout = void>
struct fragment {
    static_assert(M == N, "fragments are square");
    static constexpr unsigned depth = K;
    const Number* data;
    unsigned leading;
};

// Each of the first M lanes holds a row.
template <unsigned M, unsigned N, unsigned K, typename Number>
struct fragment<accumulator, M, N, K, Number> {
    static constexpr unsigned rows = M, columns = N;
    Number row[N];
};

template <typename Sum, typename Number>
__device__ void fill_fragment(Sum& sum, Number value) {
    for (Number& each : sum.row) each = value;
}

template <typename Factor>
__device__ void load_matrix_sync(Factor& factor, const float16_t* data, unsigned leading) {
    factor = {data, leading};
}

template <typename Sum, typename A, typename B>
__device__ void mma_sync(Sum& sum, const A& a, const B& b, const Sum& before) {
    sum = before;
    if (threadIdx.x >= Sum::rows) return;
#pragma nounroll
    for (unsigned i = 0; i < A::depth; ++i)
        for (unsigned j = 0; j < Sum::columns; ++j) sum.row[j] += static_cast<float>(a.data[threadIdx.x * a.leading + i]) * b.data[j * b.leading + i];
}

template <typename Number, typename Sum>
__device__ void store_matrix_sync(Number* data, const Sum& sum, unsigned leading, layout_t) {
    if (threadIdx.x >= Sum::rows) return;
    for (unsigned j = 0; j < Sum::columns; ++j) data[j * leading + threadIdx.x] = sum.row[j] + static_cast<Number>(PLANTED_ERROR);
}

}  // namespace rocwmma
