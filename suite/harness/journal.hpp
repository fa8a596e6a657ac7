// The journal: entries of "process<TAB>kind<TAB>text" that a check and the virtual GPU send to the supervisor as things happen.
// Each is one datagram to a socket that has no file. So any user may write, and no crash or test can take back what was written.
#pragma once

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string>

namespace journal {

constexpr const char* variable = "GFXFORGE_JOURNAL";
// A socket takes little more by default.
constexpr std::size_t longest_entry = 200000;

inline sockaddr_un address_named(const char* name) {
    sockaddr_un address = {};
    address.sun_family = AF_UNIX;
    std::strncpy(address.sun_path + 1, name, sizeof address.sun_path - 2);
    return address;
}

// False if there is no journal to write to.
inline bool write(const char* kind, std::string text) {
    const char* name = std::getenv(variable);
    const int file = name != nullptr ? ::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0) : -1;
    if (file < 0) return false;
    std::replace(text.begin(), text.end(), '\n', ' ');
    const std::string entry = (std::to_string(::getpid()) + '\t' + kind + '\t' + text).substr(0, longest_entry);
    const sockaddr_un address = address_named(name);
    ssize_t written = -1;
    if (::connect(file, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
        do written = ::write(file, entry.data(), entry.size());
        while (written < 0 && errno == EINTR);
    }
    ::close(file);
    return written >= 0;
}

}  // namespace journal
