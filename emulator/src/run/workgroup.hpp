// The waves of one workgroup, with their LDS and scratch. They run on one thread, each up to its next barrier.
#pragma once

#include <memory>

#include "base/cost.hpp"
#include "check/lds_races.hpp"
#include "check/ordering.hpp"
#include "check/registers.hpp"
#include "memory/address_space.hpp"
#include "memory/caches.hpp"
#include "memory/transfer.hpp"

namespace gfxemu {

class Launch;

class Workgroup {
public:
    // workgroup_start.cpp
    void start(Launch& launch, u64 index);
    // Says whether it has ended. If not, it is waiting for another workgroup or for the host.
    bool run();

    const Launch& launch() const { return *launch_; }
    Launch& launch() { return *launch_; }
    u64 index() const { return index_; }
    u64 instructions() const { return instructions_; }
    Findings& findings() { return findings_; }
    // Stays the same while its waves only wait.
    u64 fingerprint() const;
    // Of all its registers.
    u64 full_fingerprint() const;
    // Where its first waiting wave is.
    u64 waiting_at() const;
    GroupOrder& order() { return ordering_; }
    const Span& lds() const { return lds_; }
    Span scratch(unsigned wave);
    LdsRaces& lds_races() { return lds_races_; }

    const Allocation* find_allocation(u64 address) {
        for (const Allocation* allocation : recent_)
            if (allocation->holds(address)) return allocation;
        return look_up(address);
    }
    void forget_allocations();

    // Null while no line that outlasts a launch is in play, which is nearly always.
    UnitCaches* caches() const { return caches_; }
    UnitCaches* enter_caches();

    bool has_turn() const { return has_turn_; }
    void take_turn();
    void interrupt_host();
    void report(const Finding& finding);

    Cost cost;
    // The access that ended it.
    std::optional<u64> stray_address;
    // Of the last undefined value that was stored in LDS.
    std::optional<Origin> origin_in_lds;

private:
    // After this many instructions, the deadline is checked and the next wave runs.
    static constexpr u64 time_slice = 1 << 18;

    struct Slot {
        Wave wave;
        RegisterChecker checker{wave};
    };

    void start_memory(u32 junk);
    void start_wave(Slot& slot, u32 junk);
    void set_scalar_registers(Wave& wave);
    void number_work_items(const std::array<u32, 3>& shape);
    const Allocation* look_up(u64 address);
    void run_wave(Wave& wave);
    void enter(Wave& wave, const Block* block) const;

    Launch* launch_ = nullptr;
    u64 started_for_ = ~u64{0};  // the number of the launch
    u64 index_ = 0;
    std::array<u32, 3> position_{};
    u64 instructions_ = 0;
    u64 next_check_in_ = 0;
    bool has_turn_ = false;
    bool checked_ = false;
    bool parked_ = false;
    UnitCaches* caches_ = nullptr;
    unsigned waves_ = 0;
    std::vector<std::unique_ptr<Slot>> slots_;
    std::vector<Wave*> order_;

    // Each wave's x, y and z, kept while workgroups have the same shape.
    std::vector<std::array<Row, 3>> work_item_ids_;
    std::array<u32, 4> numbered_for_{};

    std::vector<u32> lds_words_;
    std::vector<u8> lds_tags_;
    std::vector<u32> scratch_words_;
    std::vector<u8> scratch_tags_;
    Span lds_;
    GroupOrder ordering_;
    LdsRaces lds_races_{ordering_};
    std::array<const Allocation*, 4> recent_{};
    unsigned oldest_recent_ = 0;
    Findings findings_;
};

}  // namespace gfxemu
