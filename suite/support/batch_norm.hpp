// Batch norm as a problem, and the judging of MIOpen's answers to it.
#pragma once

#include "support/miopen.hpp"

namespace gfx {

struct BatchNorm {
    enum Pass { Inference, Training, Backward, Recomputing, FusedTraining, FusedBackward };

    Type type;
    std::vector<std::size_t> lengths;  // batch, channels, then the spatial axes
    // Otherwise each element of a channel has statistics of its own.
    bool spatial = true;

    std::string label() const;
};

// A step, named by the problem and the pass.
void batch_norm_step(const Miopen& miopen, const BatchNorm& problem, BatchNorm::Pass pass);

}  // namespace gfx
