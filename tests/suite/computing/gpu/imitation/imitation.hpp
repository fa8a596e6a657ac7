// Imitations of what the emulator cannot serve: convolutions of gigabytes, and code for targets that it lacks.
// They share no arithmetic with the suite: products are OpenBLAS's, conversions are the compiler's.
#pragma once

#include <cstdint>

#include "../planted.hpp"
#include "standin/standin.hpp"

namespace imitation {

enum class Kind { Half, Brain, Single, Int8, Int32 };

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

void multiply(const Product& product);

}  // namespace imitation
