#include "support/project.hpp"

using namespace gfx;

namespace {

// The examples are in the checkout, not in the package. AITemplate's Dockerfiles put that at /AITemplate.
std::string find_example(const std::string& package) {
    const char* const example = "/examples/03_bert/benchmark_ait.py";
    for (const std::string& checkout : {environment("AITEMPLATE_HOME", package + "/../.."), std::string("/AITemplate"), std::string("/*/AITemplate")})
        for (const std::string& path : paths_matching(checkout + example)) return path;
    skipped(format("the image has AITemplate, but not its %s; set AITEMPLATE_HOME to the checkout", example + 1));
}

void run_example(const std::string& example, int batch, int length, bool encoders_only) {
    step(format("batch %d, sequence %d, %s", batch, length, encoders_only ? "encoders only" : "with embeddings"), [&] {
        const Program bert = run_program({"env", "HF_HUB_OFFLINE=1", format("HIP_VISIBLE_DEVICES=%d", device().index), "python3", example, "--batch-size",
                                          std::to_string(batch), "--seq-length", std::to_string(length), "--encoders-only", encoders_only ? "true" : "false"});
        if (bert.exit_code == 0) return expect(holds(bert.output, "latency:"), "the example ended without a result: " + line_with(bert.output, "latency:"));
        for (const char* sign : {"Device-side assertion", "HSA_STATUS_ERROR_EXCEPTION"})
            if (holds(bert.output, sign)) device_assertion(line_with(bert.output, sign));
        for (const char* sign : {"out of memory", "hipErrorOutOfMemory"})
            if (holds(bert.output, sign)) out_of_memory(line_with(bert.output, sign));
        for (const char* sign : {"does not support this", "Unsupported GPU Arch", "Unsupported platform"})
            if (holds(bert.output, sign)) unsupported(line_with(bert.output, sign));
        for (const char* sign : {"couldn't connect to", "cannot find the requested files"})
            if (holds(bert.output, sign)) skipped("checks have no network, and the image's Hugging Face cache lacks the example's BERT");
        failed(format("the example ended with status %d: %s", bert.exit_code, line_with(bert.output, "Error: ").c_str()));
    });
}

}  // namespace

GFX_CHECK("aitemplate-bert", "The image's own AITemplate compiles and runs its BERT example at batch 32, sequence 512.", "optional all-devices deadline=3600") {
    const std::string package = python_package("aitemplate");
    if (package.empty()) skipped("the image has no AITemplate");
    if (rehearsing()) skipped("AITemplate chooses its kernels by timing them, which needs a GPU");
    const std::string example = find_example(package);
    note("AITemplate's example compares no numbers: this shows only that it runs to its end.");
    run_example(example, 32, 512, false);
    if (!long_run()) return;
    run_example(example, 32, 512, true);
    run_example(example, 64, 384, true);
}
