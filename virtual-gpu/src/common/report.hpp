// The virtual GPU's account of a run, for gfxcheck's journal. suite/harness/verdict.cpp says what each kind means.
#pragma once

#include <string>

namespace vgpu {

void report(const std::string& kind, const std::string& text);
// Only once in a step.
void report_once(const std::string& kind, const std::string& text);

}  // namespace vgpu
