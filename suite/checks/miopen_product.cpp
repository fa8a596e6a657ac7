// needs: miopen
// MIOpen's sum and product along an axis share their kernels, which start both from 0.
#define MIOPEN_BETA_API 1
#include <miopen/version.h>

#include "support/miopen.hpp"

using namespace gfx;

#if MIOPEN_VERSION_MAJOR * 100 + MIOPEN_VERSION_MINOR >= 303
namespace {

void reduce(const Miopen& miopen, miopenReduceCalculationOp_t operation, std::size_t rows, std::size_t columns) {
    const bool multiplies = operation == MIOPEN_REDUCE_CALCULATION_PROD;
    Values values = small_integers(Type::F32, rows * columns, 1), results(columns, multiplies ? 1 : 0);
    // Only a few rows hold more than a sign, so that a long product stays exact.
    for (std::size_t row : {std::size_t(0), rows / 2, rows - 1})
        for (std::size_t column = 0; column < columns; ++column) values[row * columns + column] *= static_cast<double>(2 + column % 5);
    for (std::size_t row = 0; row < rows; ++row)
        for (std::size_t column = 0; column < columns; ++column) {
            const double value = values[row * columns + column];
            results[column] = multiplies ? results[column] * value : results[column] + value;
        }
    const TensorDescriptor of_in(Type::F32, {{rows, columns}, {columns, 1}}), of_out(Type::F32, {{columns}, {1}});
    std::size_t size = 0;
    GFX_MIOPEN(miopenGetReduceCalculationWorkspaceSize(miopen, of_in, 0, operation, of_out, &size));
    const Buffer in(Type::F32, values), out(Type::F32, columns), workspace(Type::U8, size);
    require_miopen(miopenReduceCalculationForward(miopen, MIOPEN_REDUCE_CALCULATION_NOT_PROPAGATE_NAN, size ? workspace.data() : nullptr,
                                                  size, of_in, in.data(), 0, operation, of_out, out.data()),
                   "miopenReduceCalculationForward");
    covers(Operation::Calculation);
    out.expect({results, {}}, multiplies ? "the products" : "the sums");
}

}  // namespace
#endif

GFX_CHECK("miopen-product", "MIOpen's products and sums along an axis are right.", "deadline=300") {
#if MIOPEN_VERSION_MAJOR * 100 + MIOPEN_VERSION_MINOR >= 303
    const Miopen miopen;
    // A large tensor is reduced in parts, by a second kernel. MIOpen takes no axis much longer than this.
    for (std::size_t columns : {33, 8191}) {
        step(format("%zu products of 61", columns), [&] { reduce(miopen, MIOPEN_REDUCE_CALCULATION_PROD, 61, columns); });
        step(format("%zu sums of 61", columns), [&] { reduce(miopen, MIOPEN_REDUCE_CALCULATION_SUM, 61, columns); });
    }
#else
    inapplicable("MIOpen has no such reductions before ROCm 6.3");
#endif
}
