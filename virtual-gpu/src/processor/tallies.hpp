// Counts each kernel's launches and what they cost, where the supervisor finds them even after a crash. For one thread at a time.
#pragma once

#include <gfxemu.h>

#include <string>

#include "common/process.hpp"
#include "harness/activity.hpp"

namespace vgpu {

// `code` is where the kernel's code object was loaded.
activity::Tally& count_launch(const std::string& kernel, u64 code, const gfxemu_packet& packet, unsigned lanes);
void count_cost(activity::Tally& tally, const gfxemu_outcome& outcome);

}  // namespace vgpu
