// A launch, a copy, a fill or an access by the host, as far as later findings need it.
#pragma once

#include <atomic>

#include "check/findings.hpp"

namespace gfxemu {

class Code;
class Program;

struct Operation {
    u64 id = 0;  // the caller's
    std::string name;

    // Of a kernel. Findings show none of it for a chore.
    gfxemu_packet packet{};
    unsigned lanes = 0;
    u64 code_base = 0;
    std::weak_ptr<Code> code;  // while it lives, so does the program
    Program* program = nullptr;

    // From History.
    u64 serial = 0;
    u64 first_event = 0;

    // It has waited for the host or signalled to it, which may then order other operations unseen.
    std::atomic<bool> talks{false};

    Site site_of(const Spot& spot) const;
    Report report_of(const Finding& finding) const;
};

}  // namespace gfxemu
