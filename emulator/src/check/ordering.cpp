#include "check/ordering.hpp"

#include <algorithm>
#include <utility>

namespace gfxemu {
namespace {

constexpr size_t most_flags = 1 << 20;

}  // namespace

OperationOrder::OperationOrder(History& history, std::shared_ptr<Operation> operation, const gfxemu_options& options)
    : history_(history), operation_(std::move(operation)) {
    const History::Operations rivals = history.begin(operation_, options);
    const Operation& first = rivals.empty() ? *operation_ : *rivals.front();
    first_event_ = first.first_event;
    first_serial_ = first.serial;
    for (const auto& rival : rivals) rivals_.emplace(u16(rival->serial), rival);
}

const Operation* OperationOrder::rival_of(const Event& event) const {
    const auto found = rivals_.find(event.operation);
    return found == rivals_.end() || found->second->talks || operation_->talks ? nullptr : found->second.get();
}

void OperationOrder::note_small_store(const u8* byte, u32 stamp) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (small_stores_.size() == most_flags) {
        history_.forget_all();
        small_stores_.clear();
    }
    small_stores_[byte] = stamp;
}

u32 OperationOrder::small_store_at(const u8* byte) const {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto found = small_stores_.find(byte);
    return found != small_stores_.end() ? found->second : 0;
}

void OperationOrder::note_atomic_poll(const u8* word) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (polled_.size() < most_flags) polled_.insert(word);
}

bool OperationOrder::was_polled(const u8* word) const {
    const std::lock_guard<std::mutex> lock(mutex_);
    return polled_.count(word) != 0;
}

u32 OperationOrder::publish(Event& flag) {
    if (flag.published != 0) return flag.published;
    if (++flag_count_ > most_flags) {
        history_.forget_all();
        flags_.clear();
        flag_count_ = 0;
    }
    flag.published = ++time_;
    flags_[flag.workgroup].push_back(flag);
    return time_;
}

bool OperationOrder::precedes(const Event& event, u32 time, bool fenced) const {
    // Only a workgroup that has the turn has a time.
    if (time == 0) return false;
    const auto found = flags_.find(event.workgroup);
    if (found == flags_.end()) return false;
    const std::vector<Event>& flags = found->second;
    const bool needs_release = fenced && event.is_plain_store();
    const auto end = std::partition_point(flags.begin(), flags.end(), [&](const Event& flag) { return flag.published <= time; });
    return std::any_of(std::make_reverse_iterator(end), flags.rend(), [&](const Event& flag) {
        if (flag.wave == event.wave) return event.clock < (needs_release ? flag.released : flag.clock);
        return event.clock < (needs_release ? flag.others_released : flag.others);
    });
}

void GroupOrder::start(OperationOrder& order, const Target& target, u64 workgroup, unsigned waves) {
    if (std::exchange(serial_, order.operation().serial) != order.operation().serial) next_event_ = end_event_;
    order_ = &order;
    workgroup_ = u32(workgroup);
    store_counter_ = target.rdna() ? Counter::Store : Counter::Memory;
    needs_write_back_ = target.cdna() && target.generation >= Generation::Cdna3;
    waves_.assign(waves, {});
    wrote_back_ = false;
    polled_ = nullptr;
    clock_ = others_written_back_ = 0;
    barrier();
}

bool GroupOrder::has_pending_stores(const Wave& wave) const {
    return waves_[wave.index].stores_end > wave.checker->completed(store_counter_);
}

u32 GroupOrder::record(const Wave& wave, const Instruction& instruction, u8 traits) {
    constexpr u64 batch = 32;
    WaveOrder& own = waves_[wave.index];
    History& history = order_->history();
    const bool writes = (traits & Event::Writes) != 0;
    Read& read = own.reads[instruction.address / 8 % own.reads.size()];
    if (!writes && read.address == instruction.address && read.clock > std::max(own.last_write, barrier_) && read.event >= history.oldest())
        return stamp::of(read.event);

    if (next_event_ == end_event_ || next_event_ < history.oldest()) {
        next_event_ = history.reserve(batch);
        end_event_ = next_event_ + batch;
    }
    const u64 number = next_event_++;
    const u32 clock = tick();
    const u32 completed = has_pending_stores(wave) ? own.first_pending_store : clock;
    history.event_of(stamp::of(number)) = {workgroup_,
                                           instruction.address,
                                           clock,
                                           needs_write_back_ ? std::min(completed, own.written_back) : completed,
                                           needs_write_back_ ? others_written_back_ : others_before(own),
                                           others_before(own),
                                           0,
                                           u16(serial_),
                                           u8(wave.index),
                                           traits};
    // Other threads find it through the stamp.
    std::atomic_thread_fence(std::memory_order_release);
    if (writes)
        own.last_write = clock;
    else
        read = {instruction.address, clock, number};
    return stamp::of(number);
}

void GroupOrder::note_plain_store(const Wave& wave) {
    WaveOrder& own = waves_[wave.index];
    if (!has_pending_stores(wave)) own.first_pending_store = tick();
    own.stores_end = wave.checker->issued(store_counter_) + 1;
}

bool GroupOrder::is_fresh(const Wave& wave, const Event& event) const {
    return is_own(event) && event.wave == wave.index && event.clock >= std::max(waves_[wave.index].last_write, barrier_);
}

void GroupOrder::note_atomic_poll(const u8* word) {
    if (std::exchange(polled_, word) != word) order_->note_atomic_poll(word);
}

void GroupOrder::barrier() {
    barrier_ = tick();
    if (std::exchange(wrote_back_, false)) others_written_back_ = barrier_;
    if (std::exchange(handed_over_, false))
        for (std::vector<Knowledge>& known : knowledge_) known.clear();
    u32 observed = 0;
    u32 acquired = 0;
    bool heard_rival = false;
    for (const WaveOrder& each : waves_) {
        observed = std::max(observed, each.observed);
        acquired = std::max(acquired, each.acquired);
        heard_rival |= each.heard_rival;
    }
    for (WaveOrder& each : waves_) {
        each.observed = observed;
        each.acquired = acquired;
        each.heard_rival = heard_rival;
    }
}

void GroupOrder::observe(const Wave& wave, Event& flag) {
    WaveOrder& own = waves_[wave.index];
    if (!order_->owns(flag)) {
        own.heard_rival |= order_->rival_of(flag) != nullptr;
        return;
    }
    own.observed = std::max(own.observed, order_->publish(flag));
    if (flag.workgroup == workgroup_ && flag.clock > barrier_) hand_over(flag.wave, flag.clock, wave.index);
}

void GroupOrder::signal(const Wave& wave, const Instruction& instruction) {
    order_->publish(order_->history().event_of(record(wave, instruction, Event::Writes | Event::Atomic)));
}

const GroupOrder::Knowledge* GroupOrder::knowledge_of(unsigned wave, u32 clock) const {
    const std::vector<Knowledge>& known = knowledge_[wave];
    const auto next = std::partition_point(known.begin(), known.end(), [&](const Knowledge& each) { return each.since <= clock; });
    return next == known.begin() ? nullptr : &*std::prev(next);
}

bool GroupOrder::precedes(unsigned first, u32 first_clock, unsigned second, u32 second_clock) const {
    if (first == second) return true;
    const Knowledge* known = knowledge_of(second, second_clock);
    return known != nullptr && known->upto[first] >= first_clock;
}

void GroupOrder::hand_over(unsigned from, u32 clock, unsigned to) {
    if (precedes(from, clock, to, clock_)) return;
    Knowledge merged = knowledge_[to].empty() ? Knowledge{} : knowledge_[to].back();
    if (const Knowledge* theirs = knowledge_of(from, clock))
        for (unsigned wave = 0; wave < most_waves; ++wave) merged.upto[wave] = std::max(merged.upto[wave], theirs->upto[wave]);
    merged.upto[from] = clock;
    merged.since = tick();
    knowledge_[to].push_back(merged);
    handed_over_ = true;

    WaveOrder& own = waves_[to];
    own.heard = std::max(own.heard, clock);
    own.observed = std::max(own.observed, waves_[from].observed);
    own.acquired = std::max(own.acquired, waves_[from].acquired);
    own.heard_rival |= waves_[from].heard_rival;
}

void GroupOrder::acquire(const Wave& wave) {
    waves_[wave.index].fenced = true;
    note_wait(wave);
}

void GroupOrder::note_wait(const Wave& wave) {
    WaveOrder& own = waves_[wave.index];
    if (own.fenced) own.acquired = own.observed;
}

void GroupOrder::write_back(const Wave& wave) {
    WaveOrder& own = waves_[wave.index];
    own.written_back = tick();
    others_written_back_ = std::max(others_written_back_, others_before(own));
    wrote_back_ = true;
}

Verdict GroupOrder::judge(const Wave& wave, const Event& event, bool cached) const {
    const WaveOrder& own = waves_[wave.index];
    if (!order_->owns(event)) return own.heard_rival || order_->rival_of(event) == nullptr ? Verdict::Ordered : Verdict::Unordered;
    const bool near = event.workgroup == workgroup_;
    if (near && (event.clock < barrier_ || precedes(event.wave, event.clock, wave.index, clock_))) return Verdict::Ordered;
    if (own.observed == 0) return Verdict::Unordered;
    if (event.published != 0 && event.published <= own.observed) return Verdict::Ordered;
    // The waves of a workgroup share their caches.
    if (order_->precedes(event, cached && !near ? own.acquired : own.observed, !near)) return Verdict::Ordered;
    if (order_->precedes(event, own.observed, true)) return Verdict::NotAcquired;
    return order_->precedes(event, own.observed, false) ? Verdict::NotReleased : Verdict::Unordered;
}

}  // namespace gfxemu
