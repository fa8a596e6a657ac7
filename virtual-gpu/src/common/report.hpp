// The virtual GPU's account of a run, for gfxcheck's journal. suite/harness/verdict.cpp says what each kind means.
#pragma once

#include <string>

namespace vgpu {

// On standard error.
void say(const std::string& text);
void report(const std::string& kind, const std::string& text);
// Whether this is the first time in a step that it is asked about this text.
bool is_first(const std::string& text);
// Only once in a step.
void report_once(const std::string& kind, const std::string& text);

}  // namespace vgpu
