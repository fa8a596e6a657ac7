// What the checks of rocBLAS's routines share: their steps, and the pieces of their references.
#pragma once

#include <cmath>

#include "support/blas_call.hpp"

namespace gfx {
namespace blas {

struct Trial {
    const Rocblas& rocblas;
    std::string routine;
    Type type;
    Form form;

    Call call() const { return {rocblas, form}; }
    std::string name() const { return letter_of(type) + routine; }
    bool is_hermitian() const { return routine.rfind("he", 0) == 0; }
    // With a gap between the columns.
    Operand matrix(int rows, int columns) const { return {type, form, rows, columns, rows + 1}; }
    Operand matrix(int rows, int columns, const Elements& elements) const { return {type, form, rows, columns, rows + 1, elements}; }
    // One that is `rows` by `columns` after the operation.
    Operand matrix(char operation, int rows, int columns) const { return operation == 'N' ? matrix(rows, columns) : matrix(columns, rows); }
    Operand vector(int length, int increment) const { return {type, form, 1, length, increment}; }
    Number factor() const { return {2, parts_of(type) == 2 ? -1.0 : 0.0}; }
};

inline std::vector<Form> forms(int count = 2) {
    std::vector<Form> all;
    for (const bool wide : {false, true})
        for (const bool on_device : {false, true}) {
            if (count == 2) all.push_back({Batch::Single, on_device, 1, wide});
            all.push_back({Batch::Strided, on_device, count, wide});
            all.push_back({Batch::Listed, on_device, count, wide});
        }
    return all;
}

// A step for each type and form. Hermitian routines have only the complex types.
inline void steps(const Rocblas& rocblas, const char* routine, const std::function<void(const Trial&)>& body, int count = 2) {
    for (const Type type : {Type::F32, Type::F64, Type::C32, Type::C64})
        for (const Form& form : forms(count)) {
            const Trial trial{rocblas, routine, type, form};
            if (!trial.is_hermitian() || parts_of(type) == 2) step(trial.name() + form.label(), [&] { body(trial); });
        }
}

inline long fill_of(char letter) { return letter == 'U' ? rocblas_fill_upper : rocblas_fill_lower; }
inline long side_of(char letter) { return letter == 'L' ? rocblas_side_left : rocblas_side_right; }
inline long diagonal_of(char letter) { return letter == 'U' ? rocblas_diagonal_unit : rocblas_diagonal_non_unit; }
inline bool holds(char fill, int row, int column) { return fill == 'U' ? row <= column : row >= column; }

// Every word that has one letter from each of these.
inline std::vector<std::string> words_of(std::initializer_list<const char*> choices) {
    std::vector<std::string> words = {""};
    for (const std::string letters : choices) {
        std::vector<std::string> longer;
        for (const std::string& word : words)
            for (const char letter : letters) longer.push_back(word + letter);
        words = longer;
    }
    return words;
}

template <typename Term>
Number sum_over(int count, Term term) {
    Number sum = 0;
    for (int index = 0; index < count; ++index) sum += term(index);
    return sum;
}

inline Operand symmetric(const Trial& trial, char fill, int order) {
    return trial.matrix(order, order, [&](int, int row, int column) -> Number {
        const Number element = drawn(trial.type);
        return !holds(fill, row, column) ? NAN : trial.is_hermitian() && row == column ? element.real() : element;
    });
}

inline Number in_symmetric(const Trial& trial, const Operand& a, char fill, int item, int row, int column) {
    return a(holds(fill, row, column) ? 'N' : trial.is_hermitian() ? 'C' : 'T', item, row, column);
}

// Its diagonal outweighs the rest, so that a solution is as exact as the type.
struct Triangular {
    // The letters of the fill, the operation and the diagonal.
    Triangular(const Trial& trial, const std::string& letters, int order)
        : letters(letters), stored(trial.matrix(order, order, [&](int, int row, int column) -> Number {
              if (row == column) return letters[2] == 'U' ? NAN : random_bits() % 2 == 0 ? Number(1) : -trial.factor();
              return holds(letters[0], row, column) ? drawn(trial.type) / 256.0 : NAN;
          })) {}

    Number operator()(int item, int row, int column) const {
        const Number element = stored(letters[1], item, row, column);
        return !std::isnan(element.real()) ? element : row == column ? 1 : 0;
    }
    Call& describe(Call& call) const { return call.add({fill_of(letters[0]), operation_of(letters[1]), diagonal_of(letters[2])}); }

    const std::string letters;
    Operand stored;
};

inline double solving_bound(Type type) { return 256 / exact_limit(real_of(type)); }

}  // namespace blas
}  // namespace gfx
