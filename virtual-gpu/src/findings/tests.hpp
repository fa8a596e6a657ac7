// Which of a project's tests is running.
#pragma once

#include <string>

namespace vgpu {

// GoogleTest's or pytest's, or nothing.
std::string running_test();
// This process or its ancestor, as suite/harness/ctest.cpp knows the children of ctest. Nothing if there is none.
std::string child_of_ctest();
std::string command_line();

}  // namespace vgpu
