// The journal: lines of "process<TAB>kind<TAB>text" that a check and the virtual GPU append as things happen, and that
// the supervisor reads afterwards. Each is one write, so what came before a crash or a hang is never lost.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

namespace journal {

constexpr const char* variable = "GFXFORGE_JOURNAL";

// False if there is no journal to write to.
inline bool write(const char* kind, std::string text) {
    const char* path = std::getenv(variable);
    const int file = path ? ::open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file < 0) return false;
    for (char& character : text)
        if (character == '\n') character = ' ';
    const std::string line = std::to_string(::getpid()) + '\t' + kind + '\t' + text + '\n';
    const bool written = ::write(file, line.data(), line.size()) == static_cast<ssize_t>(line.size());
    ::close(file);
    return written;
}

}  // namespace journal
