#include "common/report.hpp"

#include <cstdio>
#include <set>

#include "common/process.hpp"
#include "harness/journal.hpp"

namespace vgpu {
namespace {

struct Reported {
    std::mutex mutex;
    std::set<std::string> texts;
};

}  // namespace

void report(const std::string& kind, const std::string& text) {
    const bool grave = kind == "fault" || kind == "refusal" || kind == "lack" || kind == "assertion";
    const bool unheard = !journal::write(kind.c_str(), text) && grave;
    // A step's detail has only its first hazard.
    if (unheard || kind == "hazard") std::fprintf(stderr, "gfxforge virtual GPU: %s\n", text.c_str());
}

void report_once(const std::string& kind, const std::string& text) {
    auto& reported = of_this_process<Reported>();
    Lock lock(reported.mutex);
    if (!reported.texts.insert(kind + text).second) return;
    lock.unlock();
    report(kind, text);
}

// gfxcheck looks these up. While the first is there, no run can be `passed`.
EXPORT const char* gfxforge_virtual_gpu() { return setting("GFXFORGE_EMULATOR") == "1" ? "emulator" : "rehearsal"; }

EXPORT void gfxforge_virtual_gpu_new_step() {
    auto& reported = of_this_process<Reported>();
    const Lock lock(reported.mutex);
    reported.texts.clear();
}

}  // namespace vgpu
