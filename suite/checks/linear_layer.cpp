// needs: rocblas
// A linear layer under a squared-error loss, with the matrix products that PyTorch makes for it.
#include <cmath>

#include "support/rocblas.hpp"

using namespace gfx;

namespace {

const int inputs = 2, batch = 32, steps_per_epoch = 800 / batch;
const float learning_rate = 0.03f;
const Precision single = {Type::F32, Type::F32, Type::F32};

struct Sample {
    Values weights, bias, x, labels;
};

Sample reported_sample() { return {Values(inputs, 1), {10}, Values(batch * inputs, 1), Values(batch, 12)}; }

Sample seeded_sample() {
    return {small_integers(Type::F32, inputs, 8), small_integers(Type::F32, 1, 64), small_integers(Type::F32, batch * inputs, 8),
            small_integers(Type::F32, batch, 64)};
}

Values outputs_of(const Sample& sample) {
    Values outputs(batch, sample.bias[0]);
    for (int i = 0; i < batch * inputs; ++i) outputs[i / inputs] += sample.x[i] * sample.weights[i % inputs];
    return outputs;
}

// Its buffers keep their addresses from step to step, as under a framework's caching allocator.
class Layer {
public:
    Layer() { ones_.write(Values(batch, 1)); }

    void set_parameters(const Sample& sample) {
        weights_.write(sample.weights);
        bias_.write(sample.bias);
    }

    // addmm: one kernel spreads the bias over the output, and the product is added to it with beta 1.
    void forward(const Sample& sample, const std::string& when) {
        output_.poison();
        x_.write(sample.x);
        labels_.write(sample.labels);
        GFX_ROCBLAS(rocblas_scopy(rocblas_, batch, bias_.as<float>(), 0, output_.as<float>(), 1));
        rocblas_.gemm({single, "TN", 1, batch, inputs, 1, 0, 1, 1}, weights_, x_, output_);

        const Values expected = outputs_of(sample), got = output_.read();
        bool bias_lost = got != expected;
        for (int i = 0; i < batch; ++i) bias_lost &= got[i] == expected[i] || got[i] == expected[i] - sample.bias[0];
        output_.expect({expected, {}}, (bias_lost ? "the bias was lost " : "the output ") + when);
    }

    // The loss's gradient, the parameters' gradients, and a step of SGD.
    void backward(const Sample& sample, const std::string& when) {
        const float minus_one = -1, mean = 2.0f / batch, descent = -learning_rate, one = 1, zero = 0;
        for (Buffer* result : {&error_, &weight_gradient_, &bias_gradient_}) result->poison();
        GFX_ROCBLAS(rocblas_scopy(rocblas_, batch, output_.as<float>(), 1, error_.as<float>(), 1));
        GFX_ROCBLAS(rocblas_saxpy(rocblas_, batch, &minus_one, labels_.as<float>(), 1, error_.as<float>(), 1));
        GFX_ROCBLAS(rocblas_sscal(rocblas_, batch, &mean, error_.as<float>(), 1));
        rocblas_.gemm({single, "NT", inputs, 1, batch}, x_, error_, weight_gradient_);
        GFX_ROCBLAS(rocblas_sgemv(rocblas_, rocblas_operation_transpose, batch, 1, &one, error_.as<float>(), batch, ones_.as<float>(), 1,
                                  &zero, bias_gradient_.as<float>(), 1));
        GFX_ROCBLAS(rocblas_saxpy(rocblas_, inputs, &descent, weight_gradient_.as<float>(), 1, weights_.as<float>(), 1));
        GFX_ROCBLAS(rocblas_saxpy(rocblas_, 1, &descent, bias_gradient_.as<float>(), 1, bias_.as<float>(), 1));

        const Values outputs = outputs_of(sample);
        Values of_weights(inputs), of_bias(1);
        for (int i = 0; i < batch; ++i) {
            const double error = (outputs[i] - sample.labels[i]) * mean;
            of_bias[0] += error;
            for (int j = 0; j < inputs; ++j) of_weights[j] += error * sample.x[i * inputs + j];
        }
        weight_gradient_.expect({of_weights, {}}, "the weights' gradient " + when);
        bias_gradient_.expect({of_bias, {}}, "the bias's gradient " + when);
        weights_.expect(descended(sample.weights, of_weights), "the new weights " + when);
        bias_.expect(descended(sample.bias, of_bias), "the new bias " + when);
    }

private:
    static Expected descended(const Values& old, const Values& gradient) {
        Expected expected;
        for (std::size_t i = 0; i < old.size(); ++i) {
            const double change = learning_rate * gradient[i];
            expected.values.push_back(old[i] - change);
            expected.bounds.push_back(change ? error_bound(Type::F32, Type::F32, 2, std::fabs(old[i]) + std::fabs(change), old[i] - change) : 0);
        }
        return expected;
    }

    const Rocblas rocblas_;
    Buffer weights_{Type::F32, inputs}, bias_{Type::F32, 1}, x_{Type::F32, batch * inputs}, labels_{Type::F32, batch};
    Buffer output_{Type::F32, batch}, error_{Type::F32, batch}, ones_{Type::F32, batch};
    Buffer weight_gradient_{Type::F32, inputs}, bias_gradient_{Type::F32, 1};
};

void run(bool training, bool seeded) {
    Layer layer;
    for (int done = 0; done < repeats(8 * steps_per_epoch); ++done) {
        const std::string when = format("at step %d of epoch %d", done % steps_per_epoch + 1, done / steps_per_epoch + 1);
        const Sample sample = seeded ? seeded_sample() : reported_sample();
        if (seeded || done == 0) layer.set_parameters(sample);
        layer.forward(sample, when);
        if (training) layer.backward(sample, when);
    }
}

}  // namespace

GFX_CHECK("linear-layer", "A linear layer of 2 inputs and a bias of 10 gives 12 at every step, in training and without.", "quick") {
    step("training", [] { run(true, false); });
    step("no backward pass", [] { run(false, false); });
    // In the reported case every gradient is 0, and each step's answer is the last one's.
    step("training on fresh data", [] { run(true, true); });
}
