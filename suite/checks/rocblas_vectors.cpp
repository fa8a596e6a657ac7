// needs: rocblas
// flags: -O2
// The sizes are those at which rocBLAS 4 changes from one kernel to another.
#include <cstdlib>

#include "support/blas_steps.hpp"

using namespace gfx;
using namespace gfx::blas;

namespace {

// Of the vectors, of the scalar or the result, and of the sums.
struct Types {
    Type data, scalar, compute;
};

const Types alike[] = {{Type::F16, Type::F16, Type::F16}, {Type::F16, Type::F16, Type::F32}, {Type::BF16, Type::BF16, Type::F32},
                       {Type::F32, Type::F32, Type::F32}, {Type::F64, Type::F64, Type::F64}, {Type::C32, Type::C32, Type::C32},
                       {Type::C64, Type::C64, Type::C64}};

void ex_steps(const Rocblas& rocblas, const char* routine, std::vector<Types> all, int large_batch,
              void (*body)(const Trial&, const Types&)) {
    all.insert(all.begin(), std::begin(alike), std::end(alike));
    for (const Types& types : all)
        for (const int count : {2, large_batch})
            for (const Form& form : forms(count))
                step(format("%s_ex %s/%s/%s%s", routine, name_of(types.data), name_of(types.scalar), name_of(types.compute),
                            form.label().c_str()),
                     [&] { body({rocblas, routine, types.data, form}, types); });
}

void dot(const Trial& trial, const Types& types, int n, int increment, bool with_itself) {
    // So few terms are not 0 that every type holds the sum.
    const Operand x(trial.type, trial.form, 1, n, increment, [&](int, int, int) { return random_bits() % n < 24 ? drawn(trial.type) : 0; });
    const Operand other = trial.vector(n, increment), &y = with_itself ? x : other;
    const Buffer result(types.scalar, trial.form.count, trial.form.scalars_on_device ? Memory::Device : Memory::Pinned);
    Call call = trial.call();
    call.add({n}).add(x, true).add(y, true).count().add(result.data());
    call.add({datatype_of(types.scalar), datatype_of(types.compute)}).run(trial.routine, "_ex");
    Values sums;
    for (int item = 0; item < trial.form.count; ++item) {
        const Number sum = sum_over(n, [&](int i) { return x(trial.routine == "dotc" ? 'C' : 'T', item, i, 0) * y(item, 0, i); });
        sums.push_back(sum.real());
        if (parts_of(trial.type) == 2) sums.push_back(sum.imag());
    }
    result.expect({sums, {}}, format("the sums of %d, %d apart", n, increment));
}

void dots(const Trial& trial, const Types& types) {
    if (trial.form.count > 2) return dot(trial, types, 67, 1, false);
    // Only the final copy depends on where the result is to go.
    for (const int n : {1027, trial.form.scalars_on_device || trial.form.batch == Batch::Strided ? 1 : 32771}) {
        for (const int increment : {1, 2}) dot(trial, types, n, increment, false);
        dot(trial, types, n, 1, true);
    }
}

void scal_or_axpy(const Trial& trial, const Types& types) {
    const int n = trial.form.count > 2 ? 3 : 1027;
    const bool adds = trial.routine == "axpy";
    const Number alpha = parts_of(types.scalar) == 2 ? trial.factor() : 2;
    for (const int increment : {1, 2}) {
        const Operand x = trial.vector(n, increment), y = trial.vector(n, increment);
        Call call = trial.call();
        call.add({n}).scalar(types.scalar, alpha).add({datatype_of(types.scalar)}).add(x, true);
        if (adds) call.add(y, true);
        call.count().add({datatype_of(types.compute)}).run(trial.routine, "_ex");
        (adds ? y : x)
            .expect([&](int item, int, int i) { return alpha * x(item, 0, i) + (adds ? y(item, 0, i) : 0); }, 0,
                    format("the vector, %d apart", increment));
    }
}

void gemv_as(const Trial& trial, const std::string& name, Type output, Type scalar) {
    for (const char operation : {'N', 'T', 'C'})
        for (const int m : {37, trial.form.count > 2 ? 3 : 6151}) {
            const int n = m > 37 ? 3 : m - 2, terms = operation == 'N' ? n : m;
            const Operand a = trial.matrix(m, n), y(output, trial.form, 1, m + n - terms, 2);
            const Operand x(trial.type, trial.form, 1, terms, 1,
                            [&](int, int, int) { return random_bits() % terms < 12 ? drawn(trial.type) : 0; });
            Call call = trial.call();
            call.add({operation_of(operation), m, n})
                .scalar(scalar, trial.factor())
                .add(a)
                .add(x)
                .scalar(scalar, 3)
                .add(y)
                .count()
                .run(name);
            const Elements wanted = [&](int item, int, int i) {
                return trial.factor() * sum_over(terms, [&](int j) { return a(operation, item, i, j) * x(item, 0, j); }) +
                       3.0 * y(item, 0, i);
            };
            y.expect(wanted, 0, format("y of %c %dx%d", operation, m, n));
        }
}

void gemv(const Trial& trial) { gemv_as(trial, trial.name(), trial.type, trial.type); }

void mixed_gemv_steps(const Rocblas& rocblas, int count) {
    for (const std::string name : {"hshgemv", "hssgemv", "tstgemv", "tssgemv"})
        for (const Form& form : forms(count)) {
            const Type input = name[0] == 'h' ? Type::F16 : Type::BF16;
            if (form.batch != Batch::Single)
                step(name + form.label(),
                     [&] { gemv_as({rocblas, "gemv", input, form}, name, name[2] == 's' ? Type::F32 : input, Type::F32); });
        }
}

void symv(const Trial& trial) {
    const int n = 131;
    for (const char fill : {'U', 'L'}) {
        const Operand a = symmetric(trial, fill, n), x = trial.vector(n, 1), y = trial.vector(n, 2);
        Call call = trial.call();
        call.add({fill_of(fill), n})
            .scalar(trial.type, trial.factor())
            .add(a)
            .add(x)
            .scalar(trial.type, 3)
            .add(y)
            .count()
            .run(trial.name());
        const Elements wanted = [&](int item, int, int i) {
            return trial.factor() * sum_over(n, [&](int j) { return in_symmetric(trial, a, fill, item, i, j) * x(item, 0, j); }) +
                   3.0 * y(item, 0, i);
        };
        y.expect(wanted, 0, format("y of %c", fill));
    }
}

void trmv_or_trsv(const Trial& trial) {
    const int n = 67;
    for (const std::string& letters : words_of({"UL", "NTC", "NU"})) {
        const Triangular a(trial, letters, n);
        const Operand x = trial.vector(n, 2);
        const Operand b(trial.type, trial.form, 1, n, 2,
                        [&](int item, int, int i) { return sum_over(n, [&](int j) { return a(item, i, j) * x(item, 0, j); }); });
        const bool solves = trial.routine == "trsv";
        Call call = trial.call();
        a.describe(call).add({n}).add(a.stored).add(solves ? b : x).count().run(trial.name());
        (solves ? b : x).expect(std::cref(solves ? x : b), solves ? solving_bound(trial.type) : 0, "x of " + letters);
    }
}

void syr(const Trial& trial) {
    const int n = 37;
    for (const char fill : {'U', 'L'})
        for (const int increment : {1, 2}) {
            const Operand a = symmetric(trial, fill, n), x = trial.vector(n, increment);
            trial.call().add({fill_of(fill), n}).scalar(trial.type, trial.factor()).add(x).add(a).count().run(trial.name());
            a.expect([&](int item, int i, int j) { return a(item, i, j) + trial.factor() * x(item, 0, i) * x(item, 0, j); }, 0,
                     format("A of %c, %d apart", fill, increment));
        }
}

}  // namespace

GFX_CHECK("rocblas-level1", "rocBLAS's own kernels for vectors are right, in each type and form of batch.", "upstream deadline=3600") {
    if (ROCBLAS_VERSION_MAJOR < 4) inapplicable("it calls rocBLAS as that is from ROCm 6");
    const Rocblas rocblas;
    for (const char* routine : {"dot", "dotc"}) ex_steps(rocblas, routine, {{Type::F32, Type::F64, Type::F64}}, 257, dots);
    const Types f16_by_f32{Type::F16, Type::F32, Type::F32}, bf16_by_f32{Type::BF16, Type::F32, Type::F32};
    ex_steps(rocblas, "axpy", {f16_by_f32, bf16_by_f32}, 8193, scal_or_axpy);
    ex_steps(rocblas, "scal", {f16_by_f32, bf16_by_f32, {Type::C32, Type::F32, Type::C32}, {Type::C64, Type::F64, Type::C64}}, 3,
             scal_or_axpy);
}

GFX_CHECK("rocblas-level2", "rocBLAS's own kernels for a matrix and a vector are right, in each type and form of batch.",
          "upstream deadline=3600") {
    if (ROCBLAS_VERSION_MAJOR < 4) inapplicable("it calls rocBLAS as that is from ROCm 6");
    const Rocblas rocblas;
    for (const int count : {2, 9}) {
        steps(rocblas, "gemv", gemv, count);
        mixed_gemv_steps(rocblas, count);
    }
    for (const char* routine : {"symv", "hemv"}) steps(rocblas, routine, symv);
    for (const char* routine : {"trmv", "trsv"}) steps(rocblas, routine, trmv_or_trsv);
    steps(rocblas, "syr", syr);
}

GFX_CHECK("rocblas-numerics", "ROCBLAS_CHECK_NUMERICS tells a zero from a denormal.", "") {
#if ROCBLAS_VERSION_MAJOR >= 3 || ROCBLAS_VERSION_MINOR >= 47
    // The mode in which a call fails.
    setenv("ROCBLAS_CHECK_NUMERICS", "4", 1);  // NOLINT(concurrency-mt-unsafe)
    const Rocblas rocblas;
    const auto sum_with = [&](double element) {
        const float one = 1;
        const Buffer x(Type::F32, {2, element, 3}), y(Type::F32, {2, 2, 2});
        return rocblas_saxpy(rocblas, 3, &one, x.as<float>(), 1, y.as<float>(), 1);
    };
    expect(sum_with(0) == rocblas_status_success, "a zero is refused");
    expect(sum_with(std::ldexp(1.0, -130)) == rocblas_status_check_numerics_fail, "a denormal is accepted");
#else
    inapplicable("it calls rocBLAS as that is from ROCm 5.5");
#endif
}
