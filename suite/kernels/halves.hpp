// Kernels that load several narrow values at once and widen them in a later basic block. With 16-bit registers, as on
// RDNA 3, clang 21 then takes the low half of a register for the high one. It includes nothing, so hiprtc compiles it too.
#pragma once

// Each thread has 8 flags, and writes for each its place if it is set, and otherwise how many are set.
extern "C" __global__ void choose_by_flags(const bool* flags, int* chosen, int* crowded) {
    flags = static_cast<const bool*>(__builtin_assume_aligned(flags, 8));
    bool own[8];
    int count = 0;
    for (int i = 0; i < 8; ++i) count += own[i] = flags[threadIdx.x * 8 + i];
    if (count > 4) crowded[threadIdx.x] = count;
    __syncthreads();
    for (int i = 0; i < 8; ++i) chosen[threadIdx.x * 8 + i] = own[i] ? 100 + i : count;
}

using Halves = _Float16 __attribute__((ext_vector_type(4)));

// NOLINTBEGIN(bugprone-narrowing-conversions): clang-tidy takes half to float for one.
// Each thread has 4 divisors. It writes their sum, and each dividend over each of them.
extern "C" __global__ void divide_by_halves(const Halves* divisors, const float* dividends, int count, float* sums, float* quotients) {
    const Halves own = divisors[threadIdx.x];
    const _Float16 each[4] = {own[0], own[1], own[2], own[3]};
    sums[threadIdx.x] = each[0] + each[1] + each[2] + each[3];
    for (int row = 0; row < count; ++row) {
        __syncthreads();
        for (int i = 0; i < 4; ++i) quotients[(row * blockDim.x + threadIdx.x) * 4 + i] = static_cast<_Float16>(dividends[row]) / each[i];
    }
}
// NOLINTEND(bugprone-narrowing-conversions)
