#include "run/device.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "check/tags.hpp"

namespace gfxemu {
namespace {

constexpr unsigned most_threads = 256;

// Where amd_queue_t has the apertures, in words.
constexpr size_t queue_shared_aperture = 16;
constexpr size_t queue_private_aperture = 17;

unsigned units_with_caches(const gfxemu_options& options, const Target& target) {
    constexpr unsigned usual_units = 36;
    constexpr unsigned most_units = 1024;
    if (target.generation != Generation::Gcn3) return 0;
    return options.compute_units != 0 ? std::min(options.compute_units, most_units) : usual_units;
}

}  // namespace

Device::Device(const gfxemu_options& chosen)
    : options(chosen),
      decoder{parse_target(chosen.target), chosen.unchecked == 0, nullptr, {}},
      memory(decoder.checked),
      caches(units_with_caches(chosen, decoder.target)),
      pool(std::min(chosen.threads != 0 ? chosen.threads : usable_cores(), most_threads)) {
    options.target = nullptr;
    decoder.disassembler = Disassembler::open(decoder.target);
    workgroups.resize(pool.threads());
    dispatch.queue[queue_shared_aperture] = GFXEMU_SHARED_APERTURE;
    dispatch.queue[queue_private_aperture] = GFXEMU_PRIVATE_APERTURE;
    dispatch.argument_tags.fill(tag::undefined);
    memory.add_read_only(&dispatch.packet, sizeof dispatch.packet, nullptr);
    memory.add_read_only(dispatch.queue.data(), sizeof dispatch.queue, nullptr);
    memory.add_read_only(dispatch.arguments.data(), dispatch.arguments.size(), dispatch.argument_tags.data());
}

void Device::set_arguments(const void* arguments, size_t size) {
    if (size > DispatchMemory::most_arguments) fail(GFXEMU_BAD_REQUEST, "%zu bytes of arguments are more than a launch can take", size);
    if (size != 0 && arguments == nullptr) fail(GFXEMU_BAD_REQUEST, "the arguments are null");
    std::fill_n(dispatch.arguments.begin(), dispatch.arguments_size, 0);
    std::fill_n(dispatch.argument_tags.begin(), dispatch.arguments_size, tag::undefined);
    std::copy_n(static_cast<const u8*>(arguments), size, dispatch.arguments.begin());
    std::fill_n(dispatch.argument_tags.begin(), size, 0);
    dispatch.arguments_size = size;
}

StampRange Device::reserve_stamps(u64 workgroup_count) {
    const u32 needed = u32(std::min<u64>(workgroup_count, StampRange::most_workgroups)) + 1;
    if (next_stamp + needed > StampRange::limit) {
        memory.clear_stamps();
        next_stamp = 1;
    }
    next_stamp += needed;
    return {next_stamp - needed};
}

Module::Module(Device& owner, std::string_view file)
    : device(owner), object(file, owner.decoder.target), wave32(object, owner.decoder, 32), wave64(object, owner.decoder, 64) {}

Kernel& Module::kernel(const std::string& name) {
    const auto known = kernels.find(name);
    if (known != kernels.end()) return known->second;
    return kernels.emplace(name, Kernel{*this, name, read_descriptor(object, name, device.decoder.target)}).first->second;
}

}  // namespace gfxemu
