// Watches which kernel files the libraries open. They load code from memory, and crash without a word when a part of their index is
// gone, so this is the only way to name the file at fault.
#pragma once

#include <string>

namespace vgpu {

// Keeps errno.
void note_opened(const char* path, bool found);
// The code file that this thread last opened, if it has not been asked for yet; else empty.
std::string take_opened_code_file();

}  // namespace vgpu
