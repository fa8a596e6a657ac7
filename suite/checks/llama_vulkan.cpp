// needs: llama-cpp vulkan
#include <cstdlib>

#include "support/ggml.hpp"

using namespace gfx;

GFX_CHECK("llama-vulkan", "llama.cpp's Vulkan backend agrees with its CPU backend, on Mesa's CPU device. That says nothing about the card.",
          "optional all-devices deadline=600") {
    if (rehearsing()) skipped("it launches no kernel of ROCm's");
    // ggml passes over a CPU device unless it is given its number.
    setenv("VK_LOADER_DRIVERS_SELECT", "*lvp*", 1);
    setenv("GGML_VK_VISIBLE_DEVICES", "0", 1);
    // With that device's cooperative matrices, products leave some results unwritten.
    setenv("GGML_VK_DISABLE_COOPMAT", "1", 1);
    ggml_backend_load_all();
    // That skips the check in an image that does not promise the backend.
    if (!ggml_backend_dev_by_name("Vulkan0")) load_library("ggml-vulkan");
    const Backend vulkan = open_backend("Vulkan0"), cpu = open_backend("CPU");
    note("It ran on Mesa's CPU device, and is no evidence about the card.");
    const auto compare = [&](const std::string& name, const MakeGraph& make) {
        step(name, [&] {
            launches_nothing();
            expect_agreement(vulkan.get(), cpu.get(), make, 1e-3, name);
        });
    };
    for (const ggml_type type : {GGML_TYPE_F16, GGML_TYPE_Q4_K, GGML_TYPE_Q8_0})
        for (const int tokens : {1, 33})
            compare(format("%s by %d tokens", ggml_type_name(type), tokens), [&](ggml_context* context) {
                return ggml_mul_mat(context, matrix(context, 512, 67, type), matrix(context, 512, tokens));
            });
    compare("attention", [](ggml_context* context) { return attention(context, {64, 5, 4, 256, 2}); });
}
