// needs: miopen
// The ways in which MIOpen has been reported wrong on gfx803.
#include <miopen/version.h>

#include <cmath>

#include "support/miopen.hpp"

using namespace gfx;

namespace {

// Winograd's transforms round, but any right answer to small integers lies next to one.
const double nearest_integer = 0.25;

// relu(conv(x, w) + bias), as one fusion plan.
void fused_step(const Miopen& miopen, const Conv& conv) {
    step(conv.label(), [&] {
        const std::size_t channels = conv.in_channels, filters = conv.out_channels, pixels = conv.size[0] * conv.size[1];
        const TensorDescriptor of_x(conv.type, conv.x()), of_w(conv.type, conv.w()), of_y(conv.type, conv.y());
        const TensorDescriptor of_bias(conv.type, {{1, filters, 1, 1}, {filters, 1, 1, 1}});
        const ConvDescriptor of_conv(conv);
        Owned<miopenFusionPlanDescriptor_t, miopenStatus_t, miopenDestroyFusionPlan> plan;
        miopenFusionOpDescriptor_t convolve, add, activate;
        GFX_MIOPEN(miopenCreateFusionPlan(&plan.raw, miopenVerticalFusion, of_x));
        miopenStatus_t status = miopenCreateOpConvForward(plan, &convolve, of_conv, of_w);
        if (!status) status = miopenCreateOpBiasForward(plan, &add, of_bias);
        if (!status) status = miopenCreateOpActivationForward(plan, &activate, miopenActivationRELU);
        if (!status) status = miopenCompileFusionPlan(miopen, plan);
        if (status == miopenStatusUnsupportedOp) unsupported("MIOpen has no fused kernel for it here");
        require_miopen(status, "making the fusion plan");

        for (int run = 1; run <= repeats(); ++run) {
            const Values x = small_integers(conv.type, conv.x().count()), w = small_integers(conv.type, conv.w().count());
            const Values bias = small_integers(conv.type, filters, 20);
            const Buffer on_x(conv.type, x), on_w(conv.type, w), on_bias(conv.type, bias), y(conv.type, conv.y().count());
            const float one = 1, zero = 0;
            Owned<miopenOperatorArgs_t, miopenStatus_t, miopenDestroyOperatorArgs> arguments;
            GFX_MIOPEN(miopenCreateOperatorArgs(&arguments.raw));
            GFX_MIOPEN(miopenSetOpArgsConvForward(arguments, convolve, &one, &zero, on_w.data()));
            GFX_MIOPEN(miopenSetOpArgsBiasForward(arguments, add, &one, &zero, on_bias.data()));
            GFX_MIOPEN(miopenSetOpArgsActivForward(arguments, activate, &one, &zero, 0, 0, 0));
            GFX_MIOPEN(miopenExecuteFusionPlan(miopen, plan, of_x, on_x.data(), of_y, y.data(), arguments));

            Values expected(y.count());
            for (std::size_t at = 0; at < expected.size(); ++at) {
                const std::size_t item = at / pixels / filters, filter = at / pixels % filters;
                double sum = bias[filter];
                for (std::size_t c = 0; c < channels; ++c) sum += w[filter * channels + c] * x[(item * channels + c) * pixels + at % pixels];
                expected[at] = std::fmax(sum, 0);
            }
            y.expect({expected, {nearest_integer}}, format("y in run %d", run));
        }
    });
}

}  // namespace

GFX_CHECK("miopen-fusion", "A fused 1x1 convolution, bias and ReLU is right, where MIOpen offers one.", "optional deadline=300") {
    const Miopen miopen;
    for (int size : {14, 56}) fused_step(miopen, Conv(Type::F32, 1, 64, 24, size, 1));
}

GFX_CHECK("miopen-grouped", "Grouped and depthwise convolutions are right.", "deadline=600") {
    const Miopen miopen;
    for (int groups : {4, 32}) {
        Conv conv(Type::F32, 2, 32, 32, 14, 3);
        conv.pad = {1, 1};
        conv.groups = groups;
        miopen.conv_steps(conv, repeats());
    }
}

GFX_CHECK("miopen-reduce", "MIOpen's sums are right in memory that was just freed and allocated again.", "optional deadline=300") {
#if MIOPEN_VERSION_MAJOR * 100 + MIOPEN_VERSION_MINOR < 209
    unsupported("MIOpen has no reductions before ROCm 3.10");
#else
    const Miopen miopen;
    const std::size_t rows = 48;
    for (std::size_t columns : {7, 1031})
        step(format("%zu sums of %zu", rows, columns), [&] {
            const TensorDescriptor of_in(Type::F32, {{rows, columns}, {columns, 1}}), of_out(Type::F32, {{rows, 1}, {1, 1}});
            Owned<miopenReduceTensorDescriptor_t, miopenStatus_t, miopenDestroyReduceTensorDescriptor> sum;
            GFX_MIOPEN(miopenCreateReduceTensorDescriptor(&sum.raw));
            GFX_MIOPEN(miopenSetReduceTensorDescriptor(sum, MIOPEN_REDUCE_TENSOR_ADD, miopenFloat, MIOPEN_PROPAGATE_NAN,
                                                       MIOPEN_REDUCE_TENSOR_NO_INDICES, MIOPEN_32BIT_INDICES));
            std::size_t size = 0;
            GFX_MIOPEN(miopenGetReductionWorkspaceSize(miopen, sum, of_in, of_out, &size));
            for (int run = 1; run <= repeats(); ++run) {
                const Values values = small_integers(Type::F32, rows * columns, 100);
                const Buffer in(Type::F32, values), out(Type::F32, rows), workspace(Type::U8, size);
                const float one = 1, zero = 0;
                require_miopen(miopenReduceTensor(miopen, sum, nullptr, 0, size ? workspace.data() : nullptr, size, &one, of_in, in.data(),
                                                  &zero, of_out, out.data()),
                               "miopenReduceTensor");
                Values sums(rows);
                for (std::size_t i = 0; i < values.size(); ++i) sums[i / columns] += values[i];
                out.expect({sums, {}}, format("the sums in run %d", run));
            }
        });
#endif
}
