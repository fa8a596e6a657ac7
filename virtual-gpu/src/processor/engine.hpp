// One card's compute units: hands its kernels to the emulator, and keeps that one's memory up to date. For one thread at a time.
#pragma once

#include <gfxemu.h>

#include "driver/memory.hpp"
#include "harness/activity.hpp"
#include "processor/order.hpp"

namespace vgpu {

enum class Ending { Ended, Waiting, Faulted, Trapped, BadCode, TooMuchLds };

// A queue's kernel, between the calls of `run` that it takes.
struct Running {
    gfxemu_waiting* waiting = nullptr;
    std::string name;
    bool is_chore = false;
    u64 workgroups = 0;
    u64 operation = 0;
    u64 code = 0;  // where its code object was loaded
    activity::Tally* tally = nullptr;
    // Since when only another's write can end its wait, and the emulator's words for that.
    std::optional<Clock::time_point> stuck_since;
    std::string wait;
};

class Engine {
public:
    explicit Engine(const Card& card) : card_(card) {}

    // Starts the kernel, or resumes it.
    Ending run(const gfxemu_packet& packet, u64 queue, u64 index, Timeline& timeline, Running& kernel);
    void abandon(Running& kernel);
    unsigned lanes_of(const gfxemu_packet& packet);
    // Of a copy that takes the card's own memory elsewhere.
    void note_read(u64 address, u64 size);
    // `is_own`: this card makes it.
    void note_access(const gfxemu_access& access, bool is_own);

private:
    bool start_emulator();
    void update_memory();
    int serve_miss(u64 address, gfxemu_range& answer);
    void report_findings(const gfxemu_outcome& outcome = {});
    void meet_host(const Running& kernel);
    Ending conclude(gfxemu_status status, const gfxemu_outcome& outcome, const Running& kernel) const;

    const Card& card_;
    gfxemu_device* emulator_ = nullptr;
    Ranges mapped_;
    u64 version_mapped_ = 0;
    std::vector<Range> missed_;  // keeps their pages while the kernel runs
    bool runs_chore_ = false;
    std::vector<Finding> findings_;  // of the emulator's call that is under way
};

// Of a kernel that is stuck.
Finding deadlock_of(const Running& kernel);

Engine& engine_of(const Card& card);
// Of a copy engine. Any card's kernels may race with it.
void note_access(const Card& by, const gfxemu_access& access);

// The program gives this kernel fewer bytes of arguments than it declares. The observer says so before each such launch.
void note_argument_bytes(const std::string& kernel, u32 bytes);

}  // namespace vgpu
