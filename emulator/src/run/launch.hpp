// One launch: shares its workgroups among threads, so that the result is that of running them in order.
//
// Workgroups see each other only through atomics, polls and coherent accesses. Before its first, a workgroup takes its turn: it waits until
// all earlier ones have ended or are parked. One that then keeps polling is parked, and resumed when the later ones have run.
// When only parked ones are left, and none gets on, the launch waits: the caller runs something else, and then resumes it.
#pragma once

#include <chrono>
#include <deque>

#include "base/error.hpp"
#include "check/suspects.hpp"
#include "run/arguments.hpp"
#include "run/descriptor.hpp"
#include "run/device.hpp"

namespace gfxemu {

// Thrown in a workgroup when an earlier one has failed.
struct Cancelled {};

class Launch {
public:
    // With `racing`, it is a trial.
    Launch(Device& device, const gfxemu_dispatch& dispatch, RacingWords* racing = nullptr);
    // Starts or resumes it, and says whether it has ended.
    bool run();
    // For one that has not: whether nothing but a write from outside can end it, and where it waits.
    bool is_stuck() const { return stuck_; }
    std::string describe_wait() const;
    // Hands the findings to the callback, and throws an Error unless all went well.
    void conclude(gfxemu_outcome& outcome);

    const Device& device() const { return device_; }
    const Target& target() const { return device_.decoder.target; }
    const AddressSpace& memory() const { return device_.memory; }
    u64 number() const { return number_; }
    const std::string& kernel_name() const { return name_; }
    bool is_chore() const { return !chore_.empty(); }
    bool is_trial() const { return racing_ != nullptr; }
    RacingWords& racing() const { return *racing_; }
    bool checked() const { return checked_; }
    const Descriptor& descriptor() const { return descriptor_; }
    const gfxemu_dispatch& dispatch() const { return dispatch_; }
    const Arguments& arguments() const { return arguments_; }
    Program& program() const { return *program_; }
    const Block* entry() const { return entry_; }
    u64 code_base() const { return code_base_; }
    u64 workgroups() const { return workgroups_; }
    std::array<u32, 3> position_of(u64 workgroup) const;
    u32 lds_bytes() const { return lds_bytes_; }
    u32 scratch_bytes() const { return scratch_bytes_; }
    OperationOrder& order() { return *order_; }

    // For workgroups, on any thread.
    mutable std::atomic<u64> grid_arrivals{0};
    void wait_for_turn(u64 workgroup);
    // The workgroups of a compute unit have its caches one after the other. Null if the target has none.
    UnitCaches* wait_for_caches(u64 workgroup);
    // Throws if the workgroup should stop.
    void check_in(u64 workgroup);
    Suspects& suspects() { return suspects_; }
    // Before global memory is changed.
    void note_overwrite(const Span& span, const Pattern& pattern, const Row* old);
    // Before something that a trial must not repeat, as the host may see it.
    void forbid_undoing();
    // Waits a moment if another thread is running this workgroup, and says so. A launch has only so many moments.
    bool give_time_to(u64 workgroup);
    // Null if no allocation holds it.
    const Allocation* find(u64 address);
    // The state for the undefined bytes that a store leaves.
    u8 blame(const Finding& store);
    // The words for where an instruction is.
    std::string place_of(u64 address) const;

private:
    using Clock = std::chrono::steady_clock;
    static constexpr u64 nobody = ~u64{0};

    // The lowest workgroup that a thread may still be running.
    struct alignas(64) Position {
        std::atomic<u64> workgroup{nobody};
    };

    const Allocation& code_allocation() const;
    void measure();
    void start();
    void work(unsigned worker);
    // Says whether the workgroup is over.
    bool advance(Workgroup& group, std::optional<u64> start_as);
    // Resumes the first parked workgroup.
    void resume_one();
    void resume_until_stalled();
    bool goes_in_circles();
    void begin_operation();
    void charge(const Cost& cost);
    void record_failure(const Workgroup& group, const Error& error);

    // trial.cpp
    UndoLog& undo_log() { return device_.undo_logs[size_t(is_trial())]; }
    bool are_harmless(const Suspect* first, const Suspect* end);
    void settle_suspects();

    Device& device_;
    const gfxemu_dispatch dispatch_;  // but for its strings
    const std::string name_;
    const std::string chore_;
    RacingWords* const racing_;
    const u64 number_;
    const bool checked_;
    const Descriptor descriptor_;
    const Arguments arguments_;
    u64 code_base_ = 0;
    std::shared_ptr<Code> code_;
    Program* program_ = nullptr;
    const Block* entry_ = nullptr;
    std::array<u32, 3> counts_{};
    u64 workgroups_ = 1;
    u32 lds_bytes_ = 0;
    u32 scratch_bytes_ = 0;
    std::unique_ptr<OperationOrder> order_;
    Clock::time_point started_ = Clock::now();
    bool begun_ = false;
    bool stuck_ = false;

    std::vector<Position> positions_;
    std::atomic<bool> takes_turns_{false};
    std::atomic<bool> undoable_{true};
    std::atomic<int> moments_{1000};
    std::atomic<u64> first_failed_{nobody};
    std::atomic<i64> seconds_reported_{0};
    std::deque<std::unique_ptr<Workgroup>> parked_;  // guarded by the turn
    alignas(64) std::atomic<u64> next_{0};
    std::atomic<u64> parked_count_{0};

    std::mutex mutex_;
    Cost cost_;
    Findings findings_;
    Suspects suspects_;
    std::map<u64, std::pair<u64, u8>> blames_;  // by address: the lowest workgroup, and the state
    std::optional<Error> failure_;
    std::optional<u64> stray_address_;
    std::map<u64, Allocation> mapped_meanwhile_;
};

}  // namespace gfxemu
