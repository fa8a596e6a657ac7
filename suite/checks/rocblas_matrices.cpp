// needs: rocblas
// flags: -O2
// The sizes and factors are those at which rocBLAS 4 changes from one kernel to another.
#include <dlfcn.h>

#include <algorithm>

#include "support/blas_steps.hpp"

using namespace gfx;
using namespace gfx::blas;

namespace {

struct Factors {
    Number alpha, beta;
};

// With a beta of 0, C need not be set.
Operand triangle_for(const Trial& trial, char fill, int n, Number beta) {
    return beta == 0.0 ? trial.matrix(n, n, [](int, int, int) { return NAN; }) : symmetric(trial, fill, n);
}

void expect_triangle(const Operand& c, char fill, Number beta, const Elements& added, const std::string& what) {
    const Elements wanted = [&](int item, int row, int column) -> Number {
        return holds(fill, row, column) ? added(item, row, column) + (beta == 0.0 ? 0 : beta * c(item, row, column)) : NAN;
    };
    c.expect(wanted, 0, what);
}

// syrk, syrkx, syr2k and their Hermitian kin.
void rank_update(const Trial& trial, const std::string& letters, int n, int k, Factors factors) {
    const bool hermitian = trial.is_hermitian(), twice = trial.routine[3] == '2', alone = trial.routine.size() == 4;
    const char fill = letters[0], operation = letters[1];
    const Operand a = trial.matrix(operation, n, k), c = triangle_for(trial, fill, n, factors.beta);
    const Operand b = twice ? trial.matrix(operation, n, k) : trial.matrix(a.rows, a.columns, std::cref(a));
    const auto mirrored = [&](Number number) { return hermitian ? std::conj(number) : number; };
    const Number alpha = hermitian && !twice ? factors.alpha.real() : factors.alpha;
    const Type of_beta = hermitian ? real_of(trial.type) : trial.type;
    Call call = trial.call();
    call.add({fill_of(fill), operation_of(operation), n, k}).scalar(alone ? of_beta : trial.type, alpha).add(a);
    if (!alone) call.add(b);
    call.scalar(of_beta, factors.beta).add(c).count().run(trial.name());
    const auto half = [&](int item, int i, int j) {
        return alpha * sum_over(k, [&](int term) { return a(operation, item, i, term) * mirrored(b(operation, item, j, term)); });
    };
    expect_triangle(
        c, fill, factors.beta, [&](int item, int i, int j) { return half(item, i, j) + (twice ? mirrored(half(item, j, i)) : 0); },
        format("C of %s %dx%d, alpha %g, beta %g", letters.c_str(), n, k, alpha.real(), factors.beta.real()));
}

void rank_updates(const Trial& trial) {
    const char* const operations = trial.is_hermitian() ? "NC" : parts_of(trial.type) == 2 ? "NT" : "NTC";
    for (const std::string& letters : words_of({"UL", operations})) {
        for (const Number beta : {0, 3})
            for (const auto& sizes : {std::make_pair(16, 16), std::make_pair(16, 5), std::make_pair(37, 9)})
                rank_update(trial, letters, sizes.first, sizes.second, {trial.factor(), beta});
        if (trial.routine[3] == '2') continue;
        for (const Factors& factors : {Factors{1, 1}, {1, -1}, {1, 0}, {-1, 0}, {2, 0}, {2, 3}})
            rank_update(trial, letters, 32, 8, factors);
    }
}

void gemmt(const Trial& trial) {
    const int n = 35, k = 9;
    for (const std::string& letters : words_of({"UL", "NTC", "NTC"})) {
        const Operand a = trial.matrix(letters[1], n, k), b = trial.matrix(letters[2], k, n), c = symmetric(trial, letters[0], n);
        Call call = trial.call();
        call.add({fill_of(letters[0]), operation_of(letters[1]), operation_of(letters[2]), n, k}).scalar(trial.type, trial.factor());
        call.add(a).add(b).scalar(trial.type, 3).add(c).count().run(trial.name());
        const Elements product = [&](int item, int i, int j) {
            return trial.factor() * sum_over(k, [&](int term) { return a(letters[1], item, i, term) * b(letters[2], item, term, j); });
        };
        expect_triangle(c, letters[0], 3, product, "C of " + letters);
    }
}

// With 64-bit leading dimensions, rocBLAS's own kernels take the place of Tensile's.
void gemm_ex(const Trial& of_inputs, const Precision& types, int m, int n, int k) {
    const Trial of_outputs{of_inputs.rocblas, "gemm", types.output, of_inputs.form};
    for (const std::string& letters : words_of({"NTC", "NTC"})) {
        const Operand a = of_inputs.matrix(letters[0], m, k), b = of_inputs.matrix(letters[1], k, n);
        const Operand c = of_outputs.matrix(m, n), d = of_outputs.matrix(m, n);
        Call call = of_inputs.call();
        call.add({operation_of(letters[0]), operation_of(letters[1]), m, n, k}).scalar(types.compute, of_outputs.factor());
        call.add(a, true).add(b, true).scalar(types.compute, 3).add(c, true).add(d, true).count();
        call.add({datatype_of(types.compute), rocblas_gemm_algo_standard, 0, 0}).run("gemm", "_ex");
        const Elements wanted = [&](int item, int i, int j) {
            const Number sum = sum_over(k, [&](int term) { return a(letters[0], item, i, term) * b(letters[1], item, term, j); });
            return of_outputs.factor() * sum + 3.0 * c(item, i, j);
        };
        d.expect(wanted, 0, format("D of %s %dx%dx%d", letters.c_str(), m, n, k));
    }
}

void wide_gemm_steps(const Rocblas& rocblas) {
    for (const Precision& types : gemm_precisions())
        for (const Form& form : forms())
            if (form.wide && !form.scalars_on_device)
                step(
                    format("gemm_ex %s/%s/%s%s", name_of(types.input), name_of(types.output), name_of(types.compute), form.label().c_str()),
                    [&] {
                        const Trial trial{rocblas, "gemm", types.input, form};
                        gemm_ex(trial, types, 64, 64, 4);
                        gemm_ex(trial, types, 32, 32, 8);
                        gemm_ex(trial, types, 37, 35, 5);
                    });
}

// Of a square matrix and B, on either side of it.
template <typename Square>
Number product_on(char side, const Square& square, const Operand& b, int item, int i, int j) {
    if (side == 'L') return sum_over(b.rows, [&](int term) { return square(item, i, term) * b(item, term, j); });
    return sum_over(b.columns, [&](int term) { return b(item, i, term) * square(item, term, j); });
}

void symm(const Trial& trial) {
    const int m = 37, n = 35;
    for (const std::string& letters : words_of({"LR", "UL"})) {
        const Operand a = symmetric(trial, letters[1], letters[0] == 'L' ? m : n), b = trial.matrix(m, n), c = trial.matrix(m, n);
        Call call = trial.call();
        call.add({side_of(letters[0]), fill_of(letters[1]), m, n}).scalar(trial.type, trial.factor());
        call.add(a).add(b).scalar(trial.type, 3).add(c).count().run(trial.name());
        const auto full = [&](int item, int i, int j) { return in_symmetric(trial, a, letters[1], item, i, j); };
        c.expect([&](int item, int i, int j) { return trial.factor() * product_on(letters[0], full, b, item, i, j) + 3.0 * c(item, i, j); },
                 0, "C of " + letters);
    }
}

void trmm(const Trial& trial, int m, int n) {
    // The last letter says whether the result takes B's place.
    for (const std::string& letters : words_of({"LR", "UL", "NTC", "NU", "IO"})) {
        const Triangular a(trial, letters.substr(1), letters[0] == 'L' ? m : n);
        const Operand b = trial.matrix(m, n), other = trial.matrix(m, n), &c = letters[4] == 'I' ? b : other;
        Call call = trial.call();
        a.describe(call.add({side_of(letters[0])})).add({m, n}).scalar(trial.type, trial.factor());
        call.add(a.stored).add(b).add(c).count().run(trial.name());
        c.expect([&](int item, int i, int j) { return trial.factor() * product_on(letters[0], a, b, item, i, j); }, 0, "C of " + letters);
    }
}

void solve(const Trial& trial, const std::string& letters, int order, int others) {
    const int m = letters[0] == 'L' ? order : others, n = letters[0] == 'L' ? others : order;
    const Triangular a(trial, letters.substr(1), order);
    const Operand x = trial.matrix(m, n);
    const Operand b = trial.matrix(m, n, [&](int item, int i, int j) { return product_on(letters[0], a, x, item, i, j); });
    Call call = trial.call();
    a.describe(call.add({side_of(letters[0])})).add({m, n}).scalar(trial.type, trial.factor());
    call.add(a.stored).add(b).count().run(trial.name());
    b.expect([&](int item, int i, int j) { return trial.factor() * x(item, i, j); }, solving_bound(trial.type),
             format("X of %s %dx%d", letters.c_str(), m, n));
}

void trsm(const Trial& trial) {
    for (const std::string& letters : words_of({"LR", "UL", "NTC", "NU"})) {
        solve(trial, letters, 67, 1);
        // Only the kernels for one column read alpha on the device. The others are the same for 64-bit indices.
        if (trial.form.scalars_on_device || trial.form.wide) continue;
        solve(trial, letters, 67, 35);
        if (letters[3] == 'U' || trial.form.batch == Batch::Strided) continue;
        for (const int order : {3, 7, 11, 15, 19, 23, 27, 31, 35})
            for (const int others : {3, order > 32 ? 131 : 67}) solve(trial, letters, order, others);
    }
}

#if ROCBLAS_VERSION_MAJOR >= 4
// Products in which a minimum takes the place of the sum, or of the multiplication.
void minimum_product(const Trial& trial, const std::string& letters, int m, int n, int k, double alpha) {
    const Operand a = trial.matrix(letters[0], m, k), b = trial.matrix(letters[1], k, n), c = trial.matrix(m, n), d = trial.matrix(m, n);
    const bool of_sums = letters[2] == 'M';
    Call call = trial.call();
    call.add({operation_of(letters[0]), operation_of(letters[1]), m, n, k}).scalar(trial.type, alpha).add(a, true).add(b, true);
    call.scalar(trial.type, -1).add(c, true).add(d, true).add({datatype_of(trial.type)});
    call.add({of_sums ? rocblas_geam_ex_operation_min_plus : rocblas_geam_ex_operation_plus_min}).run("geam", "_ex");
    const Elements wanted = [&](int item, int i, int j) {
        double result = -c(item, i, j).real();
        for (int term = 0; term < k; ++term) {
            const double left = alpha * a(letters[0], item, i, term).real(), right = alpha * b(letters[1], item, term, j).real();
            result = of_sums ? std::min(result, left + right) : result + std::min(left, right);
        }
        return result;
    };
    d.expect(wanted, 0, format("D of %s %dx%dx%d, alpha %g", letters.c_str(), m, n, k, alpha));
}

void minimum_products(const Trial& trial) {
    for (const std::string& letters : words_of({"NT", "NT", "MP"}))
        for (const double alpha : {1, 2}) {
            minimum_product(trial, letters, 37, 35, 5, alpha);
            minimum_product(trial, letters, 256, 256, 4, alpha);
        }
}
#endif

}  // namespace

GFX_CHECK("rocblas-level3", "rocBLAS's own kernels for matrices are right, in each type and form of batch.", "upstream deadline=3600") {
    if (ROCBLAS_VERSION_MAJOR < 4) inapplicable("it calls rocBLAS as that is from ROCm 6");
    const Rocblas rocblas;
    for (const char* routine : {"syrk", "herk", "syrkx", "herkx", "syr2k", "her2k"}) steps(rocblas, routine, rank_updates);
    for (const char* routine : {"symm", "hemm"}) steps(rocblas, routine, symm);
    steps(rocblas, "gemmt", gemmt);
    wide_gemm_steps(rocblas);
    steps(rocblas, "trmm", [](const Trial& trial) {
        trmm(trial, 37, 35);
        trmm(trial, 13, 11);
    });
    steps(rocblas, "trsm", trsm);
#if ROCBLAS_VERSION_MAJOR >= 4
    for (const Type type : {Type::F16, Type::F32, Type::F64})
        for (const bool on_device : {false, true}) {
            const Form form{Batch::Single, on_device, 1};
            step(format("geam_ex %s%s", name_of(type), form.label().c_str()), [&] { minimum_products({rocblas, "geam", type, form}); });
        }
#endif
}

GFX_CHECK("rocblas-trsm", "A complex triangular solve conjugates the diagonal too.", "") {
    // Before ROCm 5.6 it comes only with Tensile.
    if (!dlsym(RTLD_DEFAULT, "rocblas_ctrsm")) inapplicable("this rocBLAS has no trsm");
    const Rocblas rocblas;
    const auto conjugated = [&](Type type, Form form, const char* letters) {
        const Trial trial{rocblas, "trsm", type, form};
        step(trial.name() + form.label() + " " + letters, [&] { solve(trial, letters, 67, 35); });
    };
    conjugated(Type::C32, {Batch::Single, false, 1}, "LUCN");
    conjugated(Type::C64, {Batch::Listed, false, 2}, "LLCN");
}

GFX_CHECK("rocblas-min-plus", "A min-plus product of whole tiles stays inside its operands.", "") {
#if ROCBLAS_VERSION_MAJOR >= 4
    const Rocblas rocblas;
    minimum_product({rocblas, "geam", Type::F32, {Batch::Single, false, 1}}, "NNM", 256, 64, 12, 1);
#else
    inapplicable("it calls rocBLAS as that is from ROCm 6");
#endif
}
