// needs: miopen
// Spatial batch norm in training. MIOpen's kernels read four elements at a time, whether or not a channel ends among them.
#include <miopen/version.h>

#include <cmath>

#include "support/miopen.hpp"

using namespace gfx;

namespace {

const std::size_t batch = 3, channels = 3;
const double epsilon = 1e-5;

using FusionPlan = Owned<miopenFusionPlanDescriptor_t, miopenStatus_t, miopenDestroyFusionPlan>;
using FusionArguments = Owned<miopenOperatorArgs_t, miopenStatus_t, miopenDestroyOperatorArgs>;

// Each channel has a level of its own and large values at both ends, so that one element too many or too few shows.
Values marked_values(Type type, std::size_t plane) {
    Values values = random_values(type, batch * channels * plane);
    for (std::size_t i = 0; i < values.size(); ++i) {
        const auto level = static_cast<double>(i / plane % channels);
        const bool at_an_end = i % plane < 3 || i % plane + 3 >= plane;
        values[i] = rounded(type, values[i] + level + (at_an_end ? 8 * (level + 1) : 0));
    }
    return values;
}

Expected roughly(Type type, const Values& values) {
    Expected expected{values, {}};
    for (double value : values) expected.bounds.push_back((type == Type::F32 ? 1e-3 : 4e-3) * (1 + std::fabs(value)));
    return expected;
}

// A layer with its inputs on the device, and its right results from the host.
struct Layer {
    Type type;
    std::size_t plane;
    TensorDescriptor of_data, of_channels;
    Values x, dy, scale, bias;
    Buffer on_x, on_dy, on_scale, on_bias;
    Expected mean, dbias, dscale;
    Values inverse, y, dx;

    Layer(Type type, std::size_t side)
        : type(type),
          plane(side * side),
          of_data(type, {{batch, channels, side, side}, {channels * plane, plane, side, 1}}),
          of_channels(Type::F32, {{1, channels, 1, 1}, {channels, 1, 1, 1}}),
          x(marked_values(type, plane)),
          dy(marked_values(type, plane)),
          scale(small_integers(Type::F32, channels)),
          bias(small_integers(Type::F32, channels)),
          on_x(type, x),
          on_dy(type, dy),
          on_scale(Type::F32, scale),
          on_bias(Type::F32, bias) {
        const auto count = static_cast<double>(batch * plane);
        mean = sums([&](std::size_t i) { return x[i] / count; });
        for (double variance : sums([&](std::size_t i) { return std::pow(x[i] - mean.values[channel(i)], 2) / count; }).values)
            inverse.push_back(1 / std::sqrt(variance + epsilon));
        dbias = sums([&](std::size_t i) { return dy[i]; });
        dscale = sums([&](std::size_t i) { return dy[i] * normal(i); });
        // The statistics that it is computed from are rounded too.
        for (double& bound : dscale.bounds) bound *= 4;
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
            expected.bounds[c] = error_bound(Type::F32, Type::F32, batch * plane, expected.bounds[c], expected.values[c]);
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
    const Buffer y(layer.type, layer.x.size()), mean(Type::F32, channels), inverse(Type::F32, channels);
    const Buffer running_mean(Type::F32, Values(channels)), running_variance(Type::F32, Values(channels));
    float one = 1, zero = 0;
    if (fused) {
        FusionPlan plan;
        FusionArguments arguments;
        miopenFusionOpDescriptor_t normalize, activate;
        GFX_MIOPEN(miopenCreateFusionPlan(&plan.raw, miopenVerticalFusion, layer.of_data));
        GFX_MIOPEN(miopenCreateOpBatchNormForward(plan, &normalize, miopenBNSpatial, true));
        GFX_MIOPEN(miopenCreateOpActivationForward(plan, &activate, miopenActivationPASTHRU));
        compile(miopen, plan);
        GFX_MIOPEN(miopenCreateOperatorArgs(&arguments.raw));
        GFX_MIOPEN(miopenSetOpArgsBatchNormForward(arguments, normalize, &one, &zero, layer.on_scale.data(), layer.on_bias.data(),
                                                   mean.data(), inverse.data(), running_mean.data(), running_variance.data(), 1, epsilon));
        GFX_MIOPEN(miopenSetOpArgsActivForward(arguments, activate, &one, &zero, 0, 0, 0));
        GFX_MIOPEN(miopenExecuteFusionPlan(miopen, plan, layer.of_data, layer.on_x.data(), layer.of_data, y.data(), arguments));
    } else {
        require_miopen(
            miopenBatchNormalizationForwardTraining(miopen, miopenBNSpatial, &one, &zero, layer.of_data, layer.on_x.data(), layer.of_data,
                                                    y.data(), layer.of_channels, layer.on_scale.data(), layer.on_bias.data(), 1,
                                                    running_mean.data(), running_variance.data(), epsilon, mean.data(), inverse.data()),
            "miopenBatchNormalizationForwardTraining");
    }
    mean.expect(layer.mean, "the means");
    inverse.expect(roughly(Type::F32, layer.inverse), "the inverse deviations");
    y.expect(roughly(layer.type, layer.y), "y");
}

enum class Backward { Saved, Recomputed, Fused };

void backward(const Miopen& miopen, const Layer& layer, Backward way) {
    const Buffer mean(Type::F32, layer.mean.values), inverse(Type::F32, layer.inverse), y(layer.type, layer.y);
    const Buffer dx(layer.type, layer.x.size()), dscale(Type::F32, channels), dbias(Type::F32, channels);
    const float one = 1, zero = 0;
    if (way == Backward::Fused) {
        FusionPlan plan;
        FusionArguments arguments;
        miopenFusionOpDescriptor_t normalize, activate;
        GFX_MIOPEN(miopenCreateFusionPlan(&plan.raw, miopenVerticalFusion, layer.of_data));
        GFX_MIOPEN(miopenCreateOpBatchNormBackward(plan, &normalize, miopenBNSpatial));
        GFX_MIOPEN(miopenCreateOpActivationBackward(plan, &activate, miopenActivationPASTHRU));
        compile(miopen, plan);
        GFX_MIOPEN(miopenCreateOperatorArgs(&arguments.raw));
        GFX_MIOPEN(miopenSetOpArgsBatchNormBackward(arguments, normalize, &one, &zero, layer.on_x.data(), layer.on_scale.data(),
                                                    layer.on_bias.data(), dscale.data(), dbias.data(), mean.data(), inverse.data()));
        GFX_MIOPEN(miopenSetOpArgsActivBackward(arguments, activate, &one, &zero, y.data(), nullptr, 1, 1, 1));
        GFX_MIOPEN(miopenExecuteFusionPlan(miopen, plan, layer.of_data, layer.on_dy.data(), layer.of_data, dx.data(), arguments));
    } else {
        const bool saved = way == Backward::Saved;
        require_miopen(miopenBatchNormalizationBackward(miopen, miopenBNSpatial, &one, &zero, &one, &zero, layer.of_data, layer.on_x.data(),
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

GFX_CHECK("miopen-batch-norm", "Batch norm is right in training, forward and backward, at odd sizes too.", "deadline=600") {
    const Miopen miopen;
    const auto label = [](Type type, std::size_t side, const char* what) {
        return format("%s %zux%zu %s", name_of(type), side, side, what);
    };
    // Reads of four start above 1,024 elements backward, and at 4,096 forward.
    for (std::size_t side : {33, 65, 66}) {
        step(label(Type::F32, side, "forward"), [&] { forward(miopen, Layer(Type::F32, side), false); });
        step(label(Type::F32, side, "backward"), [&] { backward(miopen, Layer(Type::F32, side), Backward::Saved); });
        step(label(Type::F32, side, "backward, recomputed"), [&] { backward(miopen, Layer(Type::F32, side), Backward::Recomputed); });
    }
    step(label(Type::F16, 65, "forward"), [&] { forward(miopen, Layer(Type::F16, 65), false); });
    step(label(Type::F16, 65, "backward"), [&] { backward(miopen, Layer(Type::F16, 65), Backward::Saved); });
    // From ROCm 7, MIOpen may crash while it compiles such a plan, before any kernel has run.
    if (MIOPEN_VERSION_MAJOR * 100 + MIOPEN_VERSION_MINOR >= 305) return;
    step(label(Type::F32, 65, "forward, fused"), [&] { forward(miopen, Layer(Type::F32, 65), true); });
    step(label(Type::F32, 65, "backward, fused"), [&] { backward(miopen, Layer(Type::F32, 65), Backward::Fused); });
}
