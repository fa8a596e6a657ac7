// What a kernel did wrong.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/types.hpp"
#include "gfxemu.h"

namespace gfxemu {

enum class Fault : u8 { MissingWait, LdsRace, GlobalRace, UndefinedValue, OutOfBounds, IllegalInstruction, StaleCache };

const char* name_of(Fault fault);

// An instruction of a kernel.
struct Site {
    std::string kernel;
    u64 address = 0;
    std::string instruction;
};

struct Finding {
    Fault fault;
    u64 address;
    u64 workgroup;
    unsigned wave;
    std::string detail;
    std::optional<Site> elsewhere{};  // if another kernel than the running one is to blame
};

// Hands it to the callback.
void tell(const gfxemu_options& options, const Finding& finding, const Site& site, const std::array<u32, 3>& workgroup);

// Keeps one finding for each fault and instruction: the first one of the lowest workgroup.
class Findings {
public:
    void add(const Finding& finding);
    void clear() { findings_.clear(); }
    const std::vector<Finding>& all() const { return findings_; }
    // Those of the workgroups up to `last`, by address.
    std::vector<Finding> sorted(u64 last) const;

private:
    std::vector<Finding> findings_;
};

}  // namespace gfxemu
