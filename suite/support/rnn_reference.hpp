// A recurrent network as a problem, and its results and gradients as the host computes them.
#pragma once

#include "harness/data.hpp"

namespace gfx {

struct Rnn {
    enum class Cell { Relu, Tanh, Lstm, Gru };

    Type type;
    Cell cell;
    std::size_t directions, inputs, hidden, layers;
    // Of each time step. They never grow, as in a packed sequence.
    std::vector<std::size_t> batches;
    bool bias = true;

    std::size_t gates() const { return cell == Cell::Lstm ? 4 : cell == Cell::Gru ? 3 : 1; }
    std::size_t width_below(std::size_t layer) const { return layer == 0 ? inputs : hidden * directions; }
    std::size_t rows() const;
};

// What goes in, or comes out: a sequence, the hidden states and the cells.
struct RnnTensors {
    Values sequence, states, cells;
};

// Where a gate's matrix and bias start among the weights. For each layer and direction, the input's gates come before the state's.
struct GatePlace {
    std::size_t matrix, bias;
};

class RnnReference {
public:
    RnnReference(const Rnn& rnn, std::vector<GatePlace> places, Values weights);

    RnnTensors forward(const RnnTensors& given);
    // After forward(). Gives the gradients of what went in, and leaves those of the weights in weight_slopes.
    RnnTensors backward(const RnnTensors& slopes);

    Values weight_slopes;

private:
    // One time step of one item, in one layer and direction.
    struct Moment {
        std::size_t own, item, row;
        Values state, cell, of_input, of_state;
    };

    Values affine(std::size_t first_gate, const double* from, std::size_t width) const;
    void affine_backward(std::size_t first_gate, const Values& slopes, const double* from, double* from_slopes, std::size_t width);
    void advance(const Moment& moment, double* state, double* cell) const;
    // Turns the gradients of the new state and cell into those of the old, and the moment's sums into their gradients.
    void retreat(Moment& moment, double* state, double* cell) const;

    const Rnn rnn_;
    const std::vector<GatePlace> places_;
    const Values weights_;
    std::vector<Values> inputs_;
    std::vector<std::vector<Moment>> moments_;
};

}  // namespace gfx
