#include "check/findings.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

namespace gfxemu {

const char* name_of(Fault fault) {
    constexpr const char* names[] = {"missing-wait",        "lds-race",   "global-race", "undefined-value", "out-of-bounds",
                                     "illegal-instruction", "stale-cache"};
    return names[size_t(fault)];
}

void tell(const gfxemu_options& options, const Finding& finding, const Site& site, const std::array<u32, 3>& workgroup) {
    gfxemu_finding told{};
    told.kind = name_of(finding.fault);
    told.kernel = site.kernel.c_str();
    told.address = site.address;
    told.instruction = site.instruction.c_str();
    told.detail = finding.detail.c_str();
    std::copy(workgroup.begin(), workgroup.end(), told.workgroup);
    told.wave = finding.wave;
    if (options.on_finding != nullptr) options.on_finding(options.user, &told);
}

void Findings::add(const Finding& finding) {
    for (Finding& known : findings_) {
        if (known.fault != finding.fault || known.address != finding.address) continue;
        if (finding.workgroup < known.workgroup) known = finding;
        return;
    }
    findings_.push_back(finding);
}

std::vector<Finding> Findings::sorted(u64 last) const {
    std::vector<Finding> kept;
    std::copy_if(findings_.begin(), findings_.end(), std::back_inserter(kept), [&](const Finding& f) { return f.workgroup <= last; });
    std::sort(kept.begin(), kept.end(),
              [](const Finding& a, const Finding& b) { return std::tie(a.address, a.fault) < std::tie(b.address, b.fault); });
    return kept;
}

}  // namespace gfxemu
