// Dot products through Composable Kernel's buffer loads and inner products, which differ from target to target.
#include <hip/hip_runtime.h>

#include <ck/ck.hpp>
#include <ck/utility/common_header.hpp>

extern "C" __global__ void composable_kernel_probe(const ck::half_t* a, const ck::half_t* b, float* c, int count) {
    const auto left = ck::make_dynamic_buffer<ck::AddressSpaceEnum::Global>(a, count);
    const auto right = ck::make_dynamic_buffer<ck::AddressSpaceEnum::Global>(b, count);
    const ck::index_t pair = ck::get_thread_global_1d_id();
    const bool inside = 2 * pair + 1 < count;
    float sum = 0;
    ck::inner_product(left.Get<ck::half2_t>(2 * pair, inside), right.Get<ck::half2_t>(2 * pair, inside), sum);
    if (inside) c[pair] = sum;
}
