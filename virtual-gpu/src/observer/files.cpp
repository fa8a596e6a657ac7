#include "observer/files.hpp"

#include <cerrno>

#include "common/process.hpp"
#include "common/report.hpp"

namespace vgpu {
namespace {

// Never destroyed, as files are opened from destructors too.
std::string& opened_code_file() {
    thread_local auto* const path = new std::string;
    return *path;
}

}  // namespace

void note_opened(const char* path, bool found) {
    const int reason = errno;
    const bool is_code = ends_with(path, ".co") || ends_with(path, ".hsaco");
    if (found && is_code) opened_code_file() = path;
    if (!found && reason == ENOENT && (is_code || ends_with(path, ".dat"))) report_once("missing", path);
    errno = reason;
}

std::string take_opened_code_file() { return std::exchange(opened_code_file(), ""); }

}  // namespace vgpu
