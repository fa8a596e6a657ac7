// What is wrong with a program, with all that leads to it. docs/emulate.md has the kinds.
#pragma once

#include <array>

#include "findings/libraries.hpp"
#include "findings/origin.hpp"

namespace vgpu {

constexpr const char* the_host = "the host";

using Index = std::array<u32, 3>;

// A kernel's instruction, a copy, a fill, or the host.
struct Side {
    std::shared_ptr<Origin> origin;
    std::string operation{};  // what it is, unless it is a kernel of the program
    std::string symbol{};
    std::shared_ptr<Library> library{};
    std::optional<u64> address{};  // in its code object
    std::string instruction{};
    std::optional<Index> block{};
    std::optional<u32> wave{};
    std::optional<Index> thread{};

    // Such as "kernel scale" or "a copy".
    std::string title() const { return symbol.empty() ? operation : "kernel " + symbol; }
};

enum class MemoryKind { Device, Pinned, Registered, Managed, Imported, Freed };

struct Allocation {
    u64 address = 0;
    u64 size = 0;
    MemoryKind kind = MemoryKind::Device;
    std::shared_ptr<Origin> origin;
    bool is_programs = false;  // It is the host's, and not the runtime's own.

    u64 end() const { return address + size; }
};

struct Finding {
    std::string kind;
    std::string message;
    Side side;
    std::optional<Side> other{};
    std::optional<Allocation> allocation{};
};

// Each is told once in a test.
void report_hazard(const Finding& finding);
void report_assertion(const Finding& finding);
// Every time, so that the program can answer each.
void report_refused(const Finding& finding);
// It counts only if the process ends before it reports "settled", or another of these.
void report_pending(const Finding& finding);
// It counts only if the deadline comes before the process reports "unstuck".
void report_stuck(const Finding& finding);

}  // namespace vgpu
