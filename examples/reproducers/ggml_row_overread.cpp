// ggml 0.27: a product of quantized weights with a few tokens reads past the weights, if their rows do not fill its last block.
// It drops what it reads, so a card shows it only as a fault where its mapped memory ends. `gfxforge emulate` names it on every run.
//
//   hipcc ggml_row_overread.cpp -lggml -lggml-base && ./a.out
#include <ggml-backend.h>
#include <ggml.h>

#include <initializer_list>

int main() {
    ggml_backend_load_all();
    ggml_backend_t backend = ggml_backend_init_by_name("ROCm0", nullptr);
    if (backend == nullptr) return 2;
    ggml_context* context = ggml_init({1 << 20, nullptr, true});
    ggml_tensor* input = ggml_new_tensor_2d(context, GGML_TYPE_F32, 4096, 2);
    // In a buffer of their own, so that nothing follows them.
    ggml_context* apart = ggml_init({1 << 20, nullptr, true});
    ggml_tensor* result = ggml_mul_mat(context, ggml_new_tensor_2d(apart, GGML_TYPE_Q8_0, 4096, 3), input);
    for (ggml_context* each : {context, apart}) ggml_backend_buffer_clear(ggml_backend_alloc_ctx_tensors(each, backend), 0);
    ggml_cgraph* graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, result);
    return ggml_backend_graph_compute(backend, graph) == GGML_STATUS_SUCCESS ? 0 : 2;
}
