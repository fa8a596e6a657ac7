#include "harness/buffer.hpp"
#include "support/timing.hpp"

using namespace gfx;

namespace {

void copy_step(const char* label, Memory from, Memory to, hipMemcpyKind kind) {
    step(label, [&] {
        launches_nothing();
        const std::size_t period = 65537, periods = 512;
        const Values pattern = random_values(Type::F32, period);
        Buffer source(Type::F32, period * periods, from), copy(Type::F32, period * periods, to);
        source.tile(pattern);
        const double seconds = seconds_per_call([&] { GFX_HIP(hipMemcpy(copy.data(), source.data(), source.bytes(), kind)); });
        for (std::size_t part : {std::size_t(0), std::size_t(random_bits() % periods), periods - 1})
            copy.expect({pattern, {}}, "the copy", part * period);
        metric(label, 1e-9 * static_cast<double>(source.bytes()) / seconds, "GB/s");
    });
}

}  // namespace

GFX_CHECK("bandwidth", "GB/s of 128 MiB copies to, from and within the GPU.", "optional") {
    copy_step("host to device", Memory::Pinned, Memory::Device, hipMemcpyHostToDevice);
    copy_step("device to host", Memory::Device, Memory::Pinned, hipMemcpyDeviceToHost);
    copy_step("device to device", Memory::Device, Memory::Device, hipMemcpyDeviceToDevice);
}
