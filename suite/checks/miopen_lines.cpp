// needs: miopen
#include <map>
#include <sstream>

#include "support/batch_norm.hpp"
#include "support/rnn.hpp"

using namespace gfx;

namespace {

// src/gfxforge/inputs/miopen_calls.py writes the rows.
void replay_batch_norm(const Miopen& miopen, const std::string& row) {
    const std::map<std::string, BatchNorm::Pass> passes = {{"inference", BatchNorm::Inference},
                                                           {"training", BatchNorm::Training},
                                                           {"backward", BatchNorm::Backward},
                                                           {"recomputing", BatchNorm::Recomputing}};
    std::istringstream words(row);
    std::string operation, type, pass;
    words >> operation >> type >> pass;
    BatchNorm problem{type_named(type), {}};
    words >> problem.spatial;
    for (std::size_t length = 0; words >> length;) problem.lengths.push_back(length);
    batch_norm_step(miopen, problem, passes.at(pass));
}

void replay_rnn(const Miopen& miopen, const std::string& row) {
    const std::map<std::string, Rnn::Cell> cells = {
        {"relu", Rnn::Cell::Relu}, {"tanh", Rnn::Cell::Tanh}, {"lstm", Rnn::Cell::Lstm}, {"gru", Rnn::Cell::Gru}};
    const std::map<std::string, RnnPass> passes = {
        {"inference", RnnPass::Inference}, {"training", RnnPass::Training}, {"backward", RnnPass::Backward}};
    std::istringstream words(row);
    std::string operation, type, cell, pass;
    words >> operation >> type >> cell >> pass;
    Rnn rnn{type_named(type), cells.at(cell), 0, 0, 0, 0, {}};
    std::size_t steps = 0;
    words >> rnn.bias >> rnn.directions >> rnn.inputs >> rnn.hidden >> rnn.layers >> steps;
    for (std::size_t batch = 0; words >> batch;) rnn.batches.push_back(batch);
    rnn.batches.resize(steps, rnn.batches.back());
    step(row.substr(0, 200), [&] { verify_rnn(miopen, rnn, passes.at(pass)); });
}

}  // namespace

GFX_CHECK("miopen-lines", "MIOpen is right on each convolution, batch norm and recurrent layer of the file given with --miopen-lines.",
          "input=conv deadline=3600") {
    const Miopen miopen;
    if (settings("conv").empty()) skipped("no calls were given");
    for (const std::string& row : settings("conv")) {
        if (row.rfind("bnorm ", 0) == 0)
            replay_batch_norm(miopen, row);
        else if (row.rfind("rnn ", 0) == 0)
            replay_rnn(miopen, row);
        else
            miopen.conv_steps(Conv(row));
    }
}
