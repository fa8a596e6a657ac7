#include "processor/scheduler.hpp"

#include <algorithm>
#include <csignal>
#include <thread>

#include "common/host.hpp"
#include "common/report.hpp"
#include "findings/finding.hpp"
#include "processor/engine.hpp"
#include "processor/guards.hpp"
#include "processor/names.hpp"

namespace vgpu {
namespace {

using namespace std::chrono_literals;

// Work that nothing is seen to wait for runs after this long, for a program that waits by reading memory.
constexpr Clock::duration long_patience = 10s;
constexpr Clock::duration short_patience = 500ms;
// A kernel that is stuck may yet be freed by what is under way in the runtime.
constexpr Clock::duration deadlock_patience = 2s;
constexpr Clock::duration shortest_sleep = 100us;
constexpr Clock::duration longest_sleep = 1s;

bool runs_late() {
    static const bool late = emulating() && setting("GFXFORGE_EMULATOR_ASYNC") != "0";
    return late;
}

const gfxemu_packet* programs_kernel_at(const Ring& ring, u64 position) {
    const gfxemu_packet* const packet = ring.kernel_at(position);
    return packet != nullptr && packet->descriptor != 0 && !is_chore(kernel_name(ring.card, packet->descriptor)) ? packet : nullptr;
}

}  // namespace

u32 Scheduler::add(std::unique_ptr<Ring> ring) {
    const Lock lock(mutex_);
    u32 id = 0;
    while (entries_.count(id) != 0) ++id;
    entries_[id].ring = std::move(ring);
    if (!std::exchange(is_serving_, true)) {
        std::thread(&Scheduler::serve, this).detach();
        // A hazard counts even in a kernel that nothing waited for.
        std::atexit([] {
            ++host().waits;
            scheduler().run_all();
        });
    }
    return id;
}

bool Scheduler::remove(u32 id) {
    const Lock running(running_);
    const Lock lock(mutex_);
    const auto found = entries_.find(id);
    if (found == entries_.end()) return false;
    // What was announced of it will indeed never run.
    if (announced_ && announced_->first == &found->second) announced_.reset();
    interludes_.clear();
    entries_.erase(found);
    return true;
}

void Scheduler::look() {
    const Lock lock(mutex_);
    notice_own_work();
    if (std::none_of(entries_.begin(), entries_.end(), [](const auto& entry) { return entry.second.is_due(); })) return;
    is_woken_ = true;
    woken_.notify_one();
}

void Scheduler::expect_work() {
    const Lock lock(mutex_);
    const Clock::time_point now = Clock::now();
    // If it is not looking often already.
    if (now - std::exchange(last_call_, now) < 8 * shortest_sleep) return;
    is_woken_ = true;
    woken_.notify_one();
}

void Scheduler::adopt(u64 hsa_queue) {
    const Lock lock(mutex_);
    for (auto& [id, entry] : entries_) entry.is_programs |= entry.ring->serves(hsa_queue);
}

void Scheduler::notice(Entry& entry, bool may_be_late) {
    const u64 submitted = entry.ring->submitted();
    if (submitted <= entry.noticed) return;
    const u64 first = std::max(entry.noticed, entry.ring->done());
    if (entry.ring->has_work_from(first)) entry.ticket = ++last_ticket_;
    entry.noticed = submitted;
    entry.submissions.push_back({submitted, last_operation(), current_origin()});
    ++entry.submissions.back().origin->unfinished;
    if (entry.is_programs && runs_late() && checking() && memory().has_given_any() && !expects_callback_)
        for (u64 position = first; position < submitted; ++position)
            if (const gfxemu_packet* packet = programs_kernel_at(*entry.ring, position))
                guard_arguments(entry.ring->card, *packet, entry.submissions.back().origin);
    const u64 backlog = may_be_late && runs_late() ? entry.ring->backlog() : 0;
    entry.wanted = std::max(entry.wanted, submitted - std::min(submitted, backlog));
    last_work_ = Clock::now();
}

void Scheduler::notice_own_work() {
    for (auto& [id, entry] : entries_)
        if (!runs_late() || (!entry.is_programs && copies_under_way_ == 0)) notice(entry, false);
}

void Scheduler::rung(u64 hsa_queue, bool is_awaited, Reach reach) {
    Lock lock(mutex_);
    for (auto& [id, entry] : entries_) {
        if (!entry.ring->serves(hsa_queue)) continue;
        notice(entry, !is_awaited);
        if (is_awaited) entry.wanted = entry.ring->submitted();
        if (is_awaited && reach == Reach::Device) want_all(&entry.ring->card);
    }
    if (!announced_) announce_launch();
    run_if_due(lock);
}

void Scheduler::begin_copy() {
    const Lock lock(mutex_);
    notice_own_work();
    ++copies_under_way_;
}

void Scheduler::end_copy(bool is_awaited, Reach reach) {
    Lock lock(mutex_);
    --copies_under_way_;
    for (auto& [id, entry] : entries_) {
        if (entry.is_programs || entry.noticed == entry.ring->submitted()) continue;
        notice(entry, !is_awaited);
        if (is_awaited && reach == Reach::Device) want_all(&entry.ring->card);
    }
    run_if_due(lock);
}

// Says whether any packet writes it.
bool Scheduler::want_writer_of(u64 address, Reach reach) {
    bool found = false;
    for (auto& [id, entry] : entries_) {
        const u64 position = entry.ring->position_after(address);
        if (position == 0) continue;
        found = true;
        entry.wanted = std::max(entry.wanted, position);
        if (reach == Reach::Device) want_all(&entry.ring->card);
    }
    return found;
}

// Of one card, or of all. Says whether that is more than was wanted.
bool Scheduler::want_all(const Card* card) {
    bool more = false;
    for (auto& [id, entry] : entries_) {
        const u64 submitted = entry.ring->submitted();
        if ((card != nullptr && card != &entry.ring->card) || entry.wanted >= submitted) continue;
        entry.wanted = submitted;
        more = true;
    }
    return more;
}

bool Scheduler::run_for(u64 address, Reach reach) {
    Lock lock(mutex_);
    if (!want_writer_of(address, reach)) return false;
    run_if_due(lock);
    return true;
}

void Scheduler::run_all() {
    Lock lock(mutex_);
    want_all(nullptr);
    run_if_due(lock);
}

void Scheduler::begin_blind_wait() {
    const Lock lock(mutex_);
    if (blind_waits_++ == 0) last_work_ = Clock::now();
}

void Scheduler::end_blind_wait() {
    const Lock lock(mutex_);
    --blind_waits_;
}

void Scheduler::expect_callback() {
    const Lock lock(mutex_);
    expects_callback_ = true;
}

bool Scheduler::expects_callback() {
    const Lock lock(mutex_);
    return expects_callback_;
}

void Scheduler::between_work(std::function<void()> action) {
    const Lock lock(mutex_);
    Interlude interlude{{}, std::move(action)};
    for (const auto& [id, entry] : entries_) interlude.ends[&entry] = entry.ring->submitted();
    interludes_.push_back(std::move(interlude));
}

// Before the entry's next packet.
void Scheduler::play_interludes(const Entry& next) {
    for (Interlude& interlude : std::exchange(interludes_, {})) {
        const auto has_ended = [&](const Entry& entry) { return entry.ring->done() >= interlude.ends[&entry]; };
        if (std::all_of(entries_.begin(), entries_.end(), [&](const auto& entry) { return has_ended(entry.second); }))
            interlude.action();
        else if (!has_ended(next))
            interludes_.push_back(std::move(interlude));
    }
}

std::vector<Scheduler::Entry*> Scheduler::runnable() {
    notice_own_work();
    std::vector<Entry*> found;
    const auto is_newer = [](const Entry* one, const Entry* other) { return one->ticket > other->ticket; };
    for (auto& [id, entry] : entries_)
        if (entry.is_due() || entry.ring->is_at_open_barrier())
            found.insert(std::upper_bound(found.begin(), found.end(), &entry, is_newer), &entry);
    return found;
}

void Scheduler::run_if_due(Lock& lock) {
    const bool any = !runnable().empty();
    lock.unlock();
    if (any) run();
}

// Names the last of a queue's launches, so that a batch takes few announcements.
void Scheduler::announce_launch() {
    const bool was_announced = std::exchange(announced_, std::nullopt).has_value();
    for (const auto& [id, entry] : entries_) {
        const Ring& ring = *entry.ring;
        const u64 first = std::max(ring.done(), entry.begun);
        auto submission = entry.submissions.rbegin();
        for (u64 end = runs_late() ? std::min(entry.noticed, ring.submitted()) : 0; end > first; --end) {
            while (std::next(submission) != entry.submissions.rend() && std::next(submission)->end >= end) ++submission;
            const gfxemu_packet* const packet = programs_kernel_at(ring, end - 1);
            if (packet == nullptr) continue;
            const u64 descriptor = packet->descriptor;
            const std::string name = kernel_name(ring.card, descriptor);
            announced_ = {&entry, end - 1};
            return report_pending({"never-ran",
                                   "the process ended without waiting for it, so it was not checked",
                                   {submission->origin, "", name, library_at(code_base(ring.card, descriptor))}});
        }
    }
    if (was_announced) report("settled", "");
}

void Scheduler::prepare_step(Entry& entry) {
    const u64 position = entry.ring->done();
    entry.drop_ended();
    play_interludes(entry);
    if (entry.submissions.empty())
        entry.ring->timeline.reach(nullptr, last_operation());
    else
        entry.ring->timeline.reach(entry.submissions.front().origin, entry.submissions.front().after_operation);
    entry.begun = position + 1;
    if (announced_ && announced_->first == &entry && announced_->second <= position) announce_launch();
}

void Scheduler::Entry::drop_ended() {
    for (; !submissions.empty() && submissions.front().end <= ring->done(); submissions.pop_front())
        --submissions.front().origin->unfinished;
}

// Once nothing can get on. Says whether it has given up a kernel.
bool Scheduler::end_deadlock() {
    const Clock::time_point long_ago = Clock::now() - deadlock_patience;
    Ring* first = nullptr;
    bool all_are_stuck = last_work_ < long_ago;
    for (auto& [id, entry] : entries_) {
        const Running* kernel = entry.ring->stalled_kernel();
        if (kernel == nullptr) continue;
        all_are_stuck &= kernel->stuck_since && *kernel->stuck_since < long_ago;
        if (first == nullptr) first = entry.ring.get();
    }
    const bool is_stuck = first != nullptr && all_are_stuck;
    if (std::exchange(is_told_stuck_, is_stuck) != is_stuck)
        is_stuck ? report_stuck(deadlock_of(*first->stalled_kernel())) : report("unstuck", "");
    if (!is_stuck || !checking() || expects_callback_ || !host().cannot_write()) return false;
    report_hazard(deadlock_of(*first->stalled_kernel()));
    first->give_up();
    return true;
}

// Until nothing that is due can get on.
void Scheduler::run() {
    const Lock running(running_);
    const LiftedGuards lifted;
    Lock lock(mutex_);
    const auto wanted = [&] {
        u64 sum = 0;
        for (const auto& [id, entry] : entries_) sum += entry.wanted;
        return sum;
    };
    for (bool got_on = true; got_on;) {
        got_on = is_blocked_ = is_stalled_ = false;
        for (Entry* entry : runnable()) {
            const bool is_due = entry->is_due();
            prepare_step(*entry);
            lock.unlock();
            const Step step = entry->ring->step();
            lock.lock();
            entry->drop_ended();
            const u64 before = wanted();
            for (const u64 address : is_due ? step.awaited : std::vector<u64>()) is_blocked_ |= !want_writer_of(address, Reach::Queue);
            is_stalled_ |= step.kind == Step::Stalled;
            got_on = step.kind == Step::Done || wanted() != before;
            if (got_on) break;
        }
        // A kernel may be waiting for any other.
        if (!got_on && is_stalled_) got_on = want_all(nullptr);
        if (!got_on) got_on = end_deadlock();
        if (got_on) last_work_ = Clock::now();
    }
    if (std::all_of(entries_.begin(), entries_.end(),
                    [](const auto& entry) { return entry.second.ring->done() == entry.second.ring->submitted(); }))
        expects_callback_ = false;
    if (runnable().empty()) return;
    // The rest waits for the host.
    is_woken_ = true;
    woken_.notify_one();
}

Clock::duration Scheduler::patience() const {
    return blind_waits_ != 0 || expects_callback_ || is_blocked_ ? short_patience : long_patience;
}

void Scheduler::serve() {
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    for (Lock lock(mutex_);;) {
        if (Clock::now() - last_work_ > patience()) want_all(nullptr);
        run_if_due(lock);
        lock.lock();
        is_woken_ = false;
        // It looks less and less often, so that an idle process costs nothing.
        const Clock::duration quiet = Clock::now() - std::max(last_call_, last_work_);
        const Clock::duration sleep = is_stalled_ ? shortest_sleep : std::clamp(quiet / 8, shortest_sleep, longest_sleep);
        // By the wall clock, since the C libraries of older images lack the wait by the steady one.
        woken_.wait_until(lock, std::chrono::system_clock::now() + sleep, [&] { return is_woken_; });
    }
}

// gfxcheck calls this between steps, so that none is blamed for another's work.
EXPORT void gfxforge_virtual_gpu_settle() { scheduler().run_all(); }

}  // namespace vgpu
