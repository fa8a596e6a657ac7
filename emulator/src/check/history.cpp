#include "check/history.hpp"

#include "memory/address_space.hpp"

namespace gfxemu {

History::Operations History::begin(const std::shared_ptr<Operation>& operation, const gfxemu_options& options) {
    constexpr size_t most_recent = 1024;
    const bool continues =
        !recent_.empty() && recent_.back()->id == operation->id && operation->program == nullptr && recent_.back()->serial == serials_;
    operation->serial = continues ? serials_ : ++serials_;
    operation->first_event = next_;
    if (operation->id == 0 || options.is_ordered == nullptr) return {};
    if (continues) return beside_last_;

    const auto is_ordered = [&](const Operation& earlier) {
        return earlier.id == operation->id || options.is_ordered(options.user, earlier.id, operation->id) != 0;
    };
    Operations beside;
    const auto ask_about = [&](const auto& candidates) {
        for (const auto& earlier : candidates)
            if (earlier->serial >= recent_.front()->serial && !is_ordered(*earlier)) beside.push_back(earlier);
    };
    // What is ordered before the last one is then ordered before this one too.
    if (!recent_.empty() && is_ordered(*recent_.back()))
        ask_about(beside_last_);
    else
        ask_about(recent_);
    if (recent_.size() == most_recent) recent_.pop_front();
    recent_.push_back(operation);
    return beside_last_ = beside;
}

u64 History::reserve(u64 count) {
    constexpr u64 step = 1 << 16;
    // A stamp has 27 bits of the number, so none may grow much older than this.
    constexpr u64 lifetime = 1 << 25;
    const u64 first = next_.fetch_add(count);
    const auto passes = [&](u64 multiple) { return (first + count) / multiple != first / multiple; };
    if (passes(step) && first + 2 * step > capacity) forget_before(first + 2 * step - capacity);
    if (passes(lifetime)) {
        forget_before(first);
        memory_.clear_stamps();
    }
    return first;
}

void History::forget_before(u64 event) {
    for (u64 old = oldest_; old < event && !oldest_.compare_exchange_weak(old, event);) {
    }
}

}  // namespace gfxemu
