// needs: miopen
// The ways in which MIOpen has been reported wrong on gfx803.
#include <miopen/version.h>

#include <cmath>

#include "support/miopen.hpp"

using namespace gfx;

namespace {

// Winograd's transforms round, but any right answer to small integers lies next to one.
const double nearest_integer = 0.25;

// relu(conv(x, w) + bias), of a convolution that keeps the image's size.
Values fused_reference(const Conv& conv, const Values& x, const Values& w, const Values& bias) {
    const int size = conv.size[0], taps = conv.filter[0], channels = conv.in_channels / conv.groups;
    Values results(conv.y().count());
    for (int at = 0; at < static_cast<int>(results.size()); ++at) {
        const int item = at / size / size / conv.out_channels, filter = at / size / size % conv.out_channels;
        const int first = item * conv.in_channels + filter / (conv.out_channels / conv.groups) * channels;
        double sum = bias[filter];
        for (int term = 0; term < channels * taps * taps; ++term) {
            const int row = at / size % size + term / taps % taps - conv.pad[0], column = at % size + term % taps - conv.pad[1];
            if (row < 0 || row >= size || column < 0 || column >= size) continue;
            sum += w[filter * channels * taps * taps + term] * x[((first + term / taps / taps) * size + row) * size + column];
        }
        results[at] = std::fmax(sum, 0);
    }
    return results;
}

// The same as one fusion plan.
void fused_step(const Miopen& miopen, const Conv& conv, const char* suffix = "") {
    step(conv.label() + suffix, [&] {
        const std::size_t filters = conv.out_channels;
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
        covers(Operation::Fusion);

        for (int run = 1; run <= repeats(); ++run) {
            const Values x = small_integers(conv.type, conv.x().count()), w = small_integers(conv.type, conv.w().count());
            const Values bias = small_integers(conv.type, filters, 20);
            const Buffer on_x(conv.type, x), on_w(conv.type, w, Memory::DeviceEdge), on_bias(conv.type, bias), y(conv.type, conv.y().count());
            const float one = 1, zero = 0;
            Owned<miopenOperatorArgs_t, miopenStatus_t, miopenDestroyOperatorArgs> arguments;
            GFX_MIOPEN(miopenCreateOperatorArgs(&arguments.raw));
            GFX_MIOPEN(miopenSetOpArgsConvForward(arguments, convolve, &one, &zero, on_w.data()));
            GFX_MIOPEN(miopenSetOpArgsBiasForward(arguments, add, &one, &zero, on_bias.data()));
            GFX_MIOPEN(miopenSetOpArgsActivForward(arguments, activate, &one, &zero, 0, 0, 0));
            GFX_MIOPEN(miopenExecuteFusionPlan(miopen, plan, of_x, on_x.data(), of_y, y.data(), arguments));
            y.expect({fused_reference(conv, x, w, bias), {nearest_integer}}, format("y in run %d", run));
        }
    });
}

#if MIOPEN_VERSION_MAJOR * 100 + MIOPEN_VERSION_MINOR >= 209
#define HAS_REDUCTIONS

// Sums a matrix along an axis, in buffers that are allocated for this one call.
void reduce(const Miopen& miopen, std::size_t rows, std::size_t columns, int axis, const std::string& what) {
    const std::size_t kept_rows = axis == 0 ? 1 : rows, kept_columns = axis == 0 ? columns : 1;
    const TensorDescriptor of_in(Type::F32, {{rows, columns}, {columns, 1}}), of_out(Type::F32, {{kept_rows, kept_columns}, {kept_columns, 1}});
    Owned<miopenReduceTensorDescriptor_t, miopenStatus_t, miopenDestroyReduceTensorDescriptor> sum;
    GFX_MIOPEN(miopenCreateReduceTensorDescriptor(&sum.raw));
    GFX_MIOPEN(miopenSetReduceTensorDescriptor(sum, MIOPEN_REDUCE_TENSOR_ADD, miopenFloat, MIOPEN_PROPAGATE_NAN, MIOPEN_REDUCE_TENSOR_NO_INDICES,
                                               MIOPEN_32BIT_INDICES));
    std::size_t size = 0;
    GFX_MIOPEN(miopenGetReductionWorkspaceSize(miopen, sum, of_in, of_out, &size));
    const Values values = small_integers(Type::F32, rows * columns, 100);
    const Buffer in(Type::F32, values), out(Type::F32, kept_rows * kept_columns), workspace(Type::U8, size);
    const float one = 1, zero = 0;
    require_miopen(miopenReduceTensor(miopen, sum, nullptr, 0, size ? workspace.data() : nullptr, size, &one, of_in, in.data(), &zero, of_out, out.data()),
                   "miopenReduceTensor");
    Values sums(out.count());
    for (std::size_t i = 0; i < values.size(); ++i) sums[axis == 0 ? i % columns : i / columns] += values[i];
    covers(Operation::Reduction);
    out.expect({sums, {}}, what);
}
#endif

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
    // As it was reported: a layer of MobileNet, in a fusion plan.
    Conv depthwise(Type::F32, 1, 240, 240, 14, 3);
    depthwise.pad = {1, 1};
    depthwise.groups = 240;
    fused_step(miopen, depthwise, " fused");
}

GFX_CHECK("miopen-reduce", "MIOpen's sums are right in memory that was just freed and allocated again.", "optional deadline=600") {
#ifdef HAS_REDUCTIONS
    named_for("reduction", "*[Rr]educe*");
    const Miopen miopen;
    for (std::size_t columns : {7, 1031})
        step(format("48 sums of %zu", columns), [&] {
            for (int run = 1; run <= repeats(); ++run) reduce(miopen, 48, columns, 1, format("the sums in run %d", run));
        });
    // As it was reported: each shape is right alone, and some are wrong after the others.
    step("52 shapes along axis 0", [&] {
        for (int run = 1; run <= repeats(2); ++run)
            for (std::size_t rows = 2; rows <= 8192; rows *= 2)
                for (std::size_t columns : {4, 16, 64, 128})
                    reduce(miopen, rows, columns, 0, format("the sums of %zux%zu in run %d", rows, columns, run));
    });
#else
    unsupported("MIOpen has no reductions before ROCm 3.10");
#endif
}
