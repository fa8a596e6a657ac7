// needs: rocblas rocsolver
// Routines that are wrong as released. Each step takes one type, one triangle and one way to pass a batch.
#include <algorithm>

#include "support/matrices.hpp"

#if __has_include(<rocsolver/rocsolver.h>)
#include <rocsolver/rocsolver.h>
#else
#include <rocsolver.h>
#endif

#define HAS_ROCSOLVER(minor) (ROCSOLVER_VERSION_MAJOR > 3 || ROCSOLVER_VERSION_MINOR >= (minor))

// Calls the routine for the case's type. The complex types may know it by another name.
#define CALL(of, real, complex, ...)                                         \
    GFX_ROCBLAS((of).type == Type::F32   ? rocsolver_s##real(__VA_ARGS__)    \
                : (of).type == Type::F64 ? rocsolver_d##real(__VA_ARGS__)    \
                : (of).type == Type::C32 ? rocsolver_c##complex(__VA_ARGS__) \
                                         : rocsolver_z##complex(__VA_ARGS__))

using namespace gfx;

namespace {

#if HAS_ROCSOLVER(15)
void eliminate(const Case& of) {
    const Matrices batch(of, [&] { return random_matrix(of); });
    const Buffer pivots(Type::I32, of.total(of.n)), info(Type::I32, of.count());
    const Rocblas handle;
    const Pointer a = batch.matrices();
    if (of.form == Batch::Strided)
        CALL(of, getrf_strided_batched, getrf_strided_batched, handle, of.n, of.n, a, of.lda(), of.stride(), pointer(pivots), of.n,
             pointer(info), of.count());
    else
        CALL(of, getrf_batched, getrf_batched, handle, of.n, of.n, a, of.lda(), pointer(pivots), of.n, pointer(info), of.count());
    info.expect({Values(of.count()), {}}, "info");
    const Values chosen = pivots.read();
    for (int member = 0; member < of.count() && !rehearsing(); ++member) {
        const Matrix both = batch.output(member);
        const Matrix lower = matrix_of(of.n, [&](int row, int column) {
            return row > column ? both(row, column) : row == column ? 1.0 : 0.0;
        });
        const Matrix upper = matrix_of(of.n, [&](int row, int column) { return row <= column ? both(row, column) : 0.0; });
        Matrix permuted = batch.inputs[member];
        for (int row = 0; row < of.n; ++row) {
            const int other = static_cast<int>(chosen[member * of.n + row]) - 1;
            if (other < row || other >= of.n) wrong(format("%d cannot be pivot %d", other + 1, row));
            for (int column = 0; column < of.n; ++column) std::swap(permuted(row, column), permuted(other, column));
        }
        expect_near(of, lower * upper, permuted, "the factors' product");
    }
}

// Of a triangle by trtri, and of a whole matrix by getrf and getri.
void invert_directly(const Case& of) {
    const bool is_whole = of.fill == rocblas_fill_full;
    const Matrices batch(of, [&] {
        const Matrix a = random_matrix(of);
        // The large elements of a whole one lie off the diagonal, so that its rows are swapped.
        return matrix_of(of.n, [&](int row, int column) {
            return (row + (is_whole ? 7 : 0)) % of.n == column ? 2.0 + a(row, column) : of.holds(row, column) ? a(row, column) / 32.0 : 0.0;
        });
    });
    const Buffer pivots(Type::I32, of.total(of.n)), info(Type::I32, of.count());
    const Rocblas handle;
    const Pointer a = batch.matrices();
    if (is_whole) {
        CALL(of, getrf_batched, getrf_batched, handle, of.n, of.n, a, of.lda(), pointer(pivots), of.n, pointer(info), of.count());
        CALL(of, getri_batched, getri_batched, handle, of.n, a, of.lda(), pointer(pivots), of.n, pointer(info), of.count());
    } else {
        CALL(of, trtri, trtri, handle, of.fill, rocblas_diagonal_non_unit, of.n, a, of.lda(), pointer(info));
    }
    info.expect({Values(of.count()), {}}, "info");
    for (int member = 0; member < of.count() && !rehearsing(); ++member) {
        const Matrix stored = batch.triangle(member);
        const Matrix inverse = matrix_of(of.n, [&](int row, int column) { return of.holds(row, column) ? stored(row, column) : 0.0; });
        expect_near(of, batch.inputs[member] * inverse, identity(of.n), "the product with the inverse");
    }
}

void invert(const Case& of) {
    const Matrices batch(of, [&] {
        // A diagonal that outweighs its rows keeps the factor well conditioned.
        const Matrix a = random_matrix(of);
        return matrix_of(of.n, [&](int row, int column) {
            return row == column ? 1.0 : of.holds(row, column) ? a(row, column) / 128.0 : 0.0;
        });
    });
    // It starts as NaN, as if earlier work had left that there.
    const Buffer workspace(Type::F32, 1 << 20), info(Type::I32, of.count());
    const Rocblas handle;
    GFX_ROCBLAS(rocblas_set_workspace(handle, workspace.data(), workspace.bytes()));
    const Pointer a = batch.matrices();
    if (of.form == Batch::Single) CALL(of, potri, potri, handle, of.fill, of.n, a, of.lda(), pointer(info));
    if (of.form == Batch::Strided)
        CALL(of, potri_strided_batched, potri_strided_batched, handle, of.fill, of.n, a, of.lda(), of.stride(), pointer(info), of.count());
    if (of.form == Batch::Listed) CALL(of, potri_batched, potri_batched, handle, of.fill, of.n, a, of.lda(), pointer(info), of.count());
    info.expect({Values(of.count()), {}}, "info");
    for (int member = 0; member < of.count() && !rehearsing(); ++member) {
        const Matrix& factor = batch.inputs[member];
        const Matrix whole = of.fill == rocblas_fill_lower ? factor * adjoint(factor) : adjoint(factor) * factor;
        expect_near(of, whole * hermitian(of, batch.triangle(member)), identity(of.n), "the matrix times its inverse");
    }
}
#endif

#if HAS_ROCSOLVER(16)
// Undoes the elimination of `columns` columns, from the last to the first.
Matrix multiplied_out(const Case& of, const Matrix& factors, const double* pivots, int columns) {
    // The upper triangle, read from its last element, is a lower one.
    const auto turned = [&](int index) { return of.fill == rocblas_fill_lower ? index : of.n - 1 - index; };
    const auto turn = [&](const Matrix& a) { return matrix_of(of.n, [&](int row, int column) { return a(turned(row), turned(column)); }); };
    const Matrix lower = turn(symmetric(of, factors));
    Matrix a = lower;
    for (int end = columns; end > 0;) {
        const int pivot = static_cast<int>(pivots[turned(end - 1)]), first = end - (pivot < 0 ? 2 : 1), other = turned(std::abs(pivot) - 1);
        if (first < 0 || other < end - 1 || other >= of.n || pivots[turned(first)] != pivot)
            wrong(format("%d cannot be pivot %d", pivot, turned(end - 1)));
        for (int row = end; row < of.n; ++row)
            for (int k = first; k < end; ++k) {
                Number sum = 0;
                for (int inner = first; inner < end; ++inner) sum += lower(row, inner) * lower(inner, k);
                a(row, k) = a(k, row) = sum;
                for (int column = end; column < of.n; ++column) a(row, column) += sum * lower(column, k);
            }
        for (int k = first; k < of.n; ++k) std::swap(a(end - 1, k), a(other, k));
        for (int k = first; k < of.n; ++k) std::swap(a(k, end - 1), a(k, other));
        end = first;
    }
    return turn(a);
}

// `call` returns the number of columns that it has factored. A row of zeros, if there is one, must be named in `info`.
void factor(const Case& of, int zero_row, const std::function<int(rocblas_handle, Pointer a, Pointer pivots, Pointer info)>& call) {
    const Matrices batch(of, [&] {
        const Matrix a = symmetric(of, random_matrix(of));
        return matrix_of(of.n, [&](int row, int column) { return row == zero_row || column == zero_row ? 0.0 : a(row, column); });
    });
    const Buffer pivots(Type::I32, of.total(of.n)), info(Type::I32, of.count());
    const Rocblas handle;
    const int columns = call(handle, batch.matrices(), pointer(pivots), pointer(info));
    info.expect({Values(of.count(), zero_row + 1), {}}, "info");
    pivots.expect_guards("the pivots");
    const Values chosen = pivots.read();
    for (int member = 0; member < of.count() && !rehearsing(); ++member)
        expect_near(of, multiplied_out(of, batch.triangle(member), &chosen[static_cast<std::size_t>(member) * of.n], columns),
                    batch.inputs[member], "the factors' product");
}

#define FACTOR(of, routine, zero_row)                                                                                                     \
    factor(of, zero_row, [&](rocblas_handle handle, Pointer a, Pointer pivots, Pointer info) {                                            \
        if ((of).form == Batch::Single) CALL(of, routine, routine, handle, (of).fill, (of).n, a, (of).lda(), pivots, info);               \
        if ((of).form == Batch::Strided)                                                                                                  \
            CALL(of, routine##_strided_batched, routine##_strided_batched, handle, (of).fill, (of).n, a, (of).lda(), (of).stride(),       \
                 pivots, (of).n, info, (of).count());                                                                                     \
        if ((of).form == Batch::Listed)                                                                                                   \
            CALL(of, routine##_batched, routine##_batched, handle, (of).fill, (of).n, a, (of).lda(), pivots, (of).n, info, (of).count()); \
        return (of).n;                                                                                                                    \
    })

void factor_panel(const Case& of) {
    factor(of, -1, [&](rocblas_handle handle, Pointer a, Pointer pivots, Pointer info) {
        const int panel = 24;
        const Buffer done(Type::I32, 1);
        CALL(of, lasyf, lasyf, handle, of.fill, of.n, panel, pointer(done), a, of.lda(), pivots, info);
        // One less, unless the last pivot takes two columns.
        done.expect({{panel - 0.5}, {0.5}}, "kb");
        return static_cast<int>(done.read()[0]);
    });
}
#endif

#if HAS_ROCSOLVER(19)
void diagonalize(const Case& of, const std::function<void(rocblas_handle, Pointer a, Pointer values, Pointer info)>& call) {
    const Matrices batch(of, [&] { return hermitian(of, random_matrix(of)); });
    const Buffer values(of.real(), of.total(of.n)), info(Type::I32, of.count());
    const Rocblas handle;
    call(handle, batch.matrices(), pointer(values), pointer(info));
    info.expect({Values(of.count()), {}}, "info");
    const Values found = values.read();
    for (int member = 0; member < of.count() && !rehearsing(); ++member) {
        const double* own = &found[static_cast<std::size_t>(member) * of.n];
        const Matrix vectors = batch.output(member);
        const Matrix scaled = matrix_of(of.n, [&](int row, int column) { return vectors(row, column) * own[column]; });
        expect(std::is_sorted(own, own + of.n), "the eigenvalues are not in order");
        // Inverse iteration leaves vectors as they come unless their eigenvalues lie within a thousandth of the norm.
        expect_near(of, adjoint(vectors) * vectors, identity(of.n), "the eigenvectors' product with themselves", 16);
        expect_near(of, batch.inputs[member] * vectors, scaled, "the matrix times its eigenvectors");
    }
}

void rotate(const Case& of) {
    const Buffer residuals(of.real(), of.count()), counts(Type::I32, of.count());
    diagonalize(of, [&](rocblas_handle handle, Pointer a, Pointer values, Pointer info) {
        const auto sorted = rocblas_esort_ascending;
        const auto vectors = rocblas_evect_original;
        const Pointer residual = pointer(residuals), sweeps = pointer(counts);
        if (of.form == Batch::Single)
            CALL(of, syevj, heevj, handle, sorted, vectors, of.fill, of.n, a, of.lda(), 0, residual, 30, sweeps, values, info);
        if (of.form == Batch::Strided)
            CALL(of, syevj_strided_batched, heevj_strided_batched, handle, sorted, vectors, of.fill, of.n, a, of.lda(), of.stride(), 0,
                 residual, 30, sweeps, values, of.n, info, of.count());
        if (of.form == Batch::Listed)
            CALL(of, syevj_batched, heevj_batched, handle, sorted, vectors, of.fill, of.n, a, of.lda(), 0, residual, 30, sweeps, values,
                 of.n, info, of.count());
    });
}

void divide_and_conquer(const Case& of) {
    const Buffer beside_diagonal(of.real(), of.n);
    diagonalize(of, [&](rocblas_handle handle, Pointer a, Pointer values, Pointer info) {
        CALL(of, syevd, heevd, handle, rocblas_evect_original, of.fill, of.n, a, of.lda(), values, pointer(beside_diagonal), info);
    });
}

void bisect(const Case& of) {
    const Buffer found(Type::I32, 1), failures(Type::I32, of.n), vectors(of.type, of.stride());
    diagonalize(of, [&](rocblas_handle handle, Pointer a, Pointer values, Pointer info) {
        CALL(of, syevx, heevx, handle, rocblas_evect_original, rocblas_erange_all, of.fill, of.n, a, of.lda(), 0, 0, 0, 0, 0,
             pointer(found), values, pointer(vectors), of.lda(), pointer(failures), info);
        found.expect({{static_cast<double>(of.n)}, {}}, "the number of eigenvalues");
        GFX_HIP(hipMemcpy(a, vectors.data(), vectors.bytes(), hipMemcpyDeviceToDevice));
    });
}
#endif

}  // namespace

GFX_CHECK("rocsolver-getrf", "rocSOLVER's LU factors of a batch multiply to its matrices.", "quick") {
#if HAS_ROCSOLVER(15)
    steps("getrf", 70, {Batch::Strided, Batch::Listed}, eliminate, true);
#else
    inapplicable("the check is written for ROCm 4.5 and later");
#endif
}

GFX_CHECK("rocsolver-potri", "rocSOLVER inverts from a Cholesky factor, in a workspace that holds NaN.", "quick") {
#if HAS_ROCSOLVER(15)
    // At the sizes around this one, ROCm 5 launches kernels with empty grids.
    steps("potri", 32, {Batch::Single, Batch::Strided, Batch::Listed}, invert);
#else
    inapplicable("rocSOLVER has potri from ROCm 4.5");
#endif
}

GFX_CHECK("rocsolver-getri", "rocSOLVER inverts matrices and triangles that take two waves of 32.", "quick") {
#if HAS_ROCSOLVER(15)
    // ROCm 5 launches kernels with empty grids for this.
    if (HAS_ROCSOLVER(24)) steps("getri", 50, {Batch::Listed}, invert_directly, true);
    steps("trtri", 50, {Batch::Single}, invert_directly);
#else
    inapplicable("the check is written for ROCm 4.5 and later");
#endif
}

GFX_CHECK("rocsolver-sytrf", "rocSOLVER's factors of a symmetric indefinite matrix multiply to that matrix.", "quick") {
#if HAS_ROCSOLVER(16)
    steps("sytrf", 70, {Batch::Single, Batch::Listed}, [](const Case& of) { FACTOR(of, sytrf, -1); });
    // Past 128 it works in panels, with a workspace for each matrix.
    steps("sytrf", 140, {Batch::Strided}, [](const Case& of) { FACTOR(of, sytrf, -1); });
    steps("sytrf singular", 9, {Batch::Single}, [](const Case& of) { FACTOR(of, sytrf, of.fill == rocblas_fill_lower ? 0 : of.n - 1); });
    steps("sytf2", 70, {Batch::Single, Batch::Listed}, [](const Case& of) { FACTOR(of, sytf2, -1); });
    steps("lasyf", 70, {Batch::Single}, factor_panel);
#else
    inapplicable("rocSOLVER has sytrf from ROCm 5.0");
#endif
}

GFX_CHECK("rocsolver-syevj", "rocSOLVER's Jacobi method finds eigenvalues and orthogonal eigenvectors.", "quick") {
#if HAS_ROCSOLVER(19)
    // The smallest odd order that takes more than one wave of 64.
    steps("syevj", 17, {Batch::Single, Batch::Strided, Batch::Listed}, rotate);
#else
    inapplicable("rocSOLVER has syevj from ROCm 5.3");
#endif
}

GFX_CHECK("rocsolver-syevx", "rocSOLVER's bisection and inverse iteration find eigenvalues and orthogonal eigenvectors.", "quick") {
#if HAS_ROCSOLVER(19)
    steps("syevx", 70, {Batch::Single}, bisect);
#else
    inapplicable("rocSOLVER has syevx from ROCm 5.3");
#endif
}

GFX_CHECK("rocsolver-syevd", "rocSOLVER's divide and conquer finds eigenvalues and orthogonal eigenvectors.", "upstream") {
#if HAS_ROCSOLVER(19)
    steps("syevd", 70, {Batch::Single}, divide_and_conquer);
#else
    inapplicable("the check is written for ROCm 5.3 and later");
#endif
}
