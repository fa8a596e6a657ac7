// needs: miopen
// flags: -O2
// The host runs only the forward pass. Its gradients are differences, which a network this small can afford.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/miopen.hpp"

using namespace gfx;

namespace {

constexpr std::size_t steps = 3, batch = 3, inputs = 5, hidden = 7, layers = 2;

using RnnDescriptor = Owned<miopenRNNDescriptor_t, miopenStatus_t, miopenDestroyRNNDescriptor>;

// What goes in, or comes out: a sequence, the hidden states and the cells.
struct Tensors {
    Values sequence, states, cells;
};

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

Expected roughly(const Values& values) {
    Expected expected{values, {}};
    for (const double value : values) expected.bounds.push_back(1e-4 * (1 + std::fabs(value)));
    return expected;
}

class Network {
public:
    Network(const Miopen& miopen, miopenRNNMode_t mode, bool both_ways)
        : directions(both_ways ? 2 : 1),
          mode_(mode),
          gates_(mode == miopenLSTM  ? 4
                 : mode == miopenGRU ? 3
                                     : 1) {
        GFX_MIOPEN(miopenCreateRNNDescriptor(&descriptor.raw));
        GFX_MIOPEN(miopenSetRNNDescriptor(descriptor, hidden, layers, miopenRNNlinear,
                                          both_ways ? miopenRNNbidirection : miopenRNNunidirection, mode, miopenRNNwithBias,
                                          miopenRNNdefault, miopenFloat));
        GFX_MIOPEN(miopenGetRNNParamsSize(miopen, descriptor, of_input, &weight_count, miopenFloat));
        weight_count /= sizeof(float);
        const TensorDescriptor unused(Type::F32, dense_shape({1, 1}));
        for (int layer = 0; layer < static_cast<int>(layers * directions); ++layer)
            for (int id = 0; id < static_cast<int>(2 * gates_); ++id) {
                Place place{};
                GFX_MIOPEN(miopenGetRNNLayerParamOffset(descriptor, layer, of_input, id, unused, &place.matrix));
                GFX_MIOPEN(miopenGetRNNLayerBiasOffset(descriptor, layer, of_input, id, unused, &place.bias));
                places_.push_back(place);
            }
    }

    Tensors forward(const Tensors& given, const Values& weights) const {
        Tensors made = given;
        for (std::size_t layer = 0; layer < layers; ++layer) {
            const Values below = made.sequence;
            const std::size_t width = below.size() / (steps * batch);
            made.sequence.assign(steps * batch * hidden * directions, 0);
            for (std::size_t run = 0; run < directions * batch; ++run) {
                const std::size_t direction = run / batch, item = run % batch, own = layer * directions + direction;
                double* const state = &made.states[(own * batch + item) * hidden];
                for (std::size_t count = 0; count < steps; ++count) {
                    const std::size_t row = (direction == 0 ? count : steps - 1 - count) * batch + item;
                    advance(weights, own, &below[row * width], width, state, &made.cells[(own * batch + item) * hidden]);
                    std::copy_n(state, hidden, &made.sequence[(row * directions + direction) * hidden]);
                }
            }
        }
        return made;
    }

    const std::size_t directions;
    const TensorDescriptor of_input{Type::F32, dense_shape({batch, inputs})};
    RnnDescriptor descriptor;
    std::size_t weight_count = 0;

private:
    struct Place {
        std::size_t matrix, bias;
    };

    void advance(const Values& weights, std::size_t layer, const double* input, std::size_t width, double* state, double* cell) const {
        const Values before(state, state + hidden);
        for (std::size_t unit = 0; unit < hidden; ++unit) {
            const auto affine = [&](std::size_t id, const double* from, std::size_t count) {
                const Place& place = places_[layer * 2 * gates_ + id];
                return std::inner_product(from, from + count, &weights[place.matrix + unit * count], weights[place.bias + unit]);
            };
            const auto recurrent = [&](std::size_t gate) { return affine(gates_ + gate, before.data(), hidden); };
            const auto both = [&](std::size_t gate) { return affine(gate, input, width) + recurrent(gate); };
            if (mode_ == miopenLSTM) {
                cell[unit] = sigmoid(both(1)) * cell[unit] + sigmoid(both(0)) * std::tanh(both(3));
                state[unit] = sigmoid(both(2)) * std::tanh(cell[unit]);
            } else if (mode_ == miopenGRU) {
                const double kept = sigmoid(both(0));
                state[unit] = kept * before[unit] + (1 - kept) * std::tanh(affine(2, input, width) + sigmoid(both(1)) * recurrent(2));
            } else {
                state[unit] = std::tanh(both(0));
            }
        }
    }

    const miopenRNNMode_t mode_;
    const std::size_t gates_;
    std::vector<Place> places_;
};

Values gradient(Values& values, const std::function<double()>& loss) {
    constexpr double nudge = 1e-6;
    Values slopes;
    for (double& value : values) {
        const double kept = value;
        value = kept + nudge;
        const double above = loss();
        value = kept - nudge;
        slopes.push_back((above - loss()) / (2 * nudge));
        value = kept;
    }
    return slopes;
}

void verify(const Miopen& miopen, miopenRNNMode_t mode, bool both_ways) {
    const Network net(miopen, mode, both_ways);
    const bool has_cells = mode == miopenLSTM;
    const Shape states = dense_shape({layers * net.directions, batch, hidden}), row = dense_shape({batch, hidden * net.directions});
    const auto draw = [&](std::size_t width) {
        return Tensors{random_values(Type::F32, steps * batch * width), random_values(Type::F32, states.count()),
                       random_values(Type::F32, states.count())};
    };
    Tensors given = draw(inputs);
    const Tensors slopes = draw(hidden * net.directions);
    Values weights = random_values(Type::F32, net.weight_count);
    const Tensors wanted = net.forward(given, weights);

    const TensorDescriptor of_output(Type::F32, row), of_state(Type::F32, states), of_w(Type::F32, dense_shape({weights.size(), 1, 1}));
    const std::vector<miopenTensorDescriptor_t> of_x(steps, net.of_input), of_y(steps, of_output);
    std::size_t room = 0, kept = 0;
    GFX_MIOPEN(miopenGetRNNWorkspaceSize(miopen, net.descriptor, steps, of_x.data(), &room));
    GFX_MIOPEN(miopenGetRNNTrainingReserveSize(miopen, net.descriptor, steps, of_x.data(), &kept));
    const Buffer workspace(Type::U8, room), reserve(Type::U8, kept), w(Type::F32, weights);
    const Buffer x(Type::F32, given.sequence), hx(Type::F32, given.states), cx(Type::F32, given.cells);
    Buffer y(Type::F32, wanted.sequence.size()), hy(Type::F32, states.count()), cy(Type::F32, states.count());
    const auto forward = [&](const char* name, auto call, auto... rest) {
        for (Buffer* output : {&y, &hy, &cy}) output->poison();
        require_miopen(call(miopen, net.descriptor, steps, of_x.data(), x.data(), of_state, hx.data(), of_state, cx.data(), of_w, w.data(),
                            of_y.data(), y.data(), of_state, hy.data(), of_state, cy.data(), workspace.data(), room, rest...),
                       name);
        y.expect(roughly(wanted.sequence), format("y of %s", name));
        hy.expect(roughly(wanted.states), format("the last states of %s", name));
        if (has_cells) cy.expect(roughly(wanted.cells), format("the last cells of %s", name));
    };
    for (const auto each : {Operation::RnnInference, Operation::RnnTraining, Operation::RnnBackwardData, Operation::RnnBackwardWeights})
        covers(each);
    forward("miopenRNNForwardInference", miopenRNNForwardInference);
    forward("miopenRNNForwardTraining", miopenRNNForwardTraining, reserve.data(), kept);

    const Buffer dy(Type::F32, slopes.sequence), dhy(Type::F32, slopes.states), dcy(Type::F32, slopes.cells), dw(Type::F32, weights.size());
    const Buffer dx(Type::F32, x.count()), dhx(Type::F32, states.count()), dcx(Type::F32, states.count());
    require_miopen(
        miopenRNNBackwardData(miopen, net.descriptor, steps, of_y.data(), y.data(), of_y.data(), dy.data(), of_state, dhy.data(), of_state,
                              dcy.data(), of_w, w.data(), of_state, hx.data(), of_state, cx.data(), of_x.data(), dx.data(), of_state,
                              dhx.data(), of_state, dcx.data(), workspace.data(), room, reserve.data(), kept),
        "miopenRNNBackwardData");
    require_miopen(miopenRNNBackwardWeights(miopen, net.descriptor, steps, of_x.data(), x.data(), of_state, hx.data(), of_y.data(),
                                            y.data(), of_w, dw.data(), workspace.data(), room, reserve.data(), kept),
                   "miopenRNNBackwardWeights");
    if (rehearsing()) return;
    const auto loss = [&] {
        const auto dot = [](const Values& a, const Values& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); };
        const Tensors made = net.forward(given, weights);
        return dot(made.sequence, slopes.sequence) + dot(made.states, slopes.states) + (has_cells ? dot(made.cells, slopes.cells) : 0);
    };
    dx.expect(roughly(gradient(given.sequence, loss)), "dx");
    dhx.expect(roughly(gradient(given.states, loss)), "the first states' gradients");
    if (has_cells) dcx.expect(roughly(gradient(given.cells, loss)), "the first cells' gradients");
    dw.expect(roughly(gradient(weights, loss)), "the weights' gradients");
    workspace.expect_guards("the workspace");
    reserve.expect_guards("the reserve");
}

}  // namespace

GFX_CHECK("miopen-rnn", "Recurrent layers are right, forward and backward, at odd sizes.", "deadline=600") {
    const Miopen miopen;
    step("LSTM", [&] { verify(miopen, miopenLSTM, false); });
    step("GRU, both ways", [&] { verify(miopen, miopenGRU, true); });
    step("tanh", [&] { verify(miopen, miopenRNNTANH, false); });
}
