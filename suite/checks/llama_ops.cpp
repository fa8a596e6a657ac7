// needs: llama-cpp
#include "support/ggml.hpp"

using namespace gfx;

namespace {

// Both sides quantize a product's activations, each in its own way. Garbage gives an error near 1.
const double product_limit = 1e-3, elementwise_limit = 1e-6;

}  // namespace

GFX_CHECK("llama-ops", "llama.cpp's GPU backend agrees with its CPU backend on a transformer's operations.", "quick") {
    ggml_backend_load_all();
    const Backend gpu = open_backend(format("ROCm%d", device().index)), cpu = open_backend("CPU");
    const auto compare = [&](const std::string& label, double limit, const MakeGraph& make) {
        step(label, [&] { expect_agreement(gpu.get(), cpu.get(), make, limit, "run", repeats()); });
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
        compare(format("flash_attn by %d", tokens), product_limit,
                [&](ggml_context* context) { return attention(context, {64, tokens, 4, 256, 4, false}); });

    // A prompt's widest tiles, with ragged edges. On gfx803 these are gfxforge's own kernels.
    for (ggml_type type : {GGML_TYPE_Q4_K, GGML_TYPE_Q5_K}) {
        compare(format("mul_mat %s of 256 rows by 40", ggml_type_name(type)), product_limit,
                [&](ggml_context* context) { return ggml_mul_mat(context, matrix(context, 512, 256, type), matrix(context, 512, 40)); });
        compare(format("mul_mat_id %s by 61", ggml_type_name(type)), product_limit, [&](ggml_context* context) {
            ggml_tensor* const experts = ggml_new_tensor_3d(context, type, 256, 128, 3);
            ggml_tensor* const input = ggml_new_tensor_3d(context, GGML_TYPE_F32, 256, 1, 61);
            return ggml_mul_mat_id(context, experts, input, ggml_set_name(matrix(context, 2, 61, GGML_TYPE_I32), "3"));
        });
    }
    for (const Attention& shape : {Attention{128, 19, 4, 256, 1}, Attention{64, 35, 3, 173, 1}, Attention{128, 17, 2, 256, 1, true, 2}})
        compare(format("flash_attn of %d heads of %d by %d", shape.heads, shape.size, shape.tokens), product_limit,
                [&](ggml_context* context) { return attention(context, shape); });
}
