// needs: llama-cpp
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "harness/data.hpp"
#include "support/ggml.hpp"
#include "support/likeness.hpp"
#include "support/timing.hpp"

using namespace gfx;

namespace {

// src/gfxforge/binaries/patches/stock.py writes it.
const char* const stock_bytes = "/usr/share/gfxforge/mends/libggml-hip.so.stock";
const int layers = 32, head_size = 128;
// Both sides of the comparison quantize their activations, and ggml's attention sums in fp16.
const double limit = 1e-2;

struct Work {
    const char* name;
    int tokens, depth;
    // Q4_K_M has a few matrices of a finer type.
    ggml_type type, finer;
};

const Work all_work[] = {{"prompt", 512, 512, GGML_TYPE_Q4_K, GGML_TYPE_Q6_K},
                         {"deep prompt", 512, 8192, GGML_TYPE_Q4_K, GGML_TYPE_Q6_K},
                         {"token", 1, 512, GGML_TYPE_Q4_K, GGML_TYPE_Q6_K},
                         {"Q8_0 prompt", 512, 512, GGML_TYPE_Q8_0, GGML_TYPE_Q8_0},
                         {"Q8_0 token", 1, 512, GGML_TYPE_Q8_0, GGML_TYPE_Q8_0}};

struct Sizes {
    int most_tokens, heads, inner, outputs;
};

// A model of 8 billion weights. The emulator gets fewer of the same tiles, and only in a long run the same width.
Sizes sizes() {
    if (!emulating() && !rehearsing()) return {512, 32, 14336, 6144};
    return long_run() ? Sizes{512, 32, 4096, 1024} : Sizes{64, 4, 256, 128};
}

int tokens_of(const Work& work) { return std::min(work.tokens, sizes().most_tokens); }

// The attention and the products of one layer.
ggml_tensor* layer(ggml_context* context, const Work& work) {
    const int tokens = tokens_of(work), heads = sizes().heads, width = heads * head_size;
    const auto project = [&](ggml_tensor* input, int rows, ggml_type type) {
        return ggml_mul_mat(context, matrix(context, static_cast<int>(input->ne[0]), rows, type), input);
    };
    ggml_tensor* const attended = attention(context, {head_size, tokens, heads, work.depth, heads / 4});
    ggml_tensor* const state = project(ggml_reshape_2d(context, attended, width, tokens), width, work.type);
    ggml_tensor* const hidden = ggml_add(context, project(state, sizes().inner, work.type), project(state, sizes().inner, work.type));
    // The next layer's queries, keys and values come last. The scale keeps every sum within fp16.
    return project(project(ggml_scale(context, hidden, 1e-2f), width, work.finer), sizes().outputs, work.type);
}

// A copy of the backend as it was before gfxforge replaced its slow kernels. Null if none was replaced.
Backend stock_of(ggml_backend_t backend) {
    std::ifstream runs(stock_bytes, std::ios::binary);
    Dl_info library;
    ggml_backend_reg_t own = ggml_backend_dev_backend_reg(ggml_backend_get_device(backend));
    void* const inside = ggml_backend_reg_get_proc_address(own, "ggml_backend_get_features");
    if (!runs || dladdr(inside, &library) == 0) return {nullptr, ggml_backend_free};
    const std::string path = "/tmp/libggml-hip-stock.so";
    std::ofstream copy(path, std::ios::binary);
    copy << std::ifstream(library.dli_fname, std::ios::binary).rdbuf();
    for (std::uint64_t place[2]; runs.read(reinterpret_cast<char*>(place), sizeof place);) {
        std::string bytes(place[1], '\0');
        runs.read(&bytes[0], static_cast<std::streamsize>(bytes.size()));
        copy.seekp(static_cast<std::streamoff>(place[0])) << bytes;
    }
    copy.close();
    ggml_backend_reg_t stock = copy ? ggml_backend_load(path.c_str()) : nullptr;
    unlink(path.c_str());
    if (!stock) skipped("the stock backend cannot be copied to /tmp and loaded");
    return {ggml_backend_dev_init(ggml_backend_reg_dev_get(stock, device().index), nullptr), ggml_backend_free};
}

// The same card through Vulkan. Null if the image has no such backend, or Mesa does not drive the card.
Backend vulkan_of(ggml_backend_t backend) {
    const auto address_of = [](ggml_backend_dev_t device) {
        ggml_backend_dev_props properties{};
        ggml_backend_dev_get_props(device, &properties);
        return std::string(properties.device_id ? properties.device_id : "");
    };
    const std::string address = address_of(ggml_backend_get_device(backend));
    ggml_backend_reg_t vulkan = ggml_backend_reg_by_name("Vulkan");
    for (std::size_t i = 0; vulkan && i < ggml_backend_reg_dev_count(vulkan); ++i)
        if (address_of(ggml_backend_reg_dev_get(vulkan, i)) == address)
            return {ggml_backend_dev_init(ggml_backend_reg_dev_get(vulkan, i), nullptr), ggml_backend_free};
    if (vulkan && !emulating() && !rehearsing()) note("Vulkan does not offer this card, so it was not timed.");
    return {nullptr, ggml_backend_free};
}

}  // namespace

// The speed of a wrong kernel is of no use, so the timed result is judged.
GFX_CHECK("llama-speed", "Tokens a second, from one layer of an 8B model, with gfxforge's kernels, with ggml's own, and through Vulkan.",
          "optional deadline=600") {
    ggml_backend_load_all();
    const Backend gpu = open_backend(format("ROCm%d", device().index)), cpu = open_backend("CPU"), stock = stock_of(gpu.get());
    const Backend vulkan = vulkan_of(gpu.get());
    for (const Work& work : all_work)
        step(work.name, [&] {
            const MakeGraph make = [&](ggml_context* context) { return layer(context, work); };
            const std::uint64_t seed = random_bits();
            const Graph on_cpu(cpu.get(), make);
            on_cpu.fill(seed);
            if (!rehearsing()) on_cpu.compute();
            for (ggml_backend_t backend : {gpu.get(), stock.get(), vulkan.get()}) {
                if (!backend) continue;
                const std::string name = format("%s%s", work.name,
                                                backend == stock.get()    ? ", stock"
                                                : backend == vulkan.get() ? ", Vulkan"
                                                                          : "");
                const Graph graph(backend, make);
                graph.fill(seed);
                const double seconds = seconds_per_call([&] { graph.compute(); });
                // The stock kernels are no part of the image.
                if (backend != stock.get()) expect_alike(graph.result(), on_cpu.result(), limit, name);
                metric(name, tokens_of(work) / (layers * seconds), "tokens/s");
            }
        });
}
