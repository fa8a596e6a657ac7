// Small dense matrices for checks of LAPACK's routines: on the host, where every element is complex, and on the device.
#pragma once

#include <cmath>
#include <complex>

#include "support/rocblas.hpp"

namespace gfx {

using Number = std::complex<double>;

struct Case {
    Type type;
    rocblas_fill fill;
    Batch form;
    int n;

    int count() const { return form == Batch::Single ? 1 : 2; }
    int lda() const { return n + 1; }
    int stride() const { return lda() * n; }
    // Of the whole batch, with this many elements for each matrix.
    std::size_t total(int each) const { return static_cast<std::size_t>(count()) * each; }
    Type real() const { return type == Type::F32 || type == Type::C32 ? Type::F32 : Type::F64; }
    bool holds(int row, int column) const {
        return fill == rocblas_fill_full || (fill == rocblas_fill_lower ? row >= column : row <= column);
    }
    // For elements of about 1, and a method that is stable.
    double bound() const { return 64.0 * n / exact_limit(real()); }
};

// Every type in each form. The triangles take turns, so that each type meets both.
inline void steps(const char* routine, int n, std::initializer_list<Batch> forms, const std::function<void(const Case&)>& body,
                  bool square = false) {
    int turn = 0;
    for (Batch form : forms) {
        for (Type type : {Type::F32, Type::F64, Type::C32, Type::C64}) {
            const rocblas_fill fill = square ? rocblas_fill_full : turn++ % 2 ? rocblas_fill_upper : rocblas_fill_lower;
            const char* triangle = square ? "" : fill == rocblas_fill_lower ? " lower" : " upper";
            const char* batch = form == Batch::Single ? "" : form == Batch::Strided ? " strided" : " batched";
            step(format("%s %s %d%s%s", routine, name_of(type), n, triangle, batch), [&] { body({type, fill, form, n}); });
        }
        ++turn;
    }
}

struct Matrix {
    int n;
    std::vector<Number> elements;

    explicit Matrix(int order) : n(order), elements(static_cast<std::size_t>(order) * order) {}
    Number& operator()(int row, int column) { return elements[row + column * n]; }
    Number operator()(int row, int column) const { return elements[row + column * n]; }
};

template <typename Element>
Matrix matrix_of(int n, Element element) {
    Matrix result(n);
    for (int column = 0; column < n; ++column)
        for (int row = 0; row < n; ++row) result(row, column) = element(row, column);
    return result;
}

inline Matrix identity(int n) {
    return matrix_of(n, [](int row, int column) { return row == column ? 1.0 : 0.0; });
}

inline Matrix adjoint(const Matrix& a) {
    return matrix_of(a.n, [&](int row, int column) { return std::conj(a(column, row)); });
}

inline Matrix operator*(const Matrix& a, const Matrix& b) {
    return matrix_of(a.n, [&](int row, int column) {
        Number sum = 0;
        for (int k = 0; k < a.n; ++k) sum += a(row, k) * b(k, column);
        return sum;
    });
}

inline Matrix random_matrix(const Case& of) {
    const int size = of.n * of.n;
    const Values real = random_values(of.real(), size), imaginary = random_values(of.real(), size);
    return matrix_of(of.n, [&](int row, int column) {
        return Number(real[row + column * of.n], of.type == of.real() ? 0 : imaginary[row + column * of.n]);
    });
}

// The matrix that the case's triangle stands for.
inline Matrix symmetric(const Case& of, const Matrix& a) {
    return matrix_of(a.n, [&](int row, int column) { return of.holds(row, column) ? a(row, column) : a(column, row); });
}

inline Matrix hermitian(const Case& of, const Matrix& a) {
    return matrix_of(a.n, [&](int row, int column) {
        return row == column ? a(row, row).real() : of.holds(row, column) ? a(row, column) : std::conj(a(column, row));
    });
}

inline void expect_near(const Case& of, const Matrix& got, const Matrix& wanted, const char* what, double slack = 1) {
    for (int column = 0; column < of.n; ++column)
        for (int row = 0; row < of.n; ++row) {
            const double error = std::abs(got(row, column) - wanted(row, column));
            if (!(error <= slack * of.bound()))
                return expect(false, format("%s is off by %g in row %d, column %d", what, error, row, column));
        }
    expect(true, what);
}

// Becomes whichever pointer a routine wants.
struct Pointer {
    void* address;
    template <typename T>
    operator T*() const {
        return static_cast<T*>(address);
    }
};

// The case's matrices on the device. What lies outside their triangles is poison.
class Matrices {
public:
    Matrices(const Case& of, const std::function<Matrix()>& make)
        : of_(of), data_(of.type, of.total(of.stride())), list_(pointers_into(data_, of.stride(), of.count())) {
        const std::size_t parts = parts_of(of.type);
        Values values(data_.count() * parts, NAN);
        for (int member = 0; member < of.count(); ++member) {
            inputs.push_back(make());
            for (int column = 0; column < of.n; ++column)
                for (int row = 0; row < of.n; ++row) {
                    if (!of.holds(row, column)) continue;
                    values[place(member, row, column)] = inputs.back()(row, column).real();
                    if (parts == 2) values[place(member, row, column) + 1] = inputs.back()(row, column).imag();
                }
        }
        data_.write(values);
    }

    Pointer matrices() const { return {of_.form == Batch::Listed ? list_.data() : data_.data()}; }

    Matrix output(int member) const {
        data_.expect_guards("the matrices");
        const Values values = data_.read();
        return matrix_of(of_.n, [&](int row, int column) {
            const std::size_t first = place(member, row, column);
            return Number(values[first], of_.type == of_.real() ? 0 : values[first + 1]);
        });
    }

    // Of a routine that must leave the other triangle alone.
    Matrix triangle(int member) const {
        const Matrix result = output(member);
        bool untouched = true;
        for (int column = 0; column < of_.n; ++column)
            for (int row = 0; row < of_.n; ++row) untouched &= of_.holds(row, column) || std::isnan(result(row, column).real());
        expect(untouched, "the other triangle was written");
        return result;
    }

    std::vector<Matrix> inputs;

private:
    std::size_t place(int member, int row, int column) const {
        return (member * of_.stride() + row + column * of_.lda()) * parts_of(of_.type);
    }

    Case of_;
    Buffer data_, list_;
};

inline Pointer pointer(const Buffer& buffer) { return {buffer.data()}; }

}  // namespace gfx
