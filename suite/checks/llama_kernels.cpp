// needs: llama-cpp
// ggml has a kernel for each type of weights and count of tokens, and for each shape of attention. Its own tests meet few of them.
#include "support/ggml.hpp"

using namespace gfx;

namespace {

// With one token, the two sides' roundings of the activations do not average out.
const double limit = 2e-3;

struct Backends {
    Backend gpu, cpu;

    void compare(const std::string& what, const MakeGraph& make) const { expect_agreement(gpu.get(), cpu.get(), make, limit, what); }

    void product(ggml_type type, int width, int rows, int tokens, bool with_bias = false, bool precise = false) const {
        compare(format("%dx%d by %d%s", rows, width, tokens, with_bias ? " with a bias" : ""), [&](ggml_context* context) {
            ggml_tensor* const result = ggml_mul_mat(context, matrix(context, width, rows, type), matrix(context, width, tokens));
            if (precise) ggml_mul_mat_set_prec(result, GGML_PREC_F32);
            return with_bias ? ggml_add(context, result, matrix(context, rows, 1)) : result;
        });
    }

    void experts(ggml_type type, int width, int rows, int tokens, bool gated = false) const {
        compare(format("%sexperts of %dx%d by %d", gated ? "gated " : "", rows, width, tokens), [&](ggml_context* context) {
            ggml_tensor* const input = ggml_new_tensor_3d(context, GGML_TYPE_F32, width, 1, tokens);
            ggml_tensor* const chosen = ggml_set_name(matrix(context, 2, tokens, GGML_TYPE_I32), "3");
            const auto product = [&] { return ggml_mul_mat_id(context, ggml_new_tensor_3d(context, type, width, rows, 3), input, chosen); };
            ggml_tensor* const up = product();
            return gated ? ggml_swiglu_split(context, product(), up) : up;
        });
    }

    void attend(const Attention& shape) const {
        compare(format("%d tokens, %d heads to a key%s", shape.tokens, shape.heads, shape.cap != 0 ? ", capped" : ""),
                [&](ggml_context* context) { return attention(context, shape); });
    }
};

void quantized_products(const Backends& backends, ggml_type type) {
    // Whole blocks of rows, because of the known issue ggml-row-overread.
    for (int tokens = 1; tokens <= 8; ++tokens) backends.product(type, 512, 72, tokens);
    for (const int width : {256, 8192})
        for (const bool with_bias : {false, true}) backends.product(type, width, 72, 1, with_bias);
    for (const int tokens : {15, 23, 31, 39, 47, 55, 63, 127})
        for (const int rows : {67, 128}) backends.product(type, 256, rows, tokens);
    for (const bool gated : {false, true}) backends.experts(type, 256, 40, 2, gated);
    for (const int rows : {40, 128}) backends.experts(type, 256, rows, 8);
}

void quantized_rows(const Backends& backends, ggml_type type) {
    backends.compare("rows", [&](ggml_context* context) {
        return ggml_get_rows(context, matrix(context, 256, 5, type), ggml_new_tensor_1d(context, GGML_TYPE_I32, 5));
    });
}

// The width decides the size of a block.
void float_products(const Backends& backends, ggml_type type) {
    for (int width = 64; width <= 512; width += 64) {
        for (const bool precise : {false, true}) {
            for (int tokens = 1; tokens <= 8; ++tokens) backends.product(type, width, 35, tokens, false, precise);
            backends.product(type, width, 35, 1, true, precise);
        }
        backends.experts(type, width, 40, 2);
    }
}

// A tile's columns are tokens times the heads that share a key.
void attention_tiles(const Backends& backends, int size, int value_size, std::initializer_list<int> all_heads) {
    for (const int heads : all_heads)
        for (int columns = 2; columns <= 64; columns *= 2)
            for (const float cap : {0.0F, 2.0F})
                if (columns >= heads && (cap == 0 || (value_size >= 128 && size == value_size)))
                    backends.attend(
                        {size, columns / heads - (columns / heads > 2 ? 1 : 0), heads, 256, 1, true, cap, GGML_TYPE_F16, value_size});
}

// Up to eight in a row become one kernel. Past 65,535 blocks of rows, another takes over.
void chains(const Backends& backends, ggml_type type, ggml_type other, decltype(&ggml_add) operation, int longest) {
    for (const int rows : {5, 65537})
        for (int length = 1; length <= longest; ++length)
            backends.compare(format("%d in a row, on %d rows", length, rows), [&](ggml_context* context) {
                ggml_tensor* result = matrix(context, 131, rows, type);
                for (int link = 0; link < length; ++link) result = operation(context, result, matrix(context, 131, 1, other));
                return ggml_cast(context, result, GGML_TYPE_F32);
            });
}

void elementwise_steps(const Backends& backends, ggml_type type, ggml_type other) {
    const std::string types = format("%s and %s", ggml_type_name(type), ggml_type_name(other));
    step("sums of " + types, [&] { chains(backends, type, other, ggml_add, 8); });
    step("scalings of " + types, [&] { chains(backends, type, other, ggml_mul, 8); });
    step("differences of " + types, [&] { chains(backends, type, other, ggml_sub, 1); });
}

// The choice of experts is one kernel, for each count of them. Of so few tokens none is likely to meet a tie.
void choice_of_experts(const Backends& backends, int experts, bool with_bias) {
    backends.compare(format("%d experts%s", experts, with_bias ? " with a bias" : ""), [&](ggml_context* context) {
        ggml_tensor* const logits = matrix(context, experts, 2);
        ggml_tensor* const shares = with_bias ? ggml_sigmoid(context, logits) : ggml_soft_max(context, logits);
        ggml_tensor* const scores = with_bias ? ggml_add(context, shares, ggml_new_tensor_1d(context, GGML_TYPE_F32, experts)) : shares;
        ggml_tensor* const chosen = ggml_argsort_top_k(context, scores, experts > 2 ? 2 : 1);
        return ggml_get_rows(context, ggml_reshape_3d(context, shares, 1, experts, 2), chosen);
    });
}

}  // namespace

GFX_CHECK("llama-kernels", "llama.cpp's GPU backend agrees with its CPU backend for every type of weights and shape of tile.",
          "upstream deadline=3600") {
    ggml_backend_load_all();
    const Backends backends{open_backend(format("ROCm%d", device().index)), open_backend("CPU")};
    for (int number = 0; number < GGML_TYPE_COUNT; ++number) {
        const auto type = static_cast<ggml_type>(number);
        // Two types are only for activations.
        if (!ggml_is_quantized(type) || type == GGML_TYPE_Q8_1 || type == GGML_TYPE_Q8_K) continue;
        step(format("products of %s", ggml_type_name(type)), [&] { quantized_products(backends, type); });
        step(format("rows of %s", ggml_type_name(type)), [&] { quantized_rows(backends, type); });
    }
    for (const ggml_type type : {GGML_TYPE_F32, GGML_TYPE_F16, GGML_TYPE_BF16}) {
        step(format("products of %s", ggml_type_name(type)), [&] { float_products(backends, type); });
        elementwise_steps(backends, type, type);
        if (type != GGML_TYPE_F32) elementwise_steps(backends, type, GGML_TYPE_F32);
    }
    step("choice of experts", [&] {
        for (const int experts : {1, 2, 4, 8, 16, 32, 64, 128, 256, 288, 512, 576})
            for (const bool with_bias : {false, true}) choice_of_experts(backends, experts, with_bias);
    });
    for (const int size : {40, 64, 72, 80, 96, 112, 128, 256})
        step(format("attention of %d", size), [&] { attention_tiles(backends, size, size, {1, 2, 4, 8}); });
    step("attention of 192", [&] { attention_tiles(backends, 192, 128, {8, 16}); });
    step("attention of 512", [&] { attention_tiles(backends, 512, 512, {2, 4, 8}); });
    step("attention of 576", [&] { attention_tiles(backends, 576, 512, {4, 16}); });
    for (const ggml_type cache : {GGML_TYPE_F16, GGML_TYPE_BF16, GGML_TYPE_Q4_0, GGML_TYPE_Q8_0})
        step(format("attention on a cache of %s", ggml_type_name(cache)), [&] {
            for (const int size : {64, 128, 256})
                for (const int tokens : {1, 2})
                    for (const float cap : {0.0F, size > 64 ? 2.0F : 0}) backends.attend({size, tokens, 1, 256, 1, true, cap, cache});
        });
}
