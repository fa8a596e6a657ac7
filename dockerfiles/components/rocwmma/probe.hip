// One 16x16x16 product on the target's matrix instructions.
#include <hip/hip_runtime.h>

#include <rocwmma/rocwmma.hpp>

using namespace rocwmma;

extern "C" __global__ void rocwmma_probe(const float16_t* a, const float16_t* b, float32_t* c) {
    fragment<matrix_a, 16, 16, 16, float16_t, row_major> left;
    fragment<matrix_b, 16, 16, 16, float16_t, col_major> right;
    fragment<accumulator, 16, 16, 16, float32_t> sum;
    fill_fragment(sum, 0.0f);
    load_matrix_sync(left, a, 16);
    load_matrix_sync(right, b, 16);
    mma_sync(sum, left, right, sum);
    store_matrix_sync(c, sum, 16, mem_row_major);
}
