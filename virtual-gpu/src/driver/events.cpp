#include "driver/events.hpp"

#include <algorithm>
#include <cerrno>
#include <vector>

namespace vgpu {
namespace {

constexpr u32 mailbox_count = 4096;
constexpr u64 empty_mailbox = ~u64{0};

// By the wall clock, since the C libraries of older images lack the wait by the steady one.
template <class Done>
bool wait_up_to(std::condition_variable& condition, Lock& lock, std::chrono::milliseconds time, Done done) {
    return condition.wait_until(lock, std::chrono::system_clock::now() + time, done);
}

}  // namespace

int Events::create(kfd::NewEvent& request, u8* mailboxes) {
    const Lock lock(mutex_);
    if (mailboxes != nullptr && mailboxes_ == nullptr) {
        mailboxes_ = reinterpret_cast<u64*>(mailboxes);
        std::fill_n(mailboxes_, mailbox_count, empty_mailbox);
    }
    const bool has_mailbox = request.type == kfd::SignalEvent || request.type == kfd::DebugEvent;
    u32 id = has_mailbox ? 1 : 1U << 30;
    for (auto taken = events_.lower_bound(id); taken != events_.end() && taken->first == id; ++taken) ++id;
    if (has_mailbox && id >= mailbox_count) return ENOSPC;
    events_[id] = {request.type, request.auto_reset != 0};
    request.id = request.trigger_data = request.slot = id;
    request.page_offset = has_mailbox ? u64{2} << 62 : 0;
    return 0;
}

int Events::destroy(u32 id) {
    const Lock lock(mutex_);
    changed_.notify_all();
    const bool known = events_.erase(id) != 0;
    // The runtime frees the page when it shuts down, and brings another if it starts again.
    if (events_.empty()) mailboxes_ = nullptr;
    return known ? 0 : EINVAL;
}

void Events::set(Event& event) {
    event.is_set = !event.auto_reset || event.waiters == 0;
    event.age = ++newest_age_;
    event.heard_by.clear();
    if (event.waiters != 0) changed_.notify_all();
}

int Events::set(u32 id) {
    const Lock lock(mutex_);
    if (events_.count(id) == 0) return EINVAL;
    set(events_[id]);
    return 0;
}

int Events::reset(u32 id) {
    const Lock lock(mutex_);
    if (events_.count(id) == 0) return EINVAL;
    events_[id].is_set = false;
    return 0;
}

int Events::wait(kfd::Wait& request) {
    const std::thread::id self = std::this_thread::get_id();
    auto* const awaited = &at<kfd::AwaitedEvent>(request.events);
    Lock lock(mutex_);
    if (!std::all_of(awaited, awaited + request.count, [&](const auto& one) { return events_.count(one.id) != 0; })) return EINVAL;

    std::vector<u64> ages(request.count);  // 0 if it has come already
    for (u32 index = 0; index < request.count; ++index) {
        const kfd::AwaitedEvent& one = awaited[index];
        Event& event = events_[one.id];
        const bool missed =
            event.type == kfd::SignalEvent && one.last_age != 0 && one.last_age != event.age && event.heard_by.count(self) == 0;
        ages[index] = event.is_set || missed ? 0 : event.age;
        event.is_set &= !event.auto_reset;
        ++event.waiters;
        if (ages[index] != 0) event.slept_at_age = event.age;
    }
    slept_.notify_all();
    const auto has_come = [&](u32 index) {
        const auto event = events_.find(awaited[index].id);
        return event == events_.end() || event->second.age != ages[index];
    };
    request.timed_out = u32(!wait_up_to(changed_, lock, std::chrono::milliseconds(request.milliseconds), [&] {
        u32 count = 0;
        for (u32 index = 0; index < request.count; ++index) count += u32(has_come(index));
        return request.for_all != 0 ? count == request.count : count != 0;
    }));

    for (u32 index = 0; index < request.count; ++index) {
        kfd::AwaitedEvent& one = awaited[index];
        if (events_.count(one.id) == 0) continue;
        Event& event = events_[one.id];
        event.waiters -= std::min(event.waiters, 1U);
        if (!has_come(index)) continue;
        event.heard_by.insert(self);
        if (event.type == kfd::SignalEvent && one.last_age != 0) one.last_age = event.age;
        if (event.type == kfd::MemoryEvent) one.fault = event.fault;
    }
    return 0;
}

std::map<u32, u64> Events::read_mailboxes() {
    std::map<u32, u64> ages;
    for (auto& [id, event] : events_) {
        if (mailboxes_ == nullptr || id >= mailbox_count || load(mailboxes_[id]) == empty_mailbox) continue;
        store(mailboxes_[id], empty_mailbox);
        set(event);
        ages[id] = event.age;
    }
    return ages;
}

void Events::interrupt() {
    const Lock lock(mutex_);
    read_mailboxes();
}

void Events::call_host() {
    Lock lock(mutex_);
    for (const auto& called : read_mailboxes())
        wait_up_to(slept_, lock, std::chrono::seconds(2),
                   [&] { return events_.count(called.first) == 0 || events_[called.first].slept_at_age >= called.second; });
}

void Events::report_fault(u32 gpu_id, u64 address) {
    const Lock lock(mutex_);
    for (auto& [id, event] : events_) {
        if (event.type != kfd::MemoryEvent) continue;
        event.fault = {1, 0, 0, 0, address / page_bytes * page_bytes, gpu_id, 0};
        set(event);
    }
}

}  // namespace vgpu
