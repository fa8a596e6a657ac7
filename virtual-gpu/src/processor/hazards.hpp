// Adds to the emulator's findings what only the driver and the observer know.
#pragma once

#include <gfxemu.h>

#include "findings/finding.hpp"

namespace vgpu {

Finding finding_of(const gfxemu_finding& found);
// Such as "hipMemsetAsync on stream 1".
std::string with_stream(const Side& side);

}  // namespace vgpu
