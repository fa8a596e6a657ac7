// One launch: shares its workgroups among threads, so that the result is that of running them in order.
//
// Workgroups see each other only through atomics and coherent accesses. Before its first, a workgroup takes its turn: it waits until
// all earlier ones have ended or are parked. One that then keeps polling is parked, and resumed when the later ones have run.
#pragma once

#include <chrono>
#include <deque>

#include "base/error.hpp"
#include "run/device.hpp"

namespace gfxemu {

// Thrown in a workgroup when an earlier one has failed.
struct Cancelled {};

class Launch {
public:
    Launch(Kernel& kernel, const gfxemu_dispatch& dispatch);
    // Hands the findings to the callback, and throws an Error unless all went well.
    void run();

    const Device& device() const { return device_; }
    const Target& target() const { return device_.decoder.target; }
    const AddressSpace& memory() const { return device_.memory; }
    const std::string& kernel_name() const { return kernel_.name; }
    const Descriptor& descriptor() const { return kernel_.descriptor; }
    const gfxemu_dispatch& dispatch() const { return dispatch_; }
    Program& program() const { return program_; }
    const Block* entry() const { return entry_; }
    u64 code_base() const { return reinterpret_cast<u64>(kernel_.module.object.base()); }
    u64 workgroups() const { return workgroups_; }
    std::array<u32, 3> position_of(u64 workgroup) const;
    u32 lds_bytes() const { return lds_bytes_; }
    u32 scratch_bytes() const { return scratch_bytes_; }
    StampRange stamps() const { return stamps_; }

    // For workgroups, on any thread.
    mutable std::atomic<u64> grid_arrivals{0};
    void wait_for_turn(u64 workgroup);
    // The workgroups of a compute unit have its caches one after the other. Null if the target has none.
    UnitCaches* wait_for_caches(u64 workgroup);
    // Throws if the workgroup should stop.
    void check_in(u64 workgroup);
    // The words for where an instruction is.
    std::string place_of(u64 address) const;

private:
    using Clock = std::chrono::steady_clock;
    static constexpr u64 nobody = ~u64{0};

    // The lowest workgroup that a thread may still be running.
    struct alignas(64) Position {
        std::atomic<u64> workgroup{nobody};
    };

    void fill_packet();
    void work(unsigned worker);
    // Says whether the workgroup is over.
    bool advance(Workgroup& group, std::optional<u64> start_as);
    void resume_parked(size_t until);
    void record_failure(u64 workgroup, const Error& error);
    void conclude();

    Kernel& kernel_;
    Device& device_;
    const gfxemu_dispatch& dispatch_;
    Program& program_;
    const Block* entry_ = nullptr;
    std::array<u32, 3> counts_{};
    u64 workgroups_ = 1;
    u32 lds_bytes_ = 0;
    u32 scratch_bytes_ = 0;
    StampRange stamps_;
    Clock::time_point started_ = Clock::now();

    std::vector<Position> positions_;
    std::atomic<bool> takes_turns_{false};
    std::atomic<u64> first_failed_{nobody};
    std::atomic<i64> seconds_reported_{0};
    std::deque<std::unique_ptr<Workgroup>> parked_;  // guarded by the turn
    alignas(64) std::atomic<u64> next_{0};
    std::atomic<u64> instructions_{0};

    std::mutex mutex_;
    Findings findings_;
    std::optional<Error> failure_;
};

}  // namespace gfxemu
