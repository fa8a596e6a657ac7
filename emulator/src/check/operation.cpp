#include "check/operation.hpp"

#include <algorithm>

#include "decode/program.hpp"

namespace gfxemu {

Site Operation::site_of(const Spot& spot) const {
    if (spot.operation != nullptr && spot.operation != this) return spot.operation->site_of(spot);
    Site site{name, ""};
    gfxemu_side& side = site.side;
    side.writes = u32(spot.writes);
    side.operation = id;
    if (program == nullptr) return site;

    if (!code.expired()) site.instruction = program->text_at(spot.address);
    side.code = code_base;
    side.address = spot.address;
    side.wave = spot.wave;
    side.has_thread = u32(spot.lane.has_value());
    u64 workgroup = spot.workgroup;
    u32 item = spot.lane ? spot.wave * lanes + *spot.lane : 0;
    for (unsigned axis = 0; axis < 3; ++axis) {
        const u32 count = (packet.grid[axis] - 1) / packet.block[axis] + 1;
        side.workgroup[axis] = u32(workgroup % count);
        workgroup /= count;
        const u32 extent = std::min<u32>(packet.block[axis], packet.grid[axis] - side.workgroup[axis] * packet.block[axis]);
        side.thread[axis] = item % extent;
        item /= extent;
    }
    return site;
}

Report Operation::report_of(const Finding& finding) const {
    if (finding.elsewhere != nullptr) return *finding.elsewhere;
    Report report{finding.fault, site_of(finding.at), finding.detail, {}, finding.location};
    if (finding.other) report.other = site_of(*finding.other);
    return report;
}

}  // namespace gfxemu
