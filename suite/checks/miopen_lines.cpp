// needs: miopen
#include <map>
#include <sstream>

#include "support/batch_norm.hpp"

using namespace gfx;

namespace {

// src/gfxforge/inputs/miopen_calls.py writes the row.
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

}  // namespace

GFX_CHECK("miopen-lines", "MIOpen is right on each convolution and batch norm of the file given with --miopen-lines.",
          "input=conv deadline=3600") {
    const Miopen miopen;
    if (settings("conv").empty()) skipped("no calls were given");
    for (const std::string& row : settings("conv")) {
        if (row.rfind("bnorm ", 0) == 0)
            replay_batch_norm(miopen, row);
        else
            miopen.conv_steps(Conv(row));
    }
}
