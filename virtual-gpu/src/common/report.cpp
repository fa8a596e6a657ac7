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

void say(const std::string& text) { std::fprintf(stderr, "gfxforge virtual GPU: %s\n", text.c_str()); }

void report(const std::string& kind, const std::string& text) {
    if (!journal::write(kind.c_str(), text) && (kind == "fault" || kind == "lack")) say(text);
}

bool is_first(const std::string& text) {
    auto& reported = of_this_process<Reported>();
    const Lock lock(reported.mutex);
    return reported.texts.insert(text).second;
}

void report_once(const std::string& kind, const std::string& text) {
    if (is_first(kind + text)) report(kind, text);
}

// gfxcheck looks these up. While the first is there, no run can be `passed`.
EXPORT const char* gfxforge_virtual_gpu() { return setting("GFXFORGE_EMULATOR") == "1" ? "emulator" : "rehearsal"; }

EXPORT void gfxforge_virtual_gpu_new_step() {
    auto& reported = of_this_process<Reported>();
    const Lock lock(reported.mutex);
    reported.texts.clear();
}

}  // namespace vgpu
