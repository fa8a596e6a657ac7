// Finds the functions that this library hides by being preloaded.
#pragma once

#include <string>
#include <type_traits>

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
// The next function of that name, with this type. It is looked up once.
#define NEXT(Function, name)                                                                                \
    ([] {                                                                                                   \
        static auto* const next = reinterpret_cast<std::add_pointer_t<Function>>(vgpu::next_symbol(#name)); \
        return next;                                                                                        \
    }())
// The same, or null, for a function that older images lack.
#define OPTIONAL(Function, name)                                                                                \
    ([] {                                                                                                       \
        static auto* const next = reinterpret_cast<std::add_pointer_t<Function>>(vgpu::optional_symbol(#name)); \
        return next;                                                                                            \
    }())
// NOLINTEND(bugprone-macro-parentheses)

// In a wrapper: the function that it wraps.
#define REAL(name) NEXT(decltype(name), name)

namespace vgpu {

// Ends the process if there is none, as the dynamic loader would have.
void* next_symbol(const char* name);
void* optional_symbol(const char* name);
// The path of a loaded library that has this in its name, or nothing. A wheel has its libraries where the loader does not look.
std::string loaded_library(const char* part);
std::string file_of(const void* address);

}  // namespace vgpu
