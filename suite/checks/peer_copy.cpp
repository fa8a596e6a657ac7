#include "harness/buffer.hpp"
#include "support/owned.hpp"

using namespace gfx;

namespace {

const char* const advice = "copies between these GPUs corrupt data; llama.cpp avoids them if built with GGML_CUDA_NO_PEER_COPY";

Buffer buffer_on(int gpu, std::size_t count) {
    const OnDevice current(gpu);
    return Buffer(Type::I32, count);
}

// Small copies go through a kernel and large ones through the DMA engines. Every other run is asynchronous.
void copy_and_compare(int from, int to, std::size_t count, int runs) {
    Buffer source = buffer_on(from, count), target = buffer_on(to, count);
    Owned<hipStream_t, hipError_t, hipStreamDestroy> stream;
    GFX_HIP(hipStreamCreate(&stream.raw));
    for (int run = 1; run <= runs; ++run) {
        Values pattern(count);
        for (double& value : pattern) value = static_cast<std::int32_t>(random_bits());
        source.write(pattern);
        target.poison();
        if (run % 2) GFX_HIP(hipMemcpyPeer(target.data(), to, source.data(), from, source.bytes()));
        else GFX_HIP(hipMemcpyPeerAsync(target.data(), to, source.data(), from, source.bytes(), stream));
        GFX_HIP(hipStreamSynchronize(stream));
        // Only a source that is right lays the blame on the copy.
        source.expect({pattern, {}}, "the source");
        target.expect({pattern, {}}, format("%s. %zu bytes in run %d of %d", advice, source.bytes(), run, runs));
    }
}

void copy_step(int from, int to, bool direct) {
    step(format("GPU %d to GPU %d%s", from, to, direct ? " with peer access" : ""), [&] {
        launches_nothing();
        const OnDevice current(from);
        if (direct) {
            int possible = 0;
            GFX_HIP(hipDeviceCanAccessPeer(&possible, from, to));
            if (!possible) unsupported("this host gives these GPUs no access to each other's memory");
            GFX_HIP(hipDeviceEnablePeerAccess(to, 0));
        }
        copy_and_compare(from, to, 257, repeats(100));
        copy_and_compare(from, to, 262147, repeats(2));
    });
}

}  // namespace

GFX_CHECK("peer-copy", "A pattern survives a copy from every GPU to every other, with and without peer access.", "multi-gpu deadline=300") {
    if (device_count() < 2) skipped("not tested: it needs two GPUs");
    for (bool direct : {false, true})
        for (int from = 0; from < device_count(); ++from)
            for (int to = 0; to < device_count(); ++to)
                if (from != to) copy_step(from, to, direct);
}
