// Calls any routine of rocBLAS by its name, in any type and form of batch, on operands that the host knows.
#pragma once

#include <complex>
#include <deque>

#include "support/rocblas.hpp"

namespace gfx {
namespace blas {

using Number = std::complex<double>;
// Of an item of the batch, a row and a column. A NaN is an element that the routine must neither use nor write.
using Elements = std::function<Number(int, int, int)>;

struct Form {
    Batch batch;
    bool scalars_on_device;
    int count;
    // By the _64 functions, with leading dimensions that choose the kernels of 64-bit indices.
    bool wide = false;

    std::string label() const;
};

// A matrix for each item of a batch. A vector is one row, whose `leading` is its increment.
class Operand {
public:
    Operand(Type type, const Form& form, int rows, int columns, int leading, const Elements& elements);
    // Of integers so small that sums of their products are exact.
    Operand(Type type, const Form& form, int rows, int columns, int leading);

    Number operator()(int item, int row, int column) const;
    // Transposed for 'T', and conjugated too for 'C'.
    Number operator()(char operation, int item, int row, int column) const;
    void expect(const Elements& wanted, double bound, const std::string& what) const;

    const Type type;
    const int rows, columns, leading, count;
    const long stride;

private:
    friend class Call;
    Values laid_out(const Elements& elements) const;

    const Values values_;
    Buffer data_, list_;
};

Number drawn(Type type);

class Call {
public:
    Call(const Rocblas& rocblas, const Form& form);

    Call& add(std::initializer_list<long> numbers);
    Call& add(const void* pointer);
    Call& scalar(Type type, Number value);
    // Its pointer, its type if it is for an _ex routine, its leading dimension, and in a strided batch its stride.
    Call& add(const Operand& operand, bool typed = false);
    Call& count();
    // For rocblas_`routine`, then the batch's name, then `suffix`.
    void run(const std::string& routine, const char* suffix = "");

private:
    const Rocblas& rocblas_;
    const Form form_;
    std::vector<std::intptr_t> arguments_;
    std::deque<Number> host_scalars_;
    std::deque<Buffer> device_scalars_;
};

// The letter that starts a routine's name.
std::string letter_of(Type type);
Type real_of(Type type);

}  // namespace blas
}  // namespace gfx
