#include "support/ggml.hpp"

#include <ggml-alloc.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "harness/data.hpp"
#include "support/likeness.hpp"

namespace gfx {
namespace {

// Quantizing a whole layer's weights would take longer than all else. So the rows repeat, at a distance that no tile has.
const std::int64_t most_distinct_rows = 521;
// The IQ types search a table for each block.
const std::int64_t most_searched_rows = 7;

void fill_tensor(ggml_tensor* tensor) {
    std::vector<char> bytes(ggml_nbytes(tensor));
    if (tensor->type == GGML_TYPE_I32) {
        const std::size_t limit = std::strtoul(ggml_get_name(tensor), nullptr, 10);
        for (std::size_t i = 0; i < bytes.size() / 4; ++i)
            encode(Type::I32, static_cast<double>(limit != 0 ? i % limit : i), &bytes[4 * i]);
    } else {
        const bool is_slow = ggml_type_name(tensor->type)[0] == 'i';
        const std::int64_t rows = std::min(ggml_nrows(tensor), is_slow ? most_searched_rows : most_distinct_rows);
        const Values drawn = random_values(Type::F32, rows * tensor->ne[0]);
        const std::vector<float> floats(drawn.begin(), drawn.end());
        const std::vector<float> importance(tensor->ne[0], 1);
        const std::size_t size = ggml_quantize_chunk(tensor->type, floats.data(), bytes.data(), 0, rows, tensor->ne[0],
                                                     ggml_quantize_requires_imatrix(tensor->type) ? importance.data() : nullptr);
        for (std::size_t at = size; at < bytes.size(); at += size) std::copy_n(bytes.data(), std::min(size, bytes.size() - at), &bytes[at]);
    }
    ggml_backend_tensor_set(tensor, bytes.data(), 0, bytes.size());
}

}  // namespace

Backend open_backend(const std::string& name) {
    Backend backend(ggml_backend_init_by_name(name.c_str(), nullptr), ggml_backend_free);
    if (!backend) failed("ggml has no device " + name + ": its backend is missing, or does not load");
    return backend;
}

Graph::Graph(ggml_backend_t backend, const MakeGraph& make)
    : backend_(backend),
      context_(ggml_init({64 * ggml_tensor_overhead() + ggml_graph_overhead(), nullptr, true}), ggml_free),
      result_(make(context_.get())),
      graph_(ggml_new_graph(context_.get())),
      memory_(nullptr, ggml_backend_buffer_free) {
    if (!ggml_backend_supports_op(backend, result_)) unsupported(format("%s does not offer it", ggml_backend_name(backend)));
    ggml_build_forward_expand(graph_, result_);
    memory_.reset(ggml_backend_alloc_ctx_tensors(context_.get(), backend));
    if (!memory_) out_of_memory("ggml could not allocate its tensors");
}

void Graph::fill(std::uint64_t seed) const {
    reseed(seed);
    for (ggml_tensor* tensor = ggml_get_first_tensor(context_.get()); tensor; tensor = ggml_get_next_tensor(context_.get(), tensor))
        if (tensor->op == GGML_OP_NONE && !rehearsing()) fill_tensor(tensor);
    const std::vector<float> unwritten(ggml_nelements(result_), NAN);
    ggml_backend_tensor_set(result_, unwritten.data(), 0, ggml_nbytes(result_));
}

void Graph::compute() const {
    if (ggml_backend_graph_compute(backend_, graph_) != GGML_STATUS_SUCCESS) failed("ggml_backend_graph_compute failed");
}

std::vector<float> Graph::result() const {
    std::vector<float> values(ggml_nelements(result_));
    ggml_backend_tensor_get(result_, values.data(), 0, ggml_nbytes(result_));
    return values;
}

void expect_agreement(ggml_backend_t backend, ggml_backend_t cpu, const MakeGraph& make, double limit, const std::string& what, int runs) {
    const Graph tried(backend, make), trusted(cpu, make);
    for (int run = 1; run <= runs; ++run) {
        const std::uint64_t seed = random_bits();
        const auto result_of = [&](const Graph& graph) {
            graph.fill(seed);
            graph.compute();
            return graph.result();
        };
        const std::vector<float> result = result_of(tried);
        if (!rehearsing()) expect_alike(result, result_of(trusted), limit, runs > 1 ? format("%s %d", what.c_str(), run) : what);
    }
}

ggml_tensor* matrix(ggml_context* context, int columns, int rows, ggml_type type) {
    return ggml_new_tensor_2d(context, type, columns, rows);
}

ggml_tensor* attention(ggml_context* context, const Attention& shape) {
    const auto cache = [&](int size) { return ggml_new_tensor_3d(context, shape.cache, size, shape.keys, shape.key_heads); };
    ggml_tensor* const queries = ggml_new_tensor_3d(context, GGML_TYPE_F32, shape.size, shape.tokens, shape.heads);
    ggml_tensor* const keys = cache(shape.size);
    ggml_tensor* const values = cache(shape.value_size != 0 ? shape.value_size : shape.size);
    ggml_tensor* const mask = shape.masked ? matrix(context, shape.keys, shape.tokens, GGML_TYPE_F16) : nullptr;
    // With a mild scale, every result would be near the mean of the values, whatever the scores.
    return ggml_flash_attn_ext(context, queries, keys, values, mask, 4 / std::sqrt(static_cast<float>(shape.size)), 0, shape.cap);
}

}  // namespace gfx
