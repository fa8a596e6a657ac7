// A stand-in GPU that computes, for testing the suite. It extends the rehearsal's runtime, and shares no arithmetic
// with the suite: products are OpenBLAS's, conversions are the compiler's. PLANTED_FAULT names one fault to show.
#pragma once

#include <cstdint>
#include <string>

#include "standin/standin.hpp"

namespace computing {

bool planted(const std::string& fault);
// From now on, a wait for the device never returns.
void hang();
// Dies as the HIP runtime does when a kernel traps.
[[noreturn]] void trap();

hipError_t run_kernel(const standin::Launch& launch);

enum class Kind { Half, Brain, Single, Double, Complex, DoubleComplex, Int8, Int32 };

// For the real kinds.
double load(Kind kind, const void* array, std::size_t index);
void store(Kind kind, void* array, std::size_t index, double value);
std::size_t width_of(Kind kind);

struct Matrix {
    const void* data;
    long leading, stride = 0;
    char operation = 'N';
};

// C = alpha op(A) op(B) + beta C, column-major. Alpha and beta are of the kind that sums.
struct Product {
    Kind input, output, sum;
    int m, n, k, batch;
    const void *alpha, *beta;
    Matrix a, b, c;
};

// False if the call is refused.
bool multiply(const Product& product);

}  // namespace computing
