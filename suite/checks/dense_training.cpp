// needs: rocblas
// A simple GEMM can pass where training hangs or gives a NaN loss: the backward pass chooses other kernels.
#include <cmath>

#include "support/rocblas.hpp"

using namespace gfx;

namespace {

const int inputs = 784, hidden = 128, outputs = 10, batch = 32;
const double learning_rate = 0.01;

Values scaled(Values values, double factor) {
    for (double& value : values) value = rounded(Type::F32, value * factor);
    return values;
}

void subtract(Values& values, const Values& other, double factor = 1) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = rounded(Type::F32, values[i] - factor * other[i]);
}

Values where_positive(Values values, const Values& gate) {
    for (std::size_t i = 0; i < values.size(); ++i)
        if (gate[i] <= 0) values[i] = 0;
    return values;
}

}  // namespace

GFX_CHECK("dense-training", "Every product of a two-layer network's forward and backward pass is right, over 100 steps of training.", "") {
    const Rocblas rocblas;
    step("784-128-10 at batch 32", [&] {
        Values first = scaled(random_values(Type::F32, inputs * hidden), 1 / std::sqrt(inputs));
        Values second = scaled(random_values(Type::F32, hidden * outputs), 1 / std::sqrt(hidden));
        for (int iteration = 1; iteration <= repeats(); ++iteration) {
            // Training goes on with the GPU's own numbers, once they are judged.
            const auto product = [&](const char* what, const char* transposes, int m, int n, int k, const Values& a, const Values& b) {
                const Gemm gemm = {{Type::F32, Type::F32, Type::F32}, transposes, m, n, k};
                const Buffer on_a(Type::F32, a), on_b(Type::F32, b);
                Buffer c(Type::F32, m * n);
                rocblas.gemm(gemm, on_a, on_b, c);
                if (!rehearsing())
                    c.expect(gemm_reference(gemm, a, b, Values(m * n), false), format("%s (%s) at step %d", what, gemm.label().c_str(), iteration));
                return c.read();
            };
            const Values x = random_values(Type::F32, inputs * batch);
            const Values before = product("the first layer", "TN", hidden, batch, inputs, first, x);
            const Values active = where_positive(before, before);
            Values error = product("the second layer", "TN", outputs, batch, hidden, second, active);
            subtract(error, random_values(Type::F32, outputs * batch));
            const Values back = where_positive(product("the hidden gradient", "NN", hidden, batch, outputs, second, error), before);
            subtract(second, product("the second layer's gradient", "NT", hidden, outputs, batch, active, error), learning_rate / batch);
            subtract(first, product("the first layer's gradient", "NT", inputs, hidden, batch, x, back), learning_rate / batch);
        }
    });
}
