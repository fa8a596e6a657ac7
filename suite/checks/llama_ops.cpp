// needs: llama-cpp
#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <ggml.h>

#include <memory>

#include "harness/data.hpp"
#include "support/likeness.hpp"

using namespace gfx;

namespace {

using Backend = std::unique_ptr<ggml_backend, decltype(&ggml_backend_free)>;
using MakeOperation = std::function<ggml_tensor*(ggml_context*)>;

// Both sides quantize a product's activations, each in its own way. Garbage gives an error near 1.
const double product_limit = 1e-3, elementwise_limit = 1e-6;

// One operation on one backend. No scheduler stands between, so nothing can fall back to the CPU.
class Graph {
public:
    Graph(ggml_backend_t backend, const MakeOperation& make)
        : backend_(backend), context_(ggml_init({16 * ggml_tensor_overhead() + ggml_graph_overhead(), nullptr, true}), ggml_free),
          result_(make(context_.get())), graph_(ggml_new_graph(context_.get())), memory_(nullptr, ggml_backend_buffer_free) {
        if (!ggml_backend_supports_op(backend, result_)) unsupported(format("%s does not offer it", ggml_backend_name(backend)));
        ggml_build_forward_expand(graph_, result_);
        memory_.reset(ggml_backend_alloc_ctx_tensors(context_.get(), backend));
        if (!memory_) out_of_memory("ggml could not allocate its tensors");
    }

    // The same seed gives the same inputs on every backend.
    std::vector<float> compute(std::uint64_t seed) const {
        reseed(seed);
        for (ggml_tensor* tensor = ggml_get_first_tensor(context_.get()); tensor; tensor = ggml_get_next_tensor(context_.get(), tensor))
            if (tensor->op == GGML_OP_NONE && !rehearsing()) fill(tensor);
        std::vector<float> values(ggml_nelements(result_), NAN);
        ggml_backend_tensor_set(result_, values.data(), 0, ggml_nbytes(result_));
        if (ggml_backend_graph_compute(backend_, graph_) != GGML_STATUS_SUCCESS) failed("ggml_backend_graph_compute failed");
        ggml_backend_tensor_get(result_, values.data(), 0, ggml_nbytes(result_));
        return values;
    }

private:
    static void fill(ggml_tensor* tensor) {
        const Values drawn = random_values(Type::F32, ggml_nelements(tensor));
        const std::vector<float> floats(drawn.begin(), drawn.end());
        std::vector<char> bytes(ggml_nbytes(tensor));
        if (tensor->type == GGML_TYPE_I32)
            for (std::size_t i = 0; i < floats.size(); ++i) encode(Type::I32, static_cast<double>(i), &bytes[4 * i]);
        else ggml_quantize_chunk(tensor->type, floats.data(), bytes.data(), 0, ggml_nrows(tensor), tensor->ne[0], nullptr);
        ggml_backend_tensor_set(tensor, bytes.data(), 0, bytes.size());
    }

    ggml_backend_t backend_;
    std::unique_ptr<ggml_context, decltype(&ggml_free)> context_;
    ggml_tensor* result_;
    ggml_cgraph* graph_;
    std::unique_ptr<ggml_backend_buffer, decltype(&ggml_backend_buffer_free)> memory_;
};

Backend open_backend(const std::string& name) {
    Backend backend(ggml_backend_init_by_name(name.c_str(), nullptr), ggml_backend_free);
    if (!backend) failed("ggml has no device " + name + ": its backend is missing, or does not load");
    return backend;
}

ggml_tensor* matrix(ggml_context* context, int columns, int rows, ggml_type type = GGML_TYPE_F32) {
    return ggml_new_tensor_2d(context, type, columns, rows);
}

}  // namespace

GFX_CHECK("llama-ops", "llama.cpp's GPU backend agrees with its CPU backend on a transformer's operations.", "quick") {
    ggml_backend_load_all();
    const Backend gpu = open_backend(format("ROCm%d", device().index)), cpu = open_backend("CPU");
    const auto compare = [&](const std::string& label, double limit, const MakeOperation& make) {
        step(label, [&] {
            const Graph on_gpu(gpu.get(), make), on_cpu(cpu.get(), make);
            for (int run = 1; run <= repeats(); ++run) {
                const std::uint64_t seed = random_bits();
                const std::vector<float> result = on_gpu.compute(seed);
                if (!rehearsing()) expect_alike(result, on_cpu.compute(seed), limit, format("run %d", run));
            }
        });
    };

    // One token takes the matrix-vector kernels, a few take the quantized tiles, and many take hipBLAS.
    for (ggml_type type : {GGML_TYPE_F32, GGML_TYPE_F16, GGML_TYPE_Q8_0, GGML_TYPE_Q4_0, GGML_TYPE_Q4_K, GGML_TYPE_Q6_K})
        for (int tokens : {1, 16, 130})
            compare(format("mul_mat %s by %d", ggml_type_name(type), tokens), product_limit, [&](ggml_context* context) {
                return ggml_mul_mat(context, matrix(context, 512, 64, type), matrix(context, 512, tokens));
            });
    // Code that assumes a wavefront size goes wrong here. Q4_0 and Q8_0 have blocks of 32; Q4_K and Q6_K above, of 256.
    for (ggml_type type : {GGML_TYPE_Q4_0, GGML_TYPE_Q8_0}) {
        compare(format("dequantize %s", ggml_type_name(type)), elementwise_limit, [&](ggml_context* context) {
            return ggml_get_rows(context, matrix(context, 512, 9, type), ggml_new_tensor_1d(context, GGML_TYPE_I32, 9));
        });
        compare(format("quantize %s and back", ggml_type_name(type)), product_limit, [&](ggml_context* context) {
            return ggml_cast(context, ggml_cast(context, matrix(context, 512, 9), type), GGML_TYPE_F32);
        });
    }
    compare("rms_norm", elementwise_limit, [](ggml_context* context) { return ggml_rms_norm(context, matrix(context, 576, 9), 1e-5f); });
    compare("soft_max", elementwise_limit, [](ggml_context* context) { return ggml_soft_max(context, matrix(context, 1025, 9)); });
    compare("silu", elementwise_limit, [](ggml_context* context) { return ggml_silu(context, matrix(context, 1536, 9)); });
    compare("rope", elementwise_limit, [](ggml_context* context) {
        return ggml_rope(context, ggml_new_tensor_3d(context, GGML_TYPE_F32, 64, 9, 17), ggml_new_tensor_1d(context, GGML_TYPE_I32, 17), 64, 0);
    });
    for (int tokens : {1, 32})
        compare(format("flash_attn by %d", tokens), product_limit, [&](ggml_context* context) {
            const auto cache = [&] { return ggml_new_tensor_3d(context, GGML_TYPE_F16, 64, 256, 4); };
            return ggml_flash_attn_ext(context, ggml_new_tensor_3d(context, GGML_TYPE_F32, 64, tokens, 4), cache(), cache(), nullptr, 0.125f, 0, 0);
        });
}
