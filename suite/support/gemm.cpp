// flags: -O2
#include "support/gemm.hpp"

#include <algorithm>
#include <cmath>

namespace gfx {
namespace {

const double affordable_products = 1 << 20, nearest_integer = 0.4;

Gemm::Matrix stored(int rows, int columns, bool transposed, int pad, int leading) {
    if (transposed) std::swap(rows, columns);
    if (leading == 0) leading = rows + pad;
    return {rows, columns, leading, static_cast<long>(leading) * (columns + pad)};
}

std::size_t count_of(const Gemm& gemm, const Gemm::Matrix& matrix) { return matrix.stride * gemm.batch; }

// Lays dense values out as stored, with NaN in the padding.
Values padded(const Gemm& gemm, const Gemm::Matrix& matrix, const Values& dense) {
    const std::size_t parts = parts_of(gemm.types.input);
    Values values(count_of(gemm, matrix) * parts, NAN);
    const double* next = dense.data();
    for (long item = 0; item < gemm.batch; ++item)
        for (long column = 0; column < matrix.columns; ++column)
            for (std::size_t i = 0; i < matrix.rows * parts; ++i) values[(item * matrix.stride + column * matrix.leading) * parts + i] = *next++;
    return values;
}

// One part of one matrix of the batch, with the index of summation running fastest.
Values along_k(const Values& values, const Gemm::Matrix& matrix, long item, bool k_is_row, std::size_t parts, std::size_t part, double sign) {
    Values packed(static_cast<std::size_t>(matrix.rows) * matrix.columns);
    for (long column = 0; column < matrix.columns; ++column)
        for (long row = 0; row < matrix.rows; ++row)
            packed[k_is_row ? column * matrix.rows + row : row * matrix.columns + column] =
                sign * values[(item * matrix.stride + column * matrix.leading + row) * parts + part];
    return packed;
}

// RDNA 3's matrix and dot instructions are inexact on 16-bit inputs, even where every term is a small integer.
double integer_bound(Type input) {
    int current = 0;
    GFX_HIP(hipGetDevice(&current));
    return size_of(input) == 2 && describe_device(current).processor.compare(0, 5, "gfx11") == 0 ? nearest_integer : 0;
}

struct Case {
    Values a, b, c;
    Expected expected;
};

Case make_case(const Gemm& gemm, bool integers) {
    const Precision& types = gemm.types;
    const auto dense = [&](const Gemm::Matrix& matrix) { return static_cast<std::size_t>(matrix.rows) * matrix.columns * gemm.batch; };
    const auto draw = [&](Type type, const Gemm::Matrix& matrix) {
        return padded(gemm, matrix, integers ? small_integers(type, dense(matrix)) : random_values(type, dense(matrix)));
    };
    Case made;
    const double room = std::fmin(exact_limit(types.output), exact_limit(types.compute)) / (8.0 * std::max(std::abs(gemm.alpha), 1));
    made.a = integers && gemm.k > room / 2 ? padded(gemm, gemm.a(), sparse_units(types.input, dense(gemm.a()), gemm.k, room)) : draw(types.input, gemm.a());
    made.b = draw(types.input, gemm.b());
    // With beta 0, C is poison, which a right kernel never reads.
    made.c = gemm.beta ? draw(types.output, gemm.c()) : Values(count_of(gemm, gemm.c()) * parts_of(types.output), NAN);
    made.expected = gemm_reference(gemm, made.a, made.b, made.c, integers);
    return made;
}

}  // namespace

Gemm::Matrix Gemm::a() const { return stored(m, k, transposes[0] != 'N', pad, lda); }
Gemm::Matrix Gemm::b() const { return stored(k, n, transposes[1] != 'N', pad, ldb); }
Gemm::Matrix Gemm::c() const { return stored(m, n, false, pad, ldc); }

std::string Gemm::label() const {
    std::string text = name_of(types.input);
    if (types.output != types.input) text += format(">%s", name_of(types.output));
    if (types.compute != types.output) text += format("/%s", name_of(types.compute));
    text += format(" %s %dx%dx%d", transposes, m, n, k);
    if (batch > 1) text += format(" batch %d", batch);
    if (pad) text += format(" pad %d", pad);
    if (lda || ldb || ldc) text += format(" leading %d %d %d", a().leading, b().leading, c().leading);
    if (alpha != 1) text += format(" alpha %d", alpha);
    if (beta) text += format(" beta %d", beta);
    return text;
}

const std::vector<Precision>& gemm_precisions() {
    static const std::vector<Precision> all = {
        {Type::F32, Type::F32, Type::F32},   {Type::F64, Type::F64, Type::F64},  {Type::F16, Type::F16, Type::F16},
        {Type::F16, Type::F16, Type::F32},   {Type::F16, Type::F32, Type::F32},  {Type::BF16, Type::BF16, Type::F32},
        {Type::BF16, Type::F32, Type::F32},  {Type::I8, Type::I32, Type::I32},   {Type::C32, Type::C32, Type::C32},
        {Type::C64, Type::C64, Type::C64},
    };
    return all;
}

std::vector<const char*> transposes_of(Type type) {
    if (parts_of(type) == 1) return {"NN", "NT", "TN", "TT"};
    return {"NN", "NT", "TN", "TT", "NC", "CN", "TC", "CT", "CC"};
}

Expected gemm_reference(const Gemm& gemm, const Values& a, const Values& b, const Values& c, bool integers) {
    const Precision& types = gemm.types;
    const std::size_t parts = parts_of(types.input), k = gemm.k;
    const Gemm::Matrix out = gemm.c();
    const auto place = [&](long item, long i, long j) { return (item * out.stride + j * out.leading + i) * parts; };
    Values sums(c.size()), magnitudes(c.size());
    for (long item = 0; item < gemm.batch; ++item)
        for (std::size_t pair = 0; pair < parts * parts; ++pair) {
            const std::size_t of_a = pair / 2, of_b = pair % 2;
            const Values rows = along_k(a, gemm.a(), item, gemm.transposes[0] != 'N', parts, of_a, of_a && gemm.transposes[0] == 'C' ? -1 : 1);
            const Values columns = along_k(b, gemm.b(), item, gemm.transposes[1] == 'N', parts, of_b, of_b && gemm.transposes[1] == 'C' ? -1 : 1);
            for (long j = 0; j < gemm.n; ++j)
                for (long i = 0; i < gemm.m; ++i) {
                    double sum = 0, magnitude = 0;
                    for (std::size_t l = 0; l < k; ++l) {
                        const double product = rows[i * k + l] * columns[j * k + l];
                        sum += product;
                        magnitude += std::fabs(product);
                    }
                    sums[place(item, i, j) + (of_a ^ of_b)] += of_a && of_b ? -sum : sum;
                    magnitudes[place(item, i, j) + (of_a ^ of_b)] += magnitude;
                }
        }

    const double limit = std::fmin(exact_limit(types.output), exact_limit(types.compute));
    const double on_integers = integer_bound(types.input);
    // What rocBLAS's own tests allow RDNA 3 for each term.
    const double slack = on_integers > 0 ? 1e-4 * k * std::abs(gemm.alpha) : 0;
    Expected expected = {Values(c.size(), NAN), Values(c.size(), on_integers)};
    for (long item = 0; item < gemm.batch; ++item)
        for (long j = 0; j < gemm.n; ++j)
            for (std::size_t at = place(item, 0, j); at < place(item, gemm.m, j); ++at) {
                const double old = gemm.beta ? gemm.beta * c[at] : 0;
                const double magnitude = std::abs(gemm.alpha) * magnitudes[at] + std::fabs(old);
                expected.values[at] = gemm.alpha * sums[at] + old;
                if (integers && magnitude <= limit) continue;
                expected.bounds[at] = error_bound(types.output, types.compute, k * parts, magnitude, expected.values[at]) + slack;
            }
    return expected;
}

void verify_gemm(const Gemm& gemm, const GemmCall& call, int runs) {
    Buffer a(gemm.types.input, count_of(gemm, gemm.a())), b(gemm.types.input, count_of(gemm, gemm.b()));
    Buffer c(gemm.types.output, count_of(gemm, gemm.c()));
    if (rehearsing()) return call(gemm, a, b, c);

    const bool cheap = 1.0 * gemm.m * gemm.n * gemm.k * gemm.batch <= affordable_products;
    Case cases[2];
    for (int run = 0; run < runs; ++run) {
        const bool integers = run % 2 == 0;
        Case& current = cases[run % 2];
        if (cheap || run < 2) current = make_case(gemm, integers);
        a.write(current.a);
        b.write(current.b);
        c.write(current.c);
        call(gemm, a, b, c);
        c.expect(current.expected, format("C in run %d of %d (%s)", run + 1, runs, integers ? "small integers" : "random data"));
    }
    a.expect_guards("A");
    b.expect_guards("B");
}

}  // namespace gfx
