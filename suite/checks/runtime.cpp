#include "harness/buffer.hpp"

using namespace gfx;

GFX_CHECK("runtime", "The HIP runtime finds the GPU, and memory survives a trip there, across and back.", "quick deadline=30") {
    step("copy 65537 floats", [] {
        launches_nothing();
        const Values data = random_values(Type::F32, 65537);
        const Buffer source(Type::F32, data), copy(Type::F32, data.size());
        GFX_HIP(hipMemcpy(copy.data(), source.data(), source.bytes(), hipMemcpyDeviceToDevice));
        copy.expect({data, {}}, "the copy");
    });
}
