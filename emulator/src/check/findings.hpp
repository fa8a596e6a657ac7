// What a kernel did wrong.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/types.hpp"
#include "gfxemu.h"

namespace gfxemu {

struct Operation;

enum class Fault : u8 { MissingWait, LdsRace, GlobalRace, UndefinedValue, OutOfBounds, IllegalInstruction, StaleCache };

// One run of an instruction.
struct Spot {
    u64 address = 0;
    u64 workgroup = 0;
    unsigned wave = 0;
    std::optional<unsigned> lane{};
    bool writes = false;
    const Operation* operation = nullptr;  // null for the running one
};

// A spot in words, which outlast its launch and its code.
struct Site {
    std::string kernel;
    std::string instruction;
    gfxemu_side side{};  // but for its strings
};

struct Location {
    u64 allocation = 0;
    u64 size = 0;
    u64 offset = 0;
};

// A finding as the caller gets it.
struct Report {
    Fault fault;
    Site site;
    std::string detail;
    std::optional<Site> other{};
    Location location{};
};

struct Finding {
    Fault fault;
    Spot at;
    std::string detail;
    std::optional<Spot> other{};
    Location location{};
    std::shared_ptr<const Report> elsewhere{};  // if another kernel than the running one is to blame
    // Of a race between one workgroup's stores: they were atomic after all, if another workgroup polls this word.
    const u8* possible_flag = nullptr;
};

// Hands it to the callback.
void tell(const gfxemu_options& options, const Report& report);

// Keeps one finding for each fault and instruction: the first one of the lowest workgroup.
class Findings {
public:
    void add(const Finding& finding);
    bool has(Fault fault, u64 address) const;
    void clear() { findings_.clear(); }
    const std::vector<Finding>& all() const { return findings_; }
    // Those of the workgroups up to `last`, by address. What only some targets forbid comes last.
    std::vector<Finding> sorted(u64 last) const;

private:
    std::vector<Finding> findings_;
};

}  // namespace gfxemu
