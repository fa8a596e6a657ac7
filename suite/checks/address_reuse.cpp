// needs: rocblas
// Stale caches have served a freed buffer's old contents to the kernel that read its successor.
#include <cmath>

#include "support/rocblas.hpp"

using namespace gfx;

GFX_CHECK("address-reuse", "Reductions are right in memory that was just freed and allocated again.", "") {
    const Rocblas rocblas;
    for (int n : {1000, 65537})
        step(format("sdot of %d", n), [&] {
            const void* previous = nullptr;
            int reused = 0;
            for (int run = 1; run <= repeats(200); ++run) {
                const Values x = small_integers(Type::F32, n, 8), y = small_integers(Type::F32, n, 8);
                const Buffer on_x(Type::F32, x), on_y(Type::F32, y);
                const bool again = on_x.data() == previous;
                reused += again;
                previous = on_x.data();
                float dot = NAN;
                GFX_ROCBLAS(rocblas_sdot(rocblas, n, on_x.as<float>(), 1, on_y.as<float>(), 1, &dot));
                double sum = 0;
                for (int i = 0; i < n; ++i) sum += x[i] * y[i];
                expect(dot == sum, format("run %d, at %s address: the product is %.9g; expected %.9g", run,
                                          again ? "the last run's" : "a new", dot, sum));
                // gfx803's stale lines come from buffer loads, which a product may have and sdot has not.
                Buffer product(Type::F32, 16 * 16);
                rocblas.gemm({{Type::F32, Type::F32, Type::F32}, "NN", 16, 16, 16}, on_x, on_y, product);
            }
            if (!reused && !rehearsing()) note(format("the runtime never gave out the same address twice running for %d floats", n));
        });
}
