// needs: rocblas
// A linear layer under a squared-error loss, with the matrix products that PyTorch makes for it.
#include <algorithm>
#include <cmath>
#include <list>
#include <memory>

#include "support/rocblas.hpp"

using namespace gfx;

namespace {

const int inputs = 2, batch = 32, steps_per_epoch = 800 / batch;
const float learning_rate = 0.03f, one = 1;
const rocblas_operation plain = rocblas_operation_none, transposed = rocblas_operation_transpose;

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

using Tensor = std::shared_ptr<float>;

// As PyTorch's caching allocator: blocks of 512 bytes in one segment, each from the shortest free run. So a tensor
// often lies where one of another kind has just been, and a stale cache line then gives it that one's values.
class Segment {
public:
    Tensor take() {
        int best = 0, shortest = blocks + 1;
        for (int start = 0, end; start < blocks; start = end + 1) {
            for (end = start; end < blocks && !taken_[end];) ++end;
            if (end > start && end - start < shortest) best = start, shortest = end - start;
        }
        taken_[best] = true;
        memory_.write(Values(block_floats, NAN), best * block_floats);
        return Tensor(memory_.as<float>() + best * block_floats, [this, best](float*) { taken_[best] = false; });
    }

    void write(const Tensor& tensor, const Values& values) { memory_.write(values, offset_of(tensor)); }
    Values read(const Tensor& tensor, std::size_t count) const { return memory_.read(offset_of(tensor), count); }

    // Judges a copy, so that elements are counted from the tensor's start.
    void expect(const Tensor& tensor, const Expected& expected, const std::string& what) const {
        memory_.expect_guards(what);
        GFX_HIP(hipMemcpy(copy_.data(), tensor.get(), copy_.bytes(), hipMemcpyDeviceToDevice));
        copy_.expect(expected, what);
        const Values rest = memory_.read(offset_of(tensor) + expected.values.size(), block_floats - expected.values.size());
        gfx::expect(std::all_of(rest.begin(), rest.end(), [](double value) { return std::isnan(value); }), what + ": a stray write past the end");
    }

private:
    static const int blocks = 32, block_floats = 128;

    std::size_t offset_of(const Tensor& tensor) const { return tensor.get() - memory_.as<float>(); }

    bool taken_[blocks] = {};
    Buffer memory_{Type::F32, blocks * block_floats}, copy_{Type::F32, batch};
};

// Each tensor is made and dropped when the reported script's is.
class Layer {
public:
    Layer() { ones_.write(Values(batch, 1)); }

    void set_parameters(const Sample& sample) {
        memory_.write(weights_, sample.weights);
        memory_.write(bias_, sample.bias);
    }

    // addmm: one kernel spreads the bias over the output, and the product is added to it with beta 1.
    void forward(const Sample& sample, const std::string& when) {
        x_ = labels_ = nullptr;
        memory_.write(x_ = memory_.take(), sample.x);
        memory_.write(labels_ = memory_.take(), sample.labels);
        output_ = memory_.take();
        GFX_ROCBLAS(rocblas_scopy(rocblas_, batch, bias_.get(), 0, output_.get(), 1));
        GFX_ROCBLAS(rocblas_sgemm(rocblas_, transposed, plain, 1, batch, inputs, &one, weights_.get(), inputs, x_.get(), inputs, &one, output_.get(), 1));

        const Values expected = outputs_of(sample), got = memory_.read(output_, batch);
        bool bias_lost = got != expected;
        for (int i = 0; i < batch; ++i) bias_lost &= got[i] == expected[i] || got[i] == expected[i] - sample.bias[0];
        memory_.expect(output_, {expected, {}}, (bias_lost ? "the bias was lost " : "the output ") + when);

        // Of the loss, only its memory matters here.
        const Tensor squares = memory_.take();
        loss_ = memory_.take();
        saved_for_backward_ = {x_, labels_, output_};
    }

    // The loss's gradient, the parameters' gradients, and a step of SGD.
    void backward(const Sample& sample, const std::string& when) {
        const float minus_one = -1, mean = 2.0f / batch, descent = -learning_rate, zero = 0;
        const Tensor loss_gradient = memory_.take(), errors = memory_.take(), weight_gradient = memory_.take(), bias_gradient = memory_.take();
        GFX_ROCBLAS(rocblas_scopy(rocblas_, batch, output_.get(), 1, errors.get(), 1));
        GFX_ROCBLAS(rocblas_saxpy(rocblas_, batch, &minus_one, labels_.get(), 1, errors.get(), 1));
        GFX_ROCBLAS(rocblas_sscal(rocblas_, batch, &mean, errors.get(), 1));
        GFX_ROCBLAS(rocblas_sgemm(rocblas_, plain, transposed, inputs, 1, batch, &one, x_.get(), inputs, errors.get(), 1, &zero, weight_gradient.get(), inputs));
        GFX_ROCBLAS(rocblas_sgemv(rocblas_, transposed, batch, 1, &one, errors.get(), batch, ones_.as<float>(), 1, &zero, bias_gradient.get(), 1));
        GFX_ROCBLAS(rocblas_saxpy(rocblas_, inputs, &descent, weight_gradient.get(), 1, weights_.get(), 1));
        GFX_ROCBLAS(rocblas_saxpy(rocblas_, 1, &descent, bias_gradient.get(), 1, bias_.get(), 1));
        saved_for_backward_.clear();
        if (first_gradients_.empty()) first_gradients_ = {weight_gradient, bias_gradient};

        const Values outputs = outputs_of(sample);
        Values of_weights(inputs), of_bias(1);
        for (int i = 0; i < batch; ++i) {
            const double error = (outputs[i] - sample.labels[i]) * mean;
            of_bias[0] += error;
            for (int j = 0; j < inputs; ++j) of_weights[j] += error * sample.x[i * inputs + j];
        }
        memory_.expect(weight_gradient, {of_weights, {}}, "the weights' gradient " + when);
        memory_.expect(bias_gradient, {of_bias, {}}, "the bias's gradient " + when);
        memory_.expect(weights_, descended(sample.weights, of_weights), "the new weights " + when);
        memory_.expect(bias_, descended(sample.bias, of_bias), "the new bias " + when);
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
    Buffer ones_{Type::F32, batch};
    Segment memory_;
    const Tensor weights_ = memory_.take(), bias_ = memory_.take();
    Tensor x_, labels_, output_, loss_;
    std::vector<Tensor> saved_for_backward_;
    std::vector<Tensor> first_gradients_;  // PyTorch keeps these, and adds the later ones to them
};

void run(Layer& layer, bool training, bool seeded) {
    // It takes a few steps until the tensors have changed places.
    const int steps = emulating() ? steps_per_epoch : repeats(8 * steps_per_epoch);
    for (int done = 0; done < steps; ++done) {
        const std::string when = format("at step %d of epoch %d", done % steps_per_epoch + 1, done / steps_per_epoch + 1);
        const Sample sample = seeded ? seeded_sample() : reported_sample();
        if (seeded || done == 0) layer.set_parameters(sample);
        layer.forward(sample, when);
        if (training) layer.backward(sample, when);
    }
}

}  // namespace

GFX_CHECK("linear-layer", "A linear layer of 2 inputs and a bias of 10 gives 12 at every step, in training and without.", "quick") {
    // None is freed, so that no step meets the cache lines of the one before.
    std::list<Layer> layers;
    step("training", [&] { run(*layers.emplace(layers.end()), true, false); });
    step("no backward pass", [&] { run(*layers.emplace(layers.end()), false, false); });
    // In the reported case every gradient is 0, and each step's answer is the last one's.
    step("training on fresh data", [&] { run(*layers.emplace(layers.end()), true, true); });
}
