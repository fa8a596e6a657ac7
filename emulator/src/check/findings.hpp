// What a kernel did wrong.
#pragma once

#include <string>
#include <vector>

#include "base/types.hpp"

namespace gfxemu {

enum class Fault : u8 { MissingWait, LdsRace, GlobalRace, UndefinedValue, OutOfBounds, IllegalInstruction, StaleCache };

const char* name_of(Fault fault);

struct Finding {
    Fault fault;
    u64 address;
    u64 workgroup;
    unsigned wave;
    std::string detail;
};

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
