// The names of loaded kernels. For any thread.
#pragma once

#include "common/cards.hpp"

namespace vgpu {

std::string kernel_name(const Card& card, u64 descriptor);
// Where its code object was loaded.
u64 code_base(const Card& card, u64 descriptor);
void forget_kernels_in(u64 buffer_handle);

// A kernel of the runtime itself.
inline bool is_chore(const std::string& name) { return starts_with(name, "__amd_roc"); }

}  // namespace vgpu
