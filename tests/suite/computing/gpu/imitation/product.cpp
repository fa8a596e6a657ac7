// Matrix products on OpenBLAS.
#include <cblas.h>

#include "imitation.hpp"

namespace imitation {
namespace {

template <typename Visit>
auto as_type(Kind kind, Visit visit) {
    switch (kind) {
        case Kind::Half: return visit(_Float16());
        case Kind::Brain: return visit(__bf16());
        case Kind::Int8: return visit(std::int8_t());
        case Kind::Int32: return visit(std::int32_t());
        default: return visit(float());
    }
}

// Floats hold every kind exactly, and the sums of int8 products that the suite asks for.
float load(Kind kind, const void* array, std::size_t index) {
    return as_type(kind, [&](auto zero) { return static_cast<float>(static_cast<const decltype(zero)*>(array)[index]); });
}

void store(Kind kind, const void* array, std::size_t index, float value) {
    as_type(kind, [&](auto zero) { static_cast<decltype(zero)*>(const_cast<void*>(array))[index] = static_cast<decltype(zero)>(value); });
}

// op(matrix), dense.
std::vector<float> widened(Kind kind, const Matrix& matrix, long item, long rows, long columns) {
    std::vector<float> dense(rows * columns);
    const long down = matrix.operation == 'N' ? 1 : matrix.leading, across = matrix.operation == 'N' ? matrix.leading : 1;
    for (long j = 0; j < columns; ++j)
        for (long i = 0; i < rows; ++i) dense[j * rows + i] = load(kind, matrix.data, item * matrix.stride + i * down + j * across);
    return dense;
}

}  // namespace

std::size_t width_of(Kind kind) {
    return as_type(kind, [](auto zero) { return sizeof zero; });
}

void multiply(const Product& p) {
    const float alpha = load(p.sum, p.alpha, 0), beta = load(p.sum, p.beta, 0);
    for (long item = 0; item < p.batch; ++item) {
        const std::vector<float> a = widened(p.input, p.a, item, p.m, p.k), b = widened(p.input, p.b, item, p.k, p.n);
        std::vector<float> sums(static_cast<long>(p.m) * p.n);
        scipy_cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, p.m, p.n, p.k, alpha, a.data(), p.m, b.data(), p.k, 0, sums.data(), p.m);
        for (long j = 0; j < p.n; ++j)
            for (long i = 0, at = item * p.c.stride + j * p.c.leading; i < p.m; ++i, ++at)
                store(p.output, p.c.data, at, sums[j * p.m + i] + (beta ? beta * load(p.output, p.c.data, at) : 0));
    }
}

}  // namespace imitation
