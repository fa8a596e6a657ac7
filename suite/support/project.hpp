// Finds and runs other projects' software in the image. Such checks need none of its headers.
#pragma once

#include <dlfcn.h>

#include "harness/check.hpp"

namespace gfx {

std::string environment(const char* variable, const std::string& otherwise = "");
std::vector<std::string> paths_matching(const std::string& pattern);
bool holds(const std::string& text, const char* part);
// The first line of the text that holds `part`; without one, its last line.
std::string line_with(const std::string& text, const char* part);

// libSTEM.so of any version, with every symbol bound. Null if there is none; one that does not load ends the step.
void* open_library(const std::string& stem);

template <typename Function>
Function* function_in(void* library, const char* symbol) {
    void* const found = dlsym(library, symbol);
    if (!found) failed(format("the library lacks %s", symbol));
    return reinterpret_cast<Function*>(found);
}

struct Program {
    int exit_code;       // as a shell gives it: 127 if there is no such program, 128 and up for a signal
    std::string output;  // both streams
};

// Runs a program to its end, in a fresh directory, and passes its output on.
Program run_program(const std::vector<std::string>& command);
// The directory of a Python package, found without importing it. Empty if there is none.
std::string python_package(const std::string& name);

}  // namespace gfx
