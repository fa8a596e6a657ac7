// The shape of rocWMMA's interface, with square fragments only. It computes nothing.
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

template <typename Role, unsigned M, unsigned N, unsigned K, typename Number, typename Layout = void>
struct fragment {
    static_assert(M == N, "fragments are square");
    using element_type = Number;
};

template <typename Fragment>
__device__ void fill_fragment(Fragment&, typename Fragment::element_type) {}
template <typename Fragment>
__device__ void load_matrix_sync(Fragment&, const typename Fragment::element_type*, unsigned) {}
template <typename Fragment>
__device__ void store_matrix_sync(typename Fragment::element_type*, const Fragment&, unsigned, layout_t) {}
template <typename Sum, typename A, typename B>
__device__ void mma_sync(Sum&, const A&, const B&, const Sum&) {}

}  // namespace rocwmma
