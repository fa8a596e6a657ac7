// needs: miopen
#include "support/rnn.hpp"

using namespace gfx;

GFX_CHECK("miopen-rnn", "Recurrent layers are right, forward and backward, at odd sizes.", "deadline=600") {
    const Miopen miopen;
    step("LSTM", [&] { verify_rnn(miopen, {Type::F32, Rnn::Cell::Lstm, 1, 5, 7, 2, {3, 3, 3}}, RnnPass::Backward); });
    // MIOpen spreads one of this length over several streams.
    step("LSTM of 33 steps",
         [&] { verify_rnn(miopen, {Type::F32, Rnn::Cell::Lstm, 1, 5, 7, 2, std::vector<std::size_t>(33, 3)}, RnnPass::Backward); });
    step("GRU, both ways", [&] { verify_rnn(miopen, {Type::F32, Rnn::Cell::Gru, 2, 5, 7, 2, {3, 3, 3}}, RnnPass::Backward); });
    step("tanh", [&] { verify_rnn(miopen, {Type::F32, Rnn::Cell::Tanh, 1, 5, 7, 2, {3, 3, 3}}, RnnPass::Backward); });
}
