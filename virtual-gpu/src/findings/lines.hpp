// Source lines and readable names, from the LLVM in the image's own comgr.
#pragma once

#include <optional>

#include "common/elf.hpp"

namespace vgpu {

struct Line {
    std::string function;
    std::string file;
    u64 number = 0;
    u64 column = 0;

    std::string text() const { return format("%s:%lu", file.c_str(), number); }
    // In the headers of HIP or of the system, or in what the compiler adds around a launch.
    bool is_borrowed() const;
};

// The debug information of one ELF file, for the host or for a GPU. One thread at a time.
class Lines {
public:
    // Keeps a copy of a file that has any.
    explicit Lines(const Bytes& file);

    // The line, and then those at which its function was inlined. Empty if it is not known.
    std::vector<Line> at(u64 address);

private:
    std::vector<u8> file_;
    u64 symbolizer_ = 0;
};

std::string demangled(const std::string& symbol);

// Return addresses on the host, the innermost first.
using Trace = std::vector<u64>;

Trace trace_here();
// The first line of it that the program's authors wrote.
std::optional<Line> own_line_of(const Trace& trace);

}  // namespace vgpu
