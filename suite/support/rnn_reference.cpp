// flags: -O2
#include "support/rnn_reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gfx {
namespace {

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

// The rows of an item's time steps, in the order of a direction.
std::vector<std::size_t> rows_of(const Rnn& rnn, std::size_t item, std::size_t direction) {
    std::vector<std::size_t> rows;
    std::size_t first = 0;
    for (const std::size_t batch : rnn.batches) {
        if (item < batch) rows.push_back(first + item);
        first += batch;
    }
    if (direction == 1) std::reverse(rows.begin(), rows.end());
    return rows;
}

}  // namespace

std::size_t Rnn::rows() const { return std::accumulate(batches.begin(), batches.end(), std::size_t{0}); }

RnnReference::RnnReference(const Rnn& rnn, std::vector<GatePlace> places, Values weights)
    : weight_slopes(weights.size()), rnn_(rnn), places_(std::move(places)), weights_(std::move(weights)) {}

Values RnnReference::affine(std::size_t first_gate, const double* from, std::size_t width) const {
    Values sums(rnn_.gates() * rnn_.hidden);
    for (std::size_t i = 0; i < sums.size(); ++i) {
        const GatePlace& place = places_[first_gate + i / rnn_.hidden];
        const std::size_t unit = i % rnn_.hidden;
        sums[i] =
            std::inner_product(from, from + width, &weights_[place.matrix + unit * width], rnn_.bias ? weights_[place.bias + unit] : 0);
    }
    return sums;
}

void RnnReference::affine_backward(std::size_t first_gate, const Values& slopes, const double* from, double* from_slopes,
                                   std::size_t width) {
    for (std::size_t i = 0; i < slopes.size(); ++i) {
        const GatePlace& place = places_[first_gate + i / rnn_.hidden];
        const std::size_t unit = i % rnn_.hidden, row = place.matrix + unit * width;
        if (rnn_.bias) weight_slopes[place.bias + unit] += slopes[i];
        for (std::size_t column = 0; column < width; ++column) {
            weight_slopes[row + column] += slopes[i] * from[column];
            from_slopes[column] += slopes[i] * weights_[row + column];
        }
    }
}

void RnnReference::advance(const Moment& moment, double* state, double* cell) const {
    for (std::size_t unit = 0; unit < rnn_.hidden; ++unit) {
        const auto at = [&](std::size_t gate) { return gate * rnn_.hidden + unit; };
        const auto both = [&](std::size_t gate) { return moment.of_input[at(gate)] + moment.of_state[at(gate)]; };
        if (rnn_.cell == Rnn::Cell::Lstm) {
            cell[unit] = sigmoid(both(1)) * cell[unit] + sigmoid(both(0)) * std::tanh(both(3));
            state[unit] = sigmoid(both(2)) * std::tanh(cell[unit]);
        } else if (rnn_.cell == Rnn::Cell::Gru) {
            const double kept = sigmoid(both(0));
            state[unit] = kept * state[unit] + (1 - kept) * std::tanh(moment.of_input[at(2)] + sigmoid(both(1)) * moment.of_state[at(2)]);
        } else {
            state[unit] = rnn_.cell == Rnn::Cell::Tanh ? std::tanh(both(0)) : std::fmax(both(0), 0);
        }
    }
}

void RnnReference::retreat(Moment& moment, double* state, double* cell) const {
    for (std::size_t unit = 0; unit < rnn_.hidden; ++unit) {
        const auto at = [&](std::size_t gate) { return gate * rnn_.hidden + unit; };
        const auto both = [&](std::size_t gate) { return moment.of_input[at(gate)] + moment.of_state[at(gate)]; };
        const auto set = [&](std::size_t gate, double slope) { moment.of_input[at(gate)] = moment.of_state[at(gate)] = slope; };
        const double slope = state[unit];
        state[unit] = 0;
        if (rnn_.cell == Rnn::Cell::Lstm) {
            const double taken = sigmoid(both(0)), kept = sigmoid(both(1)), shown = sigmoid(both(2)), fresh = std::tanh(both(3));
            const double squashed = std::tanh(kept * moment.cell[unit] + taken * fresh);
            const double of_cell = cell[unit] + slope * shown * (1 - squashed * squashed);
            set(0, of_cell * fresh * taken * (1 - taken));
            set(1, of_cell * moment.cell[unit] * kept * (1 - kept));
            set(2, slope * squashed * shown * (1 - shown));
            set(3, of_cell * taken * (1 - fresh * fresh));
            cell[unit] = of_cell * kept;
        } else if (rnn_.cell == Rnn::Cell::Gru) {
            const double kept = sigmoid(both(0)), reset = sigmoid(both(1)), recalled = moment.of_state[at(2)];
            const double fresh = std::tanh(moment.of_input[at(2)] + reset * recalled), of_fresh = slope * (1 - kept) * (1 - fresh * fresh);
            set(0, slope * (moment.state[unit] - fresh) * kept * (1 - kept));
            set(1, of_fresh * recalled * reset * (1 - reset));
            set(2, of_fresh);
            moment.of_state[at(2)] *= reset;
            state[unit] = slope * kept;
        } else {
            set(0, slope * (1 - std::pow(std::tanh(both(0)), 2)));
        }
    }
}

RnnTensors RnnReference::forward(const RnnTensors& given) {
    const std::size_t hidden = rnn_.hidden, batch = rnn_.batches[0], gates = rnn_.gates();
    RnnTensors made = given;
    for (std::size_t layer = 0; layer < rnn_.layers; ++layer) {
        inputs_.push_back(made.sequence);
        moments_.emplace_back();
        const std::size_t width = rnn_.width_below(layer);
        made.sequence.assign(rnn_.rows() * hidden * rnn_.directions, 0);
        for (std::size_t run = 0; run < rnn_.directions * batch; ++run) {
            const std::size_t direction = run / batch, item = run % batch, own = layer * rnn_.directions + direction;
            double* const state = &made.states[(own * batch + item) * hidden];
            double* const cell = &made.cells[(own * batch + item) * hidden];
            for (const std::size_t row : rows_of(rnn_, item, direction)) {
                moments_.back().push_back({own, item, row, Values(state, state + hidden), Values(cell, cell + hidden),
                                           affine(2 * own * gates, &inputs_.back()[row * width], width),
                                           affine((2 * own + 1) * gates, state, hidden)});
                advance(moments_.back().back(), state, cell);
                std::copy_n(state, hidden, &made.sequence[(row * rnn_.directions + direction) * hidden]);
            }
        }
    }
    return made;
}

RnnTensors RnnReference::backward(const RnnTensors& slopes) {
    const std::size_t hidden = rnn_.hidden, gates = rnn_.gates();
    RnnTensors made = slopes;
    for (std::size_t layer = rnn_.layers; layer-- > 0;) {
        const Values above = made.sequence;
        const std::size_t width = rnn_.width_below(layer);
        made.sequence.assign(inputs_[layer].size(), 0);
        for (auto moment = moments_[layer].rbegin(); moment != moments_[layer].rend(); ++moment) {
            const std::size_t own = moment->own, row = moment->row, first = (own * rnn_.batches[0] + moment->item) * hidden;
            double* const state = &made.states[first];
            for (std::size_t unit = 0; unit < hidden; ++unit)
                state[unit] += above[(row * rnn_.directions + own - layer * rnn_.directions) * hidden + unit];
            retreat(*moment, state, &made.cells[first]);
            affine_backward(2 * own * gates, moment->of_input, &inputs_[layer][row * width], &made.sequence[row * width], width);
            affine_backward((2 * own + 1) * gates, moment->of_state, moment->state.data(), state, hidden);
        }
    }
    return made;
}

}  // namespace gfx
