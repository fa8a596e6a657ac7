#include "processor/hazards.hpp"

#include "driver/memory.hpp"
#include "processor/order.hpp"

namespace vgpu {
namespace {

// Of a gfxemu_finding or a gfxemu_side.
template <class Found>
Side side_of(const Found& found) {
    Side side{origin_of(found.operation)};
    if (found.instruction[0] == '\0') {
        side.operation = found.kernel;
        return side;
    }
    side.symbol = found.kernel;
    side.library = library_at(found.code);
    side.address = found.address;
    side.instruction = found.instruction;
    side.block = {found.workgroup[0], found.workgroup[1], found.workgroup[2]};
    side.wave = found.wave;
    if (found.has_thread != 0) side.thread = {found.thread[0], found.thread[1], found.thread[2]};
    return side;
}

}  // namespace

std::string with_stream(const Side& side) {
    if (side.origin == nullptr || side.origin->call.empty()) return side.title();
    return (side.symbol.empty() ? side.origin->call : side.title()) + " on " + side.origin->stream;
}

Finding finding_of(const gfxemu_finding& found) {
    Finding finding{found.kind, found.detail, side_of(found)};
    if (found.allocation != 0) finding.allocation = memory().asked_at(found.allocation);
    if (found.other == nullptr) return finding;
    finding.other = side_of(*found.other);
    if (finding.kind == "global-race" && found.operation != found.other->operation) {
        finding.kind = "stream-race";
        finding.message += "; nothing orders " + with_stream(finding.side) + " and " + with_stream(*finding.other);
    }
    return finding;
}

}  // namespace vgpu
