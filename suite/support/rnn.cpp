#include "support/rnn.hpp"

#include <cmath>
#include <deque>
#include <numeric>

namespace gfx {
namespace {

struct RnnDescriptor : Owned<miopenRNNDescriptor_t, miopenStatus_t, miopenDestroyRNNDescriptor> {
    explicit RnnDescriptor(const Rnn& rnn) {
        const miopenRNNMode_t modes[] = {miopenRNNRELU, miopenRNNTANH, miopenLSTM, miopenGRU};
        GFX_MIOPEN(miopenCreateRNNDescriptor(&raw));
        GFX_MIOPEN(miopenSetRNNDescriptor(raw, static_cast<int>(rnn.hidden), static_cast<int>(rnn.layers), miopenRNNlinear,
                                          rnn.directions == 2 ? miopenRNNbidirection : miopenRNNunidirection,
                                          modes[static_cast<int>(rnn.cell)], rnn.bias ? miopenRNNwithBias : miopenRNNNoBias,
                                          miopenRNNdefault, rnn.type == Type::F16 ? miopenHalf : miopenFloat));
    }
};

// One for each time step.
struct SequenceDescriptors {
    SequenceDescriptors(const Rnn& rnn, std::size_t width) {
        for (const std::size_t batch : rnn.batches) {
            owned.emplace_back(rnn.type, dense_shape({batch, width}));
            all.push_back(owned.back());
        }
    }

    std::deque<TensorDescriptor> owned;
    std::vector<miopenTensorDescriptor_t> all;
};

std::vector<GatePlace> places_in(const Rnn& rnn, const RnnDescriptor& descriptor, miopenTensorDescriptor_t of_input) {
    const TensorDescriptor unused(rnn.type, dense_shape({1, 1}));
    std::vector<GatePlace> places;
    for (int layer = 0; layer < static_cast<int>(rnn.layers * rnn.directions); ++layer)
        for (int id = 0; id < static_cast<int>(2 * rnn.gates()); ++id) {
            GatePlace place{};
            GFX_MIOPEN(miopenGetRNNLayerParamOffset(descriptor, layer, of_input, id, unused, &place.matrix));
            if (rnn.bias) GFX_MIOPEN(miopenGetRNNLayerBiasOffset(descriptor, layer, of_input, id, unused, &place.bias));
            places.push_back(place);
        }
    return places;
}

// Small enough that rounding errors die away from step to step.
Values draw_weights(const Rnn& rnn, std::size_t count) {
    Values weights = random_values(rnn.type, count);
    const double width = static_cast<double>(std::max(rnn.inputs, rnn.hidden * rnn.directions));
    for (double& weight : weights) weight = rounded(rnn.type, weight / std::sqrt(width));
    return weights;
}

// An element is a sum, whose error follows the size of its neighbours even where its own terms cancel.
Expected roughly(Type type, const Values& values) {
    const double usual =
        std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / static_cast<double>(values.size()));
    Expected expected{values, {}};
    for (const double value : values) expected.bounds.push_back((type == Type::F16 ? 2e-2 : 1e-4) * (usual + std::fabs(value)));
    return expected;
}

}  // namespace

void verify_rnn(const Miopen& miopen, const Rnn& rnn, RnnPass last) {
    const Type type = rnn.type;
    const RnnDescriptor net(rnn);
    const SequenceDescriptors inputs(rnn, rnn.inputs), outputs(rnn, rnn.hidden * rnn.directions);
    const miopenTensorDescriptor_t *const of_x = inputs.all.data(), *const of_y = outputs.all.data();
    const int steps = static_cast<int>(rnn.batches.size());
    std::size_t weight_bytes = 0, room = 0, kept = 0;
    GFX_MIOPEN(miopenGetRNNParamsSize(miopen, net, of_x[0], &weight_bytes, type == Type::F16 ? miopenHalf : miopenFloat));
    GFX_MIOPEN(miopenGetRNNWorkspaceSize(miopen, net, steps, of_x, &room));
    GFX_MIOPEN(miopenGetRNNTrainingReserveSize(miopen, net, steps, of_x, &kept));

    const Shape states = dense_shape({rnn.layers * rnn.directions, rnn.batches[0], rnn.hidden});
    const auto draw = [&](std::size_t width) {
        return RnnTensors{random_values(type, rnn.rows() * width), random_values(type, states.count()),
                          random_values(type, states.count())};
    };
    const RnnTensors given = draw(rnn.inputs), slopes = draw(rnn.hidden * rnn.directions);
    const Values weights = draw_weights(rnn, weight_bytes / size_of(type));
    RnnReference reference(rnn, places_in(rnn, net, of_x[0]), weights);
    const auto expect_all = [&](const Buffer& sequence, const Buffer& state, const Buffer& cell, const RnnTensors& wanted,
                                const char* call) {
        sequence.expect(roughly(type, wanted.sequence), format("the sequence of %s", call));
        state.expect(roughly(type, wanted.states), format("the states of %s", call));
        if (rnn.cell == Rnn::Cell::Lstm) cell.expect(roughly(type, wanted.cells), format("the cells of %s", call));
    };

    const TensorDescriptor of_state(type, states), of_w(type, dense_shape({weights.size(), 1, 1}));
    const Buffer workspace(Type::U8, room), reserve(Type::U8, kept), w(type, weights);
    const Buffer x(type, given.sequence), hx(type, given.states), cx(type, given.cells);
    Buffer y(type, slopes.sequence.size()), hy(type, states.count()), cy(type, states.count());
    const RnnTensors wanted = rehearsing() ? slopes : reference.forward(given);
    const auto forward = [&](Operation operation, const char* name, auto call, auto... rest) {
        covers(operation);
        for (Buffer* output : {&y, &hy, &cy}) output->poison();
        require_miopen(call(miopen, net, steps, of_x, x.data(), of_state, hx.data(), of_state, cx.data(), of_w, w.data(), of_y, y.data(),
                            of_state, hy.data(), of_state, cy.data(), workspace.data(), room, rest...),
                       name);
        expect_all(y, hy, cy, wanted, name);
        workspace.expect_guards("the workspace");
    };
    forward(Operation::RnnInference, "miopenRNNForwardInference", miopenRNNForwardInference);
    if (last == RnnPass::Inference) return;
    forward(Operation::RnnTraining, "miopenRNNForwardTraining", miopenRNNForwardTraining, reserve.data(), kept);
    if (last == RnnPass::Training) return;

    const Buffer dy(type, slopes.sequence), dhy(type, slopes.states), dcy(type, slopes.cells), dw(type, weights.size());
    const Buffer dx(type, x.count()), dhx(type, states.count()), dcx(type, states.count());
    covers(Operation::RnnBackwardData);
    require_miopen(miopenRNNBackwardData(miopen, net, steps, of_y, y.data(), of_y, dy.data(), of_state, dhy.data(), of_state, dcy.data(),
                                         of_w, w.data(), of_state, hx.data(), of_state, cx.data(), of_x, dx.data(), of_state, dhx.data(),
                                         of_state, dcx.data(), workspace.data(), room, reserve.data(), kept),
                   "miopenRNNBackwardData");
    expect_all(dx, dhx, dcx, rehearsing() ? given : reference.backward(slopes), "miopenRNNBackwardData");
    covers(Operation::RnnBackwardWeights);
    require_miopen(miopenRNNBackwardWeights(miopen, net, steps, of_x, x.data(), of_state, hx.data(), of_y, y.data(), of_w, dw.data(),
                                            workspace.data(), room, reserve.data(), kept),
                   "miopenRNNBackwardWeights");
    dw.expect(roughly(type, reference.weight_slopes), "the weights' gradients");
    workspace.expect_guards("the workspace");
    reserve.expect_guards("the reserve");
}

}  // namespace gfx
