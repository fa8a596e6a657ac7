// Watches which kernel files the libraries open. They load code from memory, and crash without a word
// when a part of their index is gone, so this is the only way to name the file at fault.
#include <dlfcn.h>

#include <cerrno>
#include <cstring>

#include "standin/internal.hpp"

namespace standin {
namespace {

thread_local char opened_code_file[4096];

bool ends_with(const char* path, const char* suffix) {
    return std::strlen(path) >= std::strlen(suffix) && std::strcmp(path + std::strlen(path) - std::strlen(suffix), suffix) == 0;
}

void* watched_open(const char* function, const char* path, const char* mode) {
    void* file = reinterpret_cast<void* (*)(const char*, const char*)>(dlsym(RTLD_NEXT, function))(path, mode);
    if (!path || mode[0] != 'r') return file;
    const int reason = errno;
    const bool code = ends_with(path, ".co") || ends_with(path, ".hsaco");
    if (file && code) std::strncpy(opened_code_file, path, sizeof opened_code_file - 1);
    if (!file && reason == ENOENT && (code || ends_with(path, ".dat"))) report_once("missing", path);
    errno = reason;
    return file;
}

}  // namespace

std::string take_opened_code_file() {
    const std::string path = opened_code_file;
    opened_code_file[0] = '\0';
    return path;
}

// std::ifstream opens files through these, too.
void* standin_fopen(const char* path, const char* mode) __asm__("fopen");
void* standin_fopen(const char* path, const char* mode) { return watched_open("fopen", path, mode); }
void* standin_fopen64(const char* path, const char* mode) __asm__("fopen64");
void* standin_fopen64(const char* path, const char* mode) { return watched_open("fopen64", path, mode); }

}  // namespace standin
