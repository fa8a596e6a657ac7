// flags: -O3
#include <hip/hip_runtime.h>

#include "harness/buffer.hpp"
#include "kernels/halves.hpp"

using namespace gfx;

namespace {

void flags_step() {
    // Every pattern of 8 flags.
    const int threads = 256;
    Values flags, expected;
    for (int pattern = 0; pattern < threads; ++pattern)
        for (int i = 0; i < 8; ++i) {
            flags.push_back(pattern >> i & 1);
            expected.push_back(pattern >> i & 1 ? 100 + i : __builtin_popcount(pattern));
        }
    const Buffer given(Type::U8, flags), chosen(Type::I32, flags.size()), crowded(Type::I32, threads);
    hipLaunchKernelGGL(choose_by_flags, dim3(1), dim3(threads), 0, nullptr, given.as<const bool>(), chosen.as<int>(), crowded.as<int>());
    GFX_HIP(hipGetLastError());
    chosen.expect({expected, {}}, "the choices");
}

void halves_step() {
    const int threads = 64;
    const Values dividends = {48, -96};
    Values divisors = small_integers(Type::F16, std::size_t{4} * threads, 4), expected;
    for (double dividend : dividends)
        for (double divisor : divisors) expected.push_back(dividend / divisor);
    const Buffer under(Type::F16, divisors), over(Type::F32, dividends), sums(Type::F32, threads), quotients(Type::F32, expected.size());
    hipLaunchKernelGGL(divide_by_halves, dim3(1), dim3(threads), 0, nullptr, under.as<const Halves>(), over.as<const float>(),
                       static_cast<int>(dividends.size()), sums.as<float>(), quotients.as<float>());
    GFX_HIP(hipGetLastError());
    // A unit in the last place of the largest.
    quotients.expect({expected, {1. / 16}}, "the quotients");
}

}  // namespace

GFX_CHECK("compiler-halves", "The compiler keeps apart the two halves of a register, in flags and in half precision.", "") {
    step("flags", flags_step);
    step("halves", halves_step);
}
