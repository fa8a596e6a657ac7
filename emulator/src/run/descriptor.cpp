#include "run/descriptor.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace gfxemu {
namespace {

struct Stored {
    u32 lds_bytes;
    u32 scratch_bytes;
    u32 argument_bytes;
    u32 reserved0;
    u64 entry_offset;
    u32 reserved1[5];
    u32 resources3;
    u32 resources1;
    u32 resources2;
    u16 properties;
    u16 preload;
    u32 reserved2;
};
static_assert(sizeof(Stored) == 64);

// A kernel with preloaded arguments starts with code that loads them, for old firmware.
constexpr u64 preload_prologue = 256;

void count_registers(Descriptor& kernel, const Stored& stored, const Target& target) {
    const unsigned granule = target.unified_registers() || kernel.lanes == 32 ? 8 : 4;
    const unsigned total = (field(stored.resources1, 0, 6) + 1) * granule;
    kernel.vgprs = std::min(total, 256U);
    if (target.generation == Generation::Cdna1) kernel.accumulators = total;
    // One file holds both kinds. Some hand-written kernels have no accumulators, and use their place for more of the others.
    const unsigned first_accumulator = (field(stored.resources3, 0, 6) + 1) * 4;
    if (target.unified_registers()) kernel.accumulators = std::min(total - std::min(total, first_accumulator), 256U);
}

}  // namespace

Descriptor read_descriptor(const Allocation& code, u64 address, const std::string& name, const Target& target) {
    const auto damaged = [&](const char* what) { fail(GFXEMU_BAD_KERNEL, "the descriptor of %s is damaged: %s", name.c_str(), what); };
    if (!code.holds(address + sizeof(Stored) - 1)) damaged("it is too short");
    const u64 offset = address - code.address;
    const auto stored = read_as<Stored>(code.data + offset);

    Descriptor kernel;
    kernel.argument_bytes = stored.argument_bytes;
    kernel.lanes = target.rdna() && bit(stored.properties, 10) ? 32 : 64;
    count_registers(kernel, stored, target);

    const bool clamps_nan = target.generation >= Generation::Rdna4 || bit(stored.resources1, 21);
    kernel.mode = field(stored.resources1, 12, 8) | (u32(clamps_nan) << 8) | (field(stored.resources1, 23, 1) << 9);

    kernel.scratch_descriptor = bit(stored.properties, 0);
    kernel.dispatch_pointer = bit(stored.properties, 1);
    kernel.queue_pointer = bit(stored.properties, 2);
    kernel.argument_pointer = bit(stored.properties, 3);
    kernel.dispatch_id = bit(stored.properties, 4);
    kernel.flat_scratch = bit(stored.properties, 5);
    kernel.scratch_size = bit(stored.properties, 6);
    if (target.unified_registers()) {
        kernel.preloaded_words = field(stored.preload, 0, 7);
        kernel.preload_offset = field(stored.preload, 7, 9);
    }
    const bool finds_own_scratch = target.generation >= (target.rdna() ? Generation::Rdna3 : Generation::Cdna3);
    kernel.scratch_offset = bit(stored.resources2, 0) && !finds_own_scratch;
    kernel.user_sgprs = field(stored.resources2, 1, 5);
    for (unsigned axis = 0; axis < 3; ++axis) kernel.workgroup_id[axis] = bit(stored.resources2, 7 + axis);
    kernel.workgroup_info = bit(stored.resources2, 10);
    kernel.work_item_ids = std::min(field(stored.resources2, 11, 2), 2U) + 1;
    kernel.entry = offset + stored.entry_offset + (kernel.preloaded_words != 0 ? preload_prologue : 0);

    if (stored.entry_offset == 0 || kernel.entry >= code.size || kernel.entry % 4 != 0) damaged("it points to no code");
    if (kernel.preloaded_words > 32) damaged("it preloads more arguments than there are registers for");
    return kernel;
}

}  // namespace gfxemu
