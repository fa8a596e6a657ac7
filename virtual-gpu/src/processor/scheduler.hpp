// Decides when the rings' packets run.
//
// In emulation the program's work runs only when something waits for it, which is the latest that a card could run it. Of several
// queues, the one that got work last goes first. So a program that lacks a wait reads old data, on every run.
// The waiting thread runs the packets itself. A thread of our own serves what no such thread is there for.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>

#include "processor/ring.hpp"

namespace vgpu {

class Scheduler {
public:
    // For the driver.
    u32 add(std::unique_ptr<Ring> ring);
    bool remove(u32 id);
    // Nothing tells of the runtime's own packets, so our thread looks for them: once, or often for a while.
    void look();
    void expect_work();

    // For the observer. A wait for a whole device takes in all of that card's queues.
    enum class Reach { Queue, Device };

    // The program has this queue, so its work may be late.
    void adopt(u64 hsa_queue);
    void rung(u64 hsa_queue, bool is_awaited, Reach reach);
    // Around a call that puts the program's copy into one of the runtime's own queues.
    void begin_copy();
    void end_copy(bool is_awaited, Reach reach);
    // Runs what it takes to change the value at this address. False if no packet does.
    bool run_for(u64 address, Reach reach);
    void run_all();
    // Between these, a thread may be waiting for something that we cannot trace to a packet.
    void begin_blind_wait();
    void end_blind_wait();
    // The program may wait for this callback in any way, and later work waits for the host.
    void expect_callback();
    bool expects_callback();
    // Acts after all work so far and before all later work. It does not if they run in another order.
    void between_work(std::function<void()> action);

private:
    // The packets from the one before it up to `end`.
    struct Submission {
        u64 end;
        u64 after_operation;
        std::shared_ptr<Origin> origin;
    };

    struct Entry {
        std::unique_ptr<Ring> ring;
        u64 noticed = 0;
        u64 wanted = 0;  // All before this position is due.
        u64 begun = 0;   // All before this position have been tried.
        u64 ticket = 0;
        bool is_programs = false;
        std::deque<Submission> submissions;  // those that have not ended

        bool is_due() const { return ring->done() < std::min(wanted, ring->submitted()); }
        void drop_ended();
    };

    struct Interlude {
        std::map<const Entry*, u64> ends;
        std::function<void()> action;
    };

    // These need `mutex_`.
    void notice(Entry& entry, bool may_be_late);
    void notice_own_work();
    bool want_writer_of(u64 address, Reach reach);
    bool want_all(const Card* card);
    std::vector<Entry*> runnable();
    Clock::duration patience() const;
    void play_interludes(const Entry& next);
    void prepare_step(Entry& entry);
    void announce_launch();
    bool end_deadlock();

    // Takes the lock, and leaves it released.
    void run_if_due(Lock& lock);
    void run();
    void serve();

    std::mutex running_;  // held while packets run, and taken before `mutex_`
    std::mutex mutex_;
    std::condition_variable woken_;
    std::map<u32, Entry> entries_;
    std::vector<Interlude> interludes_;
    // The supervisor knows that this launch has not begun, so that no way of ending the process hides that.
    std::optional<std::pair<const Entry*, u64>> announced_;
    u64 last_ticket_ = 0;
    unsigned copies_under_way_ = 0;
    unsigned blind_waits_ = 0;
    bool expects_callback_ = false;
    bool is_blocked_ = false;
    bool is_stalled_ = false;
    bool is_told_stuck_ = false;
    bool is_serving_ = false;
    bool is_woken_ = false;
    Clock::time_point last_call_ = Clock::now();
    Clock::time_point last_work_ = Clock::now();
};

inline Scheduler& scheduler() { return of_this_process<Scheduler>(); }

}  // namespace vgpu
