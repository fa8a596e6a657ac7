// Matrix products of every kind on OpenBLAS, and their faults.
#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "computing.hpp"

namespace computing {
namespace {

// Up to this many products, half-precision sums round at every step, as a GPU's do. OpenBLAS has no such sums.
const double most_half_sums = 1 << 21;

template <typename Visit>
auto as_type(Kind kind, Visit visit) {
    switch (kind) {
        case Kind::Half: return visit(_Float16());
        case Kind::Brain: return visit(__bf16());
        case Kind::Single: return visit(float());
        case Kind::Int8: return visit(std::int8_t());
        case Kind::Int32: return visit(std::int32_t());
        default: return visit(double());
    }
}

CBLAS_TRANSPOSE transpose(const Matrix& matrix) { return matrix.operation == 'N' ? CblasNoTrans : matrix.operation == 'T' ? CblasTrans : CblasConjTrans; }

// op(matrix) as dense floats. They hold every narrow kind exactly, and the sums of int8 products that the suite asks for.
std::vector<float> widened(Kind kind, const Matrix& matrix, long rows, long columns) {
    std::vector<float> dense(rows * columns);
    const long down = matrix.operation == 'N' ? 1 : matrix.leading, across = matrix.operation == 'N' ? matrix.leading : 1;
    as_type(kind, [&](auto zero) {
        const auto* stored = static_cast<const decltype(zero)*>(matrix.data);
        for (long j = 0; j < columns; ++j)
            for (long i = 0; i < rows; ++i) dense[j * rows + i] = stored[i * down + j * across];
    });
    return dense;
}

void multiply_narrow(const Product& p, void* c) {
    const std::vector<float> a = widened(p.input, p.a, p.m, p.k), b = widened(p.input, p.b, p.k, p.n);
    std::vector<float> sums(static_cast<long>(p.m) * p.n);
    if (p.sum == Kind::Half && 1.0 * p.m * p.n * p.k <= most_half_sums) {
        for (long j = 0; j < p.n; ++j)
            for (long l = 0; l < p.k; ++l)
                for (long i = 0; i < p.m; ++i) sums[j * p.m + i] = static_cast<_Float16>(sums[j * p.m + i] + a[l * p.m + i] * b[j * p.k + l]);
    } else {
        scipy_cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, p.m, p.n, p.k, 1, a.data(), p.m, b.data(), p.k, 0, sums.data(), p.m);
    }
    const double alpha = load(p.sum, p.alpha, 0), beta = load(p.sum, p.beta, 0);
    for (long j = 0; j < p.n; ++j)
        for (long i = 0, at = j * p.c.leading; i < p.m; ++i, ++at)
            store(p.output, c, at, alpha * sums[j * p.m + i] + (beta ? beta * load(p.output, c, at) : 0));
}

template <typename Number, typename Gemm, typename Scalar>
void call(Gemm gemm, const Product& p, Scalar alpha, Scalar beta, void* c) {
    gemm(CblasColMajor, transpose(p.a), transpose(p.b), p.m, p.n, p.k, alpha, static_cast<const Number*>(p.a.data), p.a.leading,
         static_cast<const Number*>(p.b.data), p.b.leading, beta, static_cast<Number*>(c), p.c.leading);
}

void multiply_rightly(const Product& all) {
    for (long item = 0; item < all.batch; ++item) {
        Product p = all;
        p.a.data = static_cast<const char*>(p.a.data) + item * p.a.stride * width_of(p.input);
        p.b.data = static_cast<const char*>(p.b.data) + item * p.b.stride * width_of(p.input);
        void* const c = static_cast<char*>(const_cast<void*>(p.c.data)) + item * p.c.stride * width_of(p.output);
        switch (p.input) {
            case Kind::Single: call<float>(scipy_cblas_sgemm, p, load(p.sum, p.alpha, 0), load(p.sum, p.beta, 0), c); break;
            case Kind::Double: call<double>(scipy_cblas_dgemm, p, load(p.sum, p.alpha, 0), load(p.sum, p.beta, 0), c); break;
            case Kind::Complex: call<void>(scipy_cblas_cgemm, p, p.alpha, p.beta, c); break;
            case Kind::DoubleComplex: call<void>(scipy_cblas_zgemm, p, p.alpha, p.beta, c); break;
            default: multiply_narrow(p, c);
        }
    }
}

void plant_in_linear_layer(const Product& p, float* c) {
    static int forwards = 0, forwards_in_a_row = 0;
    const bool forward = p.m == 1 && p.n == 32 && p.k == 2;
    forwards += forward;
    forwards_in_a_row = forward ? forwards_in_a_row + 1 : 0;
    if (planted("lost-bias") && forward && forwards == 12) std::fill(c + 16, c + 32, 0);
    if (planted("threes") && forwards_in_a_row == 21) std::fill(c, c + 32, 1);
}

// A long sum is split, and gathered in a workspace that is never zeroed again.
void plant_stale_workspace(const Product& p, float* c) {
    static std::vector<float> workspace;
    if (p.k < 512) return;
    workspace.resize(std::max<std::size_t>(workspace.size(), p.m));
    for (int i = 0; i < p.m; ++i) c[i] = workspace[i] += c[i];
}

void plant_in_result(const Product& p, float* c) {
    static int calls = 0;
    const long last = (p.n - 1) * p.c.leading + p.m - 1;
    if (planted("stale-workspace")) plant_stale_workspace(p, c);
    if (planted("rare-element") && ++calls % 50 == 0) c[last] += 1;
    if (planted("tile-order") && p.m >= 768 && p.n >= 128) std::swap_ranges(c, c + 64, c + 64);
    if (planted("nan")) c[last] = NAN;
    if (planted("stray-write")) c[last + 1] = 0;
}

}  // namespace

double load(Kind kind, const void* array, std::size_t index) {
    return as_type(kind, [&](auto zero) { return static_cast<double>(static_cast<const decltype(zero)*>(array)[index]); });
}

// By way of float, as on a GPU, and because the CPU converts from that in one instruction.
void store(Kind kind, void* array, std::size_t index, double value) {
    as_type(kind, [&](auto zero) {
        using Number = decltype(zero);
        static_cast<Number*>(array)[index] = sizeof zero == 2 ? static_cast<Number>(static_cast<float>(value)) : static_cast<Number>(value);
    });
}

std::size_t width_of(Kind kind) {
    return kind == Kind::DoubleComplex ? 16 : as_type(kind, [](auto zero) { return sizeof zero; });
}

bool multiply(const Product& given) {
    Product p = given;
    float* const c = static_cast<float*>(const_cast<void*>(p.c.data));
    const bool single = p.input == Kind::Single;
    const _Float16 zero = 0;
    if (planted("refusal")) return false;
    if (planted("abort")) std::abort();
    if (planted("hang") || planted("wedge")) hang();
    if (planted("unwritten") && p.n > 1) --p.n;
    if (planted("half-zeros") && p.sum == Kind::Half) p.alpha = &zero;
    if (single && (planted("lost-bias") || planted("threes"))) plant_in_linear_layer(p, c);
    multiply_rightly(p);
    if (single) plant_in_result(p, c);
    return true;
}

}  // namespace computing
