#include "base/target.hpp"

#include <algorithm>
#include <iterator>

#include "base/error.hpp"

namespace gfxemu {

Target target_of(const gfxemu_options& options) {
    constexpr std::string_view names[] = {"gcn3", "vega", "cdna1", "cdna2", "cdna3", "cdna4", "rdna1", "rdna2", "rdna3", "rdna4"};
    static_assert(std::size(names) == size_t(Generation::Rdna4) + 1);
    const auto* found = std::find(std::begin(names), std::end(names), options.generation);
    if (found == std::end(names)) fail(GFXEMU_UNSUPPORTED, "the emulator does not know the instructions of %s", options.processor);
    Target target{options.processor, Generation(found - std::begin(names)), options.sram_ecc != 0};
    if (options.lds_bytes != 0) target.lds_bytes = options.lds_bytes;
    return target;
}

}  // namespace gfxemu
