// The one rule: two accesses to a byte, one of them a write, race unless something orders them. docs/emulator.md says what does.
//
// Between operations, the caller knows. Between workgroups, a write that another sees as a flag is published, and gets the launch's next
// time. A wave that sees it is then ordered after all that was released up to that time. Within a workgroup, each wave has a vector clock.
#pragma once

#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "check/history.hpp"
#include "check/registers.hpp"
#include "run/wave.hpp"

namespace gfxemu {

class OperationOrder {
public:
    OperationOrder(History& history, std::shared_ptr<Operation> operation, const gfxemu_options& options);

    History& history() const { return history_; }
    Operation& operation() const { return *operation_; }
    bool owns(const Event& event) const { return event.operation == u16(operation_->serial); }
    // The event's operation, if that is another one, and may run at the same time.
    const Operation* rival_of(const Event& event) const;
    bool has_rivals() const { return !rivals_.empty(); }
    // Earlier events and operations are ordered before this one.
    u64 horizon() const { return std::max(first_event_, history_.oldest()); }
    u64 first_serial() const { return first_serial_; }

    // A word has one stamp, but flags of a byte share it. So the stores that may be such flags are kept apart, on any thread.
    void note_small_store(const u8* byte, u32 stamp);
    u32 small_store_at(const u8* byte) const;
    // The words that any workgroup has polled by atomic loads.
    void note_atomic_poll(const u8* word);
    bool was_polled(const u8* word) const;

    // These are for the workgroup that has the turn.
    u32 time() const { return time_; }
    u32 publish(Event& flag);
    // Whether a flag that was published by then follows the event. With `fenced`, it must also have released it.
    bool precedes(const Event& event, u32 time, bool fenced) const;

private:
    History& history_;
    const std::shared_ptr<Operation> operation_;
    std::unordered_map<u16, std::shared_ptr<const Operation>> rivals_;
    u64 first_event_;
    u64 first_serial_;
    u32 time_ = 0;
    std::unordered_map<u32, std::vector<Event>> flags_;  // by workgroup, in the order of time
    size_t flag_count_ = 0;
    mutable std::mutex mutex_;
    std::unordered_map<const u8*, u32> small_stores_;
    std::unordered_set<const u8*> polled_;
};

enum class Verdict : u8 { Ordered, Unordered, NotReleased, NotAcquired };

class GroupOrder {
public:
    void start(OperationOrder& order, const Target& target, u64 workgroup, unsigned waves);

    u32 tick() { return ++clock_; }
    // Returns the stamp of a new event, or of an earlier read that serves as well.
    u32 record(const Wave& wave, const Instruction& instruction, u8 traits);
    void note_plain_store(const Wave& wave);
    // Any write may be a flag, so what the wave does next differs from what it did before.
    void note_write(const Wave& wave, u32 clock) { waves_[wave.index].last_write = clock; }
    // Whether the wave made the event, and can have told nobody of it since.
    bool is_fresh(const Wave& wave, const Event& event) const;
    bool is_own(const Event& event) const { return order_->owns(event) && event.workgroup == workgroup_; }

    void barrier();
    // The wave has seen the value that a write left.
    void observe(const Wave& wave, Event& flag);
    // The wave tells all others that it has come this far.
    void signal(const Wave& wave, const Instruction& instruction);
    // It has seen all flags so far, which the host or the hardware has passed on.
    void observe_all(const Wave& wave) { waves_[wave.index].observed = order_->time(); }
    void hand_over(unsigned from, u32 clock, unsigned to);
    void acquire(const Wave& wave);
    // The fence may also come before a wait, if the wave loads none of the device's memory between. ROCm's own barriers for the grid have
    // it there.
    void note_wait(const Wave& wave);
    void note_cached_load(const Wave& wave) { waves_[wave.index].fenced = false; }
    void write_back(const Wave& wave);

    // Before CDNA 3, an atomic store is a plain one. But an array that is polled by atomic loads is written by atomic stores.
    void note_atomic_poll(const u8* word);
    bool polls_beside(const u8* word) const { return polled_ != nullptr && std::max(word, polled_) - std::min(word, polled_) <= 16; }

    bool has_observed(const Wave& wave) const { return waves_[wave.index].observed != 0; }
    bool has_handed_over() const { return handed_over_; }
    // Whether flags since the last barrier order the first wave's access before the second's.
    bool precedes(unsigned first, u32 first_clock, unsigned second, u32 second_clock) const;
    // For an access that the wave makes now. `cached`: it is a load that may get an old line.
    Verdict judge(const Wave& wave, const Event& event, bool cached) const;

private:
    static constexpr unsigned most_waves = 32;

    // From a clock on, a wave is ordered after each other's accesses up to these clocks.
    struct Knowledge {
        u32 since = 0;
        std::array<u32, most_waves> upto{};
    };

    struct Read {
        u32 address;
        u32 clock;
        u64 event;
    };

    struct WaveOrder {
        // Times of the launch.
        u32 observed;
        u32 acquired;
        bool heard_rival;
        bool fenced;

        u32 last_write;
        u32 heard;  // the latest clock that another wave has handed over
        u32 first_pending_store;
        u32 written_back;
        u64 stores_end;  // the place in the wave's queue after its last plain store
        std::array<Read, 8> reads;
    };

    const Knowledge* knowledge_of(unsigned wave, u32 clock) const;
    bool has_pending_stores(const Wave& wave) const;
    u32 others_before(const WaveOrder& own) const { return std::max(barrier_, own.heard + 1); }

    OperationOrder* order_ = nullptr;
    u64 serial_ = 0;
    u32 workgroup_ = 0;
    Counter store_counter_ = Counter::Memory;
    // CDNA 3's dies have a second-level cache each, which a release must write back.
    bool needs_write_back_ = false;
    bool wrote_back_ = false;  // since the last barrier
    bool handed_over_ = false;
    const u8* polled_ = nullptr;
    u32 clock_ = 0;
    u32 barrier_ = 0;
    u32 others_written_back_ = 0;
    u64 next_event_ = 0;
    u64 end_event_ = 0;
    std::vector<WaveOrder> waves_;
    std::array<std::vector<Knowledge>, most_waves> knowledge_;
};

}  // namespace gfxemu
