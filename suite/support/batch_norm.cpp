#include "support/batch_norm.hpp"

#include <algorithm>
#include <cmath>

namespace gfx {
namespace {

const double epsilon = 1e-5;

using FusionPlan = Owned<miopenFusionPlanDescriptor_t, miopenStatus_t, miopenDestroyFusionPlan>;
using FusionArguments = Owned<miopenOperatorArgs_t, miopenStatus_t, miopenDestroyOperatorArgs>;

// Each channel has a level of its own and large values at both ends, so that one element too many or too few shows.
Values marked_values(Type type, const Shape& shape) {
    const std::size_t plane = shape.strides[1];
    Values values = random_values(type, shape.count());
    for (std::size_t i = 0; i < values.size(); ++i) {
        const auto level = static_cast<double>(i / plane % shape.lengths[1] % 3);
        const bool at_an_end = plane > 6 && (i % plane < 3 || i % plane + 3 >= plane);
        values[i] = rounded(type, values[i] + level + (at_an_end ? 8 * (level + 1) : 0));
    }
    return values;
}

Expected roughly(Type type, const Values& values) {
    Expected expected{values, {}};
    for (double value : values)
        expected.bounds.push_back((type == Type::F32 ? 1e-3 : type == Type::F16 ? 4e-3 : 3e-2) * (1 + std::fabs(value)));
    return expected;
}

Shape statistics_of(const BatchNorm& problem) {
    std::vector<std::size_t> lengths = problem.lengths;
    lengths[0] = 1;
    if (problem.spatial) std::fill(lengths.begin() + 2, lengths.end(), 1);
    return dense_shape(lengths);
}

// A layer with its inputs on the device, and its right results from the host.
struct Layer {
    Type type;
    miopenBatchNormMode_t mode;
    Shape shape;
    // How many statistics there are, and how many neighbours share one.
    std::size_t channels, plane;
    TensorDescriptor of_data, of_channels;
    Values x, dy, scale, bias;
    Buffer on_x, on_dy, on_scale, on_bias;
    Expected mean, dbias, dscale;
    Values variance, inverse, y, dx;

    explicit Layer(const BatchNorm& problem)
        : type(problem.type),
          mode(problem.spatial ? miopenBNSpatial : miopenBNPerActivation),
          shape(dense_shape(problem.lengths)),
          channels(statistics_of(problem).count()),
          plane(problem.spatial ? shape.strides[1] : 1),
          of_data(type, shape),
          of_channels(Type::F32, statistics_of(problem)),
          x(marked_values(type, shape)),
          dy(marked_values(type, shape)),
          scale(small_integers(Type::F32, channels)),
          bias(small_integers(Type::F32, channels)),
          on_x(type, x),
          on_dy(type, dy),
          on_scale(Type::F32, scale),
          on_bias(Type::F32, bias) {
        const auto count = static_cast<double>(shape.lengths[0] * plane);
        mean = sums([&](std::size_t i) { return x[i] / count; });
        variance = sums([&](std::size_t i) { return std::pow(x[i] - mean.values[channel(i)], 2) / count; }).values;
        for (double each : variance) inverse.push_back(1 / std::sqrt(each + epsilon));
        dbias = sums([&](std::size_t i) { return dy[i]; });
        dscale = sums([&](std::size_t i) { return dy[i] * normal(i); });
        // The statistics that it is computed from are rounded too.
        for (double& bound : dscale.bounds) bound = 4 * bound + 1e-5;
        for (std::size_t i = 0; i < x.size(); ++i) {
            const std::size_t c = channel(i);
            y.push_back(scale[c] * normal(i) + bias[c]);
            dx.push_back(scale[c] * inverse[c] * (dy[i] - (dbias.values[c] + normal(i) * dscale.values[c]) / count));
        }
    }

    std::size_t channel(std::size_t i) const { return i / plane % channels; }
    double normal(std::size_t i) const { return (x[i] - mean.values[channel(i)]) * inverse[channel(i)]; }

    Expected sums(const std::function<double(std::size_t)>& term) const {
        Expected expected{Values(channels), Values(channels)};
        for (std::size_t i = 0; i < x.size(); ++i) {
            expected.values[channel(i)] += term(i);
            expected.bounds[channel(i)] += std::fabs(term(i));
        }
        for (std::size_t c = 0; c < channels; ++c)
            expected.bounds[c] = error_bound(Type::F32, Type::F32, shape.lengths[0] * plane, expected.bounds[c], expected.values[c]);
        return expected;
    }
};

// The layer and an activation that changes nothing, as one kernel.
void compile(const Miopen& miopen, const FusionPlan& plan) {
    const miopenStatus_t status = miopenCompileFusionPlan(miopen, plan);
    if (status == miopenStatusUnsupportedOp) unsupported("MIOpen has no fused kernel for it here");
    require_miopen(status, "miopenCompileFusionPlan");
}

void forward(const Miopen& miopen, const Layer& layer, bool fused) {
    const Buffer y(layer.type, layer.x.size()), mean(Type::F32, layer.channels), inverse(Type::F32, layer.channels);
    const Buffer running_mean(Type::F32, Values(layer.channels)), running_variance(Type::F32, Values(layer.channels));
    float one = 1, zero = 0;
    if (fused) {
        FusionPlan plan;
        FusionArguments arguments;
        miopenFusionOpDescriptor_t normalize, activate;
        GFX_MIOPEN(miopenCreateFusionPlan(&plan.raw, miopenVerticalFusion, layer.of_data));
        GFX_MIOPEN(miopenCreateOpBatchNormForward(plan, &normalize, layer.mode, true));
        GFX_MIOPEN(miopenCreateOpActivationForward(plan, &activate, miopenActivationPASTHRU));
        compile(miopen, plan);
        GFX_MIOPEN(miopenCreateOperatorArgs(&arguments.raw));
        GFX_MIOPEN(miopenSetOpArgsBatchNormForward(arguments, normalize, &one, &zero, layer.on_scale.data(), layer.on_bias.data(),
                                                   mean.data(), inverse.data(), running_mean.data(), running_variance.data(), 1, epsilon));
        GFX_MIOPEN(miopenSetOpArgsActivForward(arguments, activate, &one, &zero, 0, 0, 0));
        GFX_MIOPEN(miopenExecuteFusionPlan(miopen, plan, layer.of_data, layer.on_x.data(), layer.of_data, y.data(), arguments));
    } else {
        require_miopen(
            miopenBatchNormalizationForwardTraining(miopen, layer.mode, &one, &zero, layer.of_data, layer.on_x.data(), layer.of_data,
                                                    y.data(), layer.of_channels, layer.on_scale.data(), layer.on_bias.data(), 1,
                                                    running_mean.data(), running_variance.data(), epsilon, mean.data(), inverse.data()),
            "miopenBatchNormalizationForwardTraining");
    }
    mean.expect(layer.mean, "the means");
    inverse.expect(roughly(Type::F32, layer.inverse), "the inverse deviations");
    y.expect(roughly(layer.type, layer.y), "y");
}

void infer(const Miopen& miopen, const Layer& layer) {
    const Buffer y(layer.type, layer.x.size()), mean(Type::F32, layer.mean.values), variance(Type::F32, layer.variance);
    float one = 1, zero = 0;
    require_miopen(miopenBatchNormalizationForwardInference(miopen, layer.mode, &one, &zero, layer.of_data, layer.on_x.data(),
                                                            layer.of_data, y.data(), layer.of_channels, layer.on_scale.data(),
                                                            layer.on_bias.data(), mean.data(), variance.data(), epsilon),
                   "miopenBatchNormalizationForwardInference");
    y.expect(roughly(layer.type, layer.y), "y");
}

void backward(const Miopen& miopen, const Layer& layer, BatchNorm::Pass pass) {
    const Buffer mean(Type::F32, layer.mean.values), inverse(Type::F32, layer.inverse), y(layer.type, layer.y);
    const Buffer dx(layer.type, layer.x.size()), dscale(Type::F32, layer.channels), dbias(Type::F32, layer.channels);
    const float one = 1, zero = 0;
    if (pass == BatchNorm::FusedBackward) {
        FusionPlan plan;
        FusionArguments arguments;
        miopenFusionOpDescriptor_t normalize, activate;
        GFX_MIOPEN(miopenCreateFusionPlan(&plan.raw, miopenVerticalFusion, layer.of_data));
        GFX_MIOPEN(miopenCreateOpBatchNormBackward(plan, &normalize, layer.mode));
        GFX_MIOPEN(miopenCreateOpActivationBackward(plan, &activate, miopenActivationPASTHRU));
        compile(miopen, plan);
        GFX_MIOPEN(miopenCreateOperatorArgs(&arguments.raw));
        GFX_MIOPEN(miopenSetOpArgsBatchNormBackward(arguments, normalize, &one, &zero, layer.on_x.data(), layer.on_scale.data(),
                                                    layer.on_bias.data(), dscale.data(), dbias.data(), mean.data(), inverse.data()));
        GFX_MIOPEN(miopenSetOpArgsActivBackward(arguments, activate, &one, &zero, y.data(), nullptr, 1, 1, 1));
        GFX_MIOPEN(miopenExecuteFusionPlan(miopen, plan, layer.of_data, layer.on_dy.data(), layer.of_data, dx.data(), arguments));
    } else {
        const bool saved = pass == BatchNorm::Backward;
        require_miopen(miopenBatchNormalizationBackward(miopen, layer.mode, &one, &zero, &one, &zero, layer.of_data, layer.on_x.data(),
                                                        layer.of_data, layer.on_dy.data(), layer.of_data, dx.data(), layer.of_channels,
                                                        layer.on_scale.data(), dscale.data(), dbias.data(), epsilon,
                                                        saved ? mean.data() : nullptr, saved ? inverse.data() : nullptr),
                       "miopenBatchNormalizationBackward");
    }
    dbias.expect(layer.dbias, "the bias gradients");
    dscale.expect(layer.dscale, "the scale gradients");
    dx.expect(roughly(layer.type, layer.dx), "dx");
}

}  // namespace

std::string BatchNorm::label() const {
    std::string text = name_of(type);
    for (std::size_t axis = 0; axis < lengths.size(); ++axis)
        text += format(axis == 0 ? " n%zu" : axis == 1 ? " c%zu" : axis == 2 ? " %zu" : "x%zu", lengths[axis]);
    return text + (spatial ? "" : " per activation");
}

void batch_norm_step(const Miopen& miopen, const BatchNorm& problem, BatchNorm::Pass pass) {
    const char* const names[] = {"inference", "forward", "backward", "backward, recomputed", "forward, fused", "backward, fused"};
    step(problem.label() + ' ' + names[pass], [&] {
        // The host holds each element several times over, as a double.
        require_memory(16 * dense_shape(problem.lengths).count(), 64 * dense_shape(problem.lengths).count());
        const Layer layer(problem);
        if (pass == BatchNorm::Inference) {
            covers(Operation::BatchNormInference);
            infer(miopen, layer);
        } else if (pass == BatchNorm::Training || pass == BatchNorm::FusedTraining) {
            covers(Operation::BatchNormTraining);
            forward(miopen, layer, pass == BatchNorm::FusedTraining);
        } else {
            covers(Operation::BatchNormBackward);
            backward(miopen, layer, pass);
        }
    });
}

}  // namespace gfx
