// needs: miopen
// MIOpen's kernels for spatial batch norm in training read four elements at a time, whether or not a channel ends among them.
#include <miopen/version.h>

#include "support/batch_norm.hpp"

using namespace gfx;

GFX_CHECK("miopen-batch-norm", "Batch norm is right in inference and in training, forward and backward, at odd sizes too.",
          "deadline=600") {
    const Miopen miopen;
    const auto square = [](Type type, std::size_t side) { return BatchNorm{type, {3, 3, side, side}}; };
    // Reads of four start above 1,024 elements backward, and at 4,096 forward.
    for (const std::size_t side : {33, 65, 66})
        for (const auto pass : {BatchNorm::Training, BatchNorm::Backward, BatchNorm::Recomputing})
            batch_norm_step(miopen, square(Type::F32, side), pass);
    for (const BatchNorm& problem : {square(Type::F16, 65), BatchNorm{Type::F32, {19, 7, 1, 3}, false}})
        for (const auto pass : {BatchNorm::Inference, BatchNorm::Training, BatchNorm::Backward}) batch_norm_step(miopen, problem, pass);
    // From ROCm 7, MIOpen may crash while it compiles such a plan, before any kernel has run.
    if (MIOPEN_VERSION_MAJOR * 100 + MIOPEN_VERSION_MINOR >= 305) return;
    for (const auto pass : {BatchNorm::FusedTraining, BatchNorm::FusedBackward}) batch_norm_step(miopen, square(Type::F32, 65), pass);
}
