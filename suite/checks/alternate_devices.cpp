// needs: rocblas
// A library may keep what it learned of the first device for all. Each order therefore needs a process of its own.
#include <map>

#include "support/rocblas.hpp"

using namespace gfx;

namespace {

void alternate(bool reversed) {
    const int count = device_count();
    if (count < 2) skipped("not tested: it needs two GPUs");
    std::map<int, Rocblas> handles;
    for (Type type : {Type::F32, Type::F16}) {
        const Gemm problem = {{type, type, type}, "TN", 96, 80, 64};
        step(problem.label(), [&] {
            for (int turn = 0; turn < repeats(50) * count; ++turn) {
                const int index = reversed ? count - 1 - turn % count : turn % count;
                const OnDevice current(index);
                const Rocblas& rocblas = handles[index];
                const Buffer a(type, small_integers(type, problem.m * problem.k)), b(type, small_integers(type, problem.k * problem.n));
                Buffer c(type, problem.m * problem.n);
                rocblas.gemm(problem, a, b, c);
                c.expect(gemm_reference(problem, a.read(), b.read(), Values(c.count()), true),
                         format("C on GPU %d (%s) in turn %d", index, describe_device(index).processor.c_str(), turn + 1));
            }
        });
    }
}

}  // namespace

GFX_CHECK("alternate-devices", "GEMM is right when one process goes from GPU to GPU, even of different targets.", "multi-gpu any-target") {
    alternate(false);
}

GFX_CHECK("alternate-reversed", "The same holds when the last GPU is used first.", "multi-gpu any-target") { alternate(true); }
