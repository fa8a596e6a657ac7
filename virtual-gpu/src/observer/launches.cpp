// Says why HIP refused a launch, and finds arguments that do not fit their kernel, which HIP takes.
#include <algorithm>

#include "common/report.hpp"
#include "common/symbols.hpp"
#include "observer/calls.hpp"
#include "observer/modules.hpp"
#include "processor/engine.hpp"
#include "processor/limits.hpp"

namespace vgpu {
namespace {

struct Configuration {
    Shape grid;  // in blocks
    Shape block;
    u64 lds_bytes;
    bool has_arguments;
    Shape threads{};  // if the caller counted them
};

// What is wrong with a launch that the runtime has refused.
std::string objection(const Kernel& kernel, const Configuration& launch, int status) {
    const Shape& grid = launch.grid;
    const Shape& block = launch.block;
    const KernelFacts facts = kernel.facts().value_or(KernelFacts{});
    const auto by_lds = [](const Card& one, const Card& other) { return one.lds_bytes < other.lds_bytes; };
    const u32 most_lds = cards().empty() ? 0 : std::min_element(cards().begin(), cards().end(), by_lds)->lds_bytes;
    const std::string shape = grid.text() + " blocks of " + block.text();

    if (block.count() == 0 || grid.count() == 0) return "an empty grid, " + shape;
    if (block.count() > double(facts.most_threads))
        return "blocks of " + block.text() + format(" threads, over its limit of %lu", facts.most_threads);
    // A dispatch packet counts the threads of an axis in 32 bits.
    if (std::max({u64{grid.x} * block.x, u64{grid.y} * block.y, u64{grid.z} * block.z}) >> 32 != 0)
        return shape + ", which is 2^32 threads or more on one axis";
    if (facts.lds_bytes + launch.lds_bytes > most_lds) return too_much_lds(facts.lds_bytes + launch.lds_bytes, most_lds);
    if (is_too_tall(grid)) return too_tall(grid);
    if (!launch.has_arguments && facts.explicit_bytes != 0) return "no arguments";
    const Shape& threads = launch.threads;
    if (threads.x % block.x != 0 || threads.y % block.y != 0 || threads.z % block.z != 0)
        return threads.text() + " threads, which do not fill blocks of " + block.text();
    return shape + ", and refused with " + NEXT(const char*(int), hipGetErrorName)(status);
}

template <class Launch>
int launch_stub(const char* name, u64 stream, const void* stub, const Configuration& configuration, Launch launch) {
    const Call call(Purpose::Submit, name, stream);
    const std::optional<Kernel> kernel = kernel_of_stub(stub);
    const Loading loading(kernel ? kernel->source.get() : nullptr);
    const int status = launch();
    if (status == 0) return status;
    if (!kernel)
        report_refusal(status, file_of(stub) + " launched a kernel that it never registered");
    else if (!blame_bundle(*kernel, status))
        report_refusal(status, launched_with(kernel->name, objection(*kernel, configuration, status)), kernel->name);
    return status;
}

// A caller may give all arguments in one buffer: `extra` is then a list of keys and values.
void judge_packed_arguments(const Kernel& kernel, const u64* extra) {
    constexpr u64 buffer_key = 1;
    constexpr u64 size_key = 2;
    constexpr u64 padding = 8;
    if (extra == nullptr || extra[0] != buffer_key || extra[2] != size_key) return;
    const u64 given = at<u64>(extra[3]);
    const std::optional<KernelFacts> facts = kernel.facts();
    if (!facts || facts->explicit_bytes == 0) return;
    if (!facts->has_hidden_arguments) note_argument_bytes(kernel.name, u32(given));
    // Tensile packs them as its index says, so another size means that index and kernel disagree. Others pad at will.
    const u64 taken = facts->explicit_bytes;
    if (starts_with(kernel.name, "Cijk_") && (given + padding <= taken || given >= taken + padding))
        report_once("fault", launched_with(kernel.name, format("%lu bytes of arguments, and takes %lu", given, taken)));
}

template <class Launch>
int launch_function(const char* name, u64 stream, const void* function, const Configuration& configuration, const u64* extra,
                    Launch launch) {
    const Call call(Purpose::Submit, name, stream);
    const Kernel kernel = kernel_of_function(function);
    judge_packed_arguments(kernel, extra);
    const int status = launch();
    if (status != 0 && function == nullptr)
        report_refusal(status, "a null function was launched");
    else if (status != 0)
        report_refusal(status, launched_with(kernel.name, objection(kernel, configuration, status)), kernel.name);
    return status;
}

// The runtime shrinks a block that is larger than the whole.
Configuration counted_in_threads(const Shape& threads, const Shape& given, u64 lds_bytes, bool has_arguments) {
    const Shape block{std::min(threads.x, given.x), std::min(threads.y, given.y), std::min(threads.z, given.z)};
    const auto blocks = [](u32 count, u32 size) { return size != 0 ? (count - 1) / size + 1 : 0; };
    return {{blocks(threads.x, block.x), blocks(threads.y, block.y), blocks(threads.z, block.z)}, block, lds_bytes, has_arguments, threads};
}

}  // namespace

// Two of them take only 32 bits for the size of LDS, so no more is looked at.
#define LAUNCHES_STUB(name)                                                                                                  \
    EXPORT int name(const void* stub, Shape grid, Shape block, void** arguments, u64 lds, u64 stream, u64 a, u64 b, u64 c) { \
        return launch_stub(#name, stream, stub, {grid, block, u32(lds), arguments != nullptr},                               \
                           [&] { return REAL(name)(stub, grid, block, arguments, lds, stream, a, b, c); });                  \
    }
#define LAUNCHES_THREADS(name)                                                                                                          \
    EXPORT int name(const void* function, u32 x, u32 y, u32 z, u32 block_x, u32 block_y, u32 block_z, u64 lds, u64 stream,              \
                    void** arguments, const u64* extra, u64 a, u64 b, u64 c) {                                                          \
        const auto launch = [&] {                                                                                                       \
            return REAL(name)(function, x, y, z, block_x, block_y, block_z, lds, stream, arguments, extra, a, b, c);                    \
        };                                                                                                                              \
        const bool has_arguments = arguments != nullptr || extra != nullptr;                                                            \
        return launch_function(#name, stream, function, counted_in_threads({x, y, z}, {block_x, block_y, block_z}, lds, has_arguments), \
                               extra, launch);                                                                                          \
    }

LAUNCHES_STUB(hipLaunchKernel)
LAUNCHES_STUB(hipLaunchKernel_spt)
LAUNCHES_STUB(hipExtLaunchKernel)
LAUNCHES_STUB(hipLaunchCooperativeKernel)
LAUNCHES_STUB(hipLaunchCooperativeKernel_spt)
LAUNCHES_THREADS(hipExtModuleLaunchKernel)
LAUNCHES_THREADS(hipHccModuleLaunchKernel)
// Before ROCm 6 those two had C++ linkage.
// NOLINTBEGIN(bugprone-reserved-identifier): HIP exports these under their C++ names.
LAUNCHES_THREADS(_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j)
LAUNCHES_THREADS(_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_)
// NOLINTEND(bugprone-reserved-identifier)

EXPORT int hipModuleLaunchKernel(const void* function, u32 x, u32 y, u32 z, u32 block_x, u32 block_y, u32 block_z, u32 lds, u64 stream,
                                 void** arguments, const u64* extra) {
    return launch_function(
        "hipModuleLaunchKernel", stream, function, {{x, y, z}, {block_x, block_y, block_z}, lds, arguments != nullptr || extra != nullptr},
        extra, [&] { return REAL(hipModuleLaunchKernel)(function, x, y, z, block_x, block_y, block_z, lds, stream, arguments, extra); });
}

EXPORT int hipModuleLaunchCooperativeKernel(const void* function, u32 x, u32 y, u32 z, u32 block_x, u32 block_y, u32 block_z, u32 lds,
                                            u64 stream, void** arguments) {
    return launch_function(
        "hipModuleLaunchCooperativeKernel", stream, function, {{x, y, z}, {block_x, block_y, block_z}, lds, arguments != nullptr}, nullptr,
        [&] { return REAL(hipModuleLaunchCooperativeKernel)(function, x, y, z, block_x, block_y, block_z, lds, stream, arguments); });
}

}  // namespace vgpu
