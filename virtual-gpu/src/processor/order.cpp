#include "processor/order.hpp"

#include <deque>
#include <unordered_map>

namespace vgpu {
namespace {

// The emulator remembers fewer.
constexpr size_t most_operations = 8192;

struct Begun {
    u64 timeline;
    Past past;
    std::shared_ptr<Origin> origin;
};

struct Released {
    i64 value = 0;
    Past past;
};

struct History {
    std::atomic<u64> timelines{0};
    std::atomic<u64> last{0};
    std::deque<Begun> recent;

    std::mutex mutex;
    std::unordered_map<u64, Released> signals;

    Begun* find(u64 operation) { return last - operation < recent.size() ? &recent[recent.size() - 1 - (last - operation)] : nullptr; }
};

History& history() { return of_this_process<History>(); }

}  // namespace

u64 last_operation() { return history().last; }

bool is_ordered(u64 earlier, u64 later) {
    const Begun* first = history().find(earlier);
    const Begun* second = history().find(later);
    if (first == nullptr || second == nullptr || earlier <= second->past.all_until) return true;
    const auto until = second->past.also_until.find(first->timeline);
    return until != second->past.also_until.end() && earlier <= until->second;
}

std::shared_ptr<Origin> origin_of(u64 operation) {
    const Begun* found = history().find(operation);
    return found != nullptr ? found->origin : nullptr;
}

void forget_writers(u64 address) {
    const Lock lock(history().mutex);
    history().signals.erase(address);
}

void Past::add(const Past& other) {
    all_until = std::max(all_until, other.all_until);
    for (const auto& [timeline, until] : other.also_until) also_until[timeline] = std::max(also_until[timeline], until);
    for (auto each = also_until.begin(); each != also_until.end();)
        each = each->second <= all_until ? also_until.erase(each) : std::next(each);
}

Timeline::Timeline() : number_(++history().timelines) {}

void Timeline::reach(std::shared_ptr<Origin> origin, u64 operation) {
    origin_ = std::move(origin);
    past_.add({operation, {}});
}

u64 Timeline::begin_operation() {
    History& all = history();
    if (all.recent.size() == most_operations) all.recent.pop_front();
    past_.also_until[number_] = all.last + 1;
    all.recent.push_back({number_, past_, origin_});
    if (origin_ != nullptr) origin_->has_begun = true;
    return ++all.last;
}

void Timeline::follow_all(u64 operation) {
    past_.add({last_operation(), {}});
    if (Begun* found = history().find(operation)) found->past = past_;
}

void Timeline::release(u64 address, i64 value) const {
    const Lock lock(history().mutex);
    Released& released = history().signals[address];
    released.value = value;
    released.past.add(past_);
}

void Timeline::acquire(u64 address, i64 value) {
    const Lock lock(history().mutex);
    const auto found = history().signals.find(address);
    // If no packet gave it that value, the host or a kernel did.
    past_.add(found != history().signals.end() && found->second.value == value ? found->second.past : Past{last_operation(), {}});
}

}  // namespace vgpu
