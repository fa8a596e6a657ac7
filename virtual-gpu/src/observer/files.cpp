#include "observer/files.hpp"

#include <cerrno>
#include <cstdio>

#include "common/process.hpp"
#include "common/report.hpp"

namespace vgpu {
namespace {

thread_local char opened_code_file[4096];

}  // namespace

void note_opened(const char* path, bool found) {
    const int reason = errno;
    const bool is_code = ends_with(path, ".co") || ends_with(path, ".hsaco");
    if (found && is_code) std::snprintf(opened_code_file, sizeof opened_code_file, "%s", path);
    if (!found && reason == ENOENT && (is_code || ends_with(path, ".dat"))) report_once("missing", path);
    errno = reason;
}

std::string take_opened_code_file() {
    std::string path = opened_code_file;
    opened_code_file[0] = '\0';
    return path;
}

}  // namespace vgpu
