// Graphs of ggml's operations on one backend. No scheduler stands between, so nothing can fall back to the CPU.
#pragma once

#include <ggml-backend.h>
#include <ggml.h>

#include <memory>

#include "harness/check.hpp"

namespace gfx {

using Backend = std::unique_ptr<ggml_backend, decltype(&ggml_backend_free)>;
// Gives the graph's last tensor.
using MakeGraph = std::function<ggml_tensor*(ggml_context*)>;

Backend open_backend(const std::string& name);

class Graph {
public:
    Graph(ggml_backend_t backend, const MakeGraph& make);

    // The same seed gives the same inputs on every backend. Integers count up, to the number that their tensor's name gives, if any.
    void fill(std::uint64_t seed) const;
    void compute() const;
    std::vector<float> result() const;

private:
    ggml_backend_t backend_;
    std::unique_ptr<ggml_context, decltype(&ggml_free)> context_;
    ggml_tensor* result_;
    ggml_cgraph* graph_;
    std::unique_ptr<ggml_backend_buffer, decltype(&ggml_backend_buffer_free)> memory_;
};

// Wrong unless the relative squared error against the CPU's backend is within the limit, on fresh data in each run.
void expect_agreement(ggml_backend_t backend, ggml_backend_t cpu, const MakeGraph& make, double limit, const std::string& what,
                      int runs = 1);

ggml_tensor* matrix(ggml_context* context, int columns, int rows, ggml_type type = GGML_TYPE_F32);

struct Attention {
    int size;  // of a head
    int tokens;
    int heads;
    int keys;
    int key_heads;
    bool masked = true;
    float cap = 0;
    ggml_type cache = GGML_TYPE_F16;
    int value_size = 0;  // if it is not that of the keys
};

ggml_tensor* attention(ggml_context* context, const Attention& shape);

}  // namespace gfx
