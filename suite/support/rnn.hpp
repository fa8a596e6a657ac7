// The judging of MIOpen's recurrent layers.
#pragma once

#include "support/miopen.hpp"
#include "support/rnn_reference.hpp"

namespace gfx {

// Each pass includes the ones before it. A ReLU's gradient jumps where rounding decides, so it cannot be judged.
enum class RnnPass { Inference, Training, Backward };

void verify_rnn(const Miopen& miopen, const Rnn& rnn, RnnPass last);

}  // namespace gfx
