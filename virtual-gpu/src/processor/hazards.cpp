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
    const bool is_known = side.origin != nullptr && !side.origin->call.empty();
    const std::string what = !side.symbol.empty() ? demangled(side.symbol) : is_known ? side.origin->call : side.operation;
    return is_known ? what + " on " + side.origin->stream : what;
}

Finding finding_of(const gfxemu_finding& found) {
    Finding finding{found.kind, found.detail, side_of(found)};
    if (found.allocation != 0) finding.allocation = memory().asked_at(found.allocation);
    if (found.other == nullptr) return finding;
    finding.other = side_of(*found.other);
    if (finding.kind == "global-race" && found.operation != found.other->operation) {
        finding.kind = "stream-race";
        const auto verb = [](u32 writes) { return writes != 0 ? "writes" : "reads"; };
        finding.message =
            format("%s %s offset %lu of an allocation and %s %s it, with nothing to order the two", with_stream(finding.side).c_str(),
                   verb(found.writes), found.offset, with_stream(*finding.other).c_str(), verb(found.other->writes));
    }
    return finding;
}

}  // namespace vgpu
