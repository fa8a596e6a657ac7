#include "check/findings.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

namespace gfxemu {
namespace {

const char* name_of(Fault fault) {
    constexpr const char* names[] = {"missing-wait",        "lds-race",   "global-race", "undefined-value", "out-of-bounds",
                                     "illegal-instruction", "stale-cache"};
    return names[size_t(fault)];
}

// A finding has the fields of a side.
template <class Side>
void describe(Side& to, const Site& site) {
    to.kernel = site.kernel.c_str();
    to.instruction = site.instruction.c_str();
    to.code = site.side.code;
    to.address = site.side.address;
    std::copy_n(site.side.workgroup, 3, to.workgroup);
    to.wave = site.side.wave;
    std::copy_n(site.side.thread, 3, to.thread);
    to.has_thread = site.side.has_thread;
    to.writes = site.side.writes;
    to.operation = site.side.operation;
}

}  // namespace

void tell(const gfxemu_options& options, const Report& report) {
    gfxemu_finding told{};
    gfxemu_side other{};
    describe(told, report.site);
    if (report.other) describe(other, *report.other);
    told.kind = name_of(report.fault);
    told.detail = report.detail.c_str();
    told.other = report.other ? &other : nullptr;
    told.allocation = report.location.allocation;
    told.allocation_size = report.location.size;
    told.offset = report.location.offset;
    if (options.on_finding != nullptr) options.on_finding(options.user, &told);
}

void Findings::add(const Finding& finding) {
    for (Finding& known : findings_) {
        if (known.fault != finding.fault || known.at.address != finding.at.address) continue;
        if (finding.at.workgroup < known.at.workgroup) known = finding;
        return;
    }
    findings_.push_back(finding);
}

bool Findings::has(Fault fault, u64 address) const {
    return std::any_of(findings_.begin(), findings_.end(), [&](const Finding& f) { return f.fault == fault && f.at.address == address; });
}

std::vector<Finding> Findings::sorted(u64 last) const {
    std::vector<Finding> kept;
    std::copy_if(findings_.begin(), findings_.end(), std::back_inserter(kept), [&](const Finding& f) { return f.at.workgroup <= last; });
    const auto rank = [](const Finding& f) { return std::make_tuple(f.fault == Fault::IllegalInstruction, f.at.address, f.fault); };
    std::sort(kept.begin(), kept.end(), [&](const Finding& a, const Finding& b) { return rank(a) < rank(b); });
    return kept;
}

}  // namespace gfxemu
