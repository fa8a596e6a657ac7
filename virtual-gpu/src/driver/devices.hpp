// /dev/kfd and the render nodes. Each is an empty file among the card's, known by its inode, so that dup and close need no wrapper.
#pragma once

#include "common/cards.hpp"

namespace vgpu {

// Null unless the file is a render node.
const Card* card_of_file(int file);
// Returns 0 or an errno.
int serve_kfd(u32 request, void* pointer);

}  // namespace vgpu
