#include "run/device.hpp"

#include <algorithm>

namespace gfxemu {
namespace {

constexpr unsigned most_threads = 256;

unsigned units_with_caches(const gfxemu_options& options, const Target& target) {
    constexpr unsigned usual_units = 36;
    constexpr unsigned most_units = 1024;
    if (target.generation != Generation::Gcn3) return 0;
    return options.compute_units != 0 ? std::min(options.compute_units, most_units) : usual_units;
}

}  // namespace

Device::Device(const gfxemu_options& chosen)
    : options(chosen),
      decoder{target_of(chosen), nullptr, {}},
      memory(checked()),
      caches(units_with_caches(chosen, decoder.target)),
      pool(std::min(chosen.threads != 0 ? chosen.threads : usable_cores(), most_threads)) {
    options.processor = options.generation = options.decoder = nullptr;
    decoder.disassembler = Disassembler::open(decoder.target, chosen.decoder);
    workgroups.resize(pool.threads());
}

}  // namespace gfxemu
