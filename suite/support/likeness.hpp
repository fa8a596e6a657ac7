// Judges a GPU's floats against a CPU's, where both round and quantize in their own way.
#pragma once

#include <cmath>

#include "harness/check.hpp"

namespace gfx {

// Wrong unless all are finite and the squared error, over the reference's own sum of squares, is within the limit.
inline void expect_alike(const std::vector<float>& on_gpu, const std::vector<float>& on_cpu, double limit, const std::string& what) {
    if (rehearsing()) return;
    double error = 0, size = 0;
    for (std::size_t i = 0; i < on_cpu.size(); ++i) {
        if (!std::isfinite(on_cpu[i])) failed(format("%s: the CPU's element %zu is not finite", what.c_str(), i));
        if (!std::isfinite(on_gpu[i])) wrong(format("%s: element %zu is not finite, or was never written", what.c_str(), i));
        error += std::pow(static_cast<double>(on_gpu[i]) - on_cpu[i], 2);
        size += std::pow(static_cast<double>(on_cpu[i]), 2);
    }
    expect(size > 0 && error <= limit * size,
           format("%s: the relative squared error against the CPU is %.2g; the limit is %.2g", what.c_str(), error / size, limit));
}

}  // namespace gfx
