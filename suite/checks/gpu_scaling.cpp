// needs: rocblas
#include <memory>

#include "support/rocblas.hpp"

using namespace gfx;

namespace {

const int rows = 96, columns = 64, depth_per_gpu = 48;

// One GPU's slice of a layer that is split along its inputs, as under tensor parallelism.
struct Shard {
    explicit Shard(int depth)
        : gemm{{Type::F16, Type::F16, Type::F16}, "NT", rows, columns, depth}, a(Type::F16, rows * depth), b(Type::F16, columns * depth) {}

    const Rocblas rocblas;
    const Gemm gemm;
    Buffer a, b, product{Type::F16, rows * columns};
};

void split_product(int gpus, int depth) {
    std::vector<std::unique_ptr<Shard>> shards;
    const auto start = [&](int gpu) { return depth * gpu / gpus; };
    for (int gpu = 0; gpu < gpus; ++gpu) {
        const OnDevice current(gpu);
        shards.emplace_back(new Shard(start(gpu + 1) - start(gpu)));
    }
    const OnDevice first(0);
    Buffer received(Type::F16, rows * columns);
    const Gemm whole = {shards[0]->gemm.types, "NT", rows, columns, depth};

    const int runs = repeats(100);
    for (int run = 1; run <= runs; ++run) {
        const Values a = small_integers(Type::F16, rows * depth, 1), b = small_integers(Type::F16, columns * depth, 1);
        std::vector<Expected> partial(gpus);
        on_threads(gpus, [&](int gpu) {
            GFX_HIP(hipSetDevice(gpu));
            Shard& shard = *shards[gpu];
            const Values own_a(a.begin() + rows * start(gpu), a.begin() + rows * start(gpu + 1));
            const Values own_b(b.begin() + columns * start(gpu), b.begin() + columns * start(gpu + 1));
            shard.a.write(own_a);
            shard.b.write(own_b);
            shard.product.poison();
            shard.rocblas.gemm(shard.gemm, shard.a, shard.b, shard.product);
            partial[gpu] = gemm_reference(shard.gemm, own_a, own_b, Values(rows * columns), true);
            shard.product.expect(partial[gpu], format("the share of GPU %d in run %d of %d", gpu, run, runs));
        });
        for (int gpu = 1; gpu < gpus; ++gpu) {
            received.poison();
            GFX_HIP(hipMemcpyPeer(received.data(), 0, shards[gpu]->product.data(), gpu, received.bytes()));
            received.expect(partial[gpu], format("the share of GPU %d was right there, but not after its copy to GPU 0 in run %d of %d", gpu, run, runs));
            const std::uint16_t one = 0x3c00;
            GFX_ROCBLAS(rocblas_haxpy(shards[0]->rocblas, rows * columns, reinterpret_cast<const rocblas_half*>(&one), received.as<rocblas_half>(), 1,
                                      shards[0]->product.as<rocblas_half>(), 1));
            synchronize();
        }
        shards[0]->product.expect(gemm_reference(whole, a, b, Values(rows * columns), true), format("the sum in run %d of %d", run, runs));
    }
}

}  // namespace

GFX_CHECK("gpu-scaling", "One matrix product, split over 1, 2, 4 ... all GPUs at once, always gives the same answer.", "multi-gpu deadline=300") {
    const int all = device_count();
    if (all < 2) skipped("not tested: it needs two GPUs");
    for (int wanted = 1; wanted < 2 * all; wanted *= 2) {
        const int gpus = std::min(wanted, all);
        step(format("%d GPU%s", gpus, gpus == 1 ? "" : "s"), [&] { split_product(gpus, depth_per_gpu * all); });
    }
}
