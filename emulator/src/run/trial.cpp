// Settles a launch's suspects. A trial runs the launch again from its start, with everything defined but the racing bytes, and with no
// leniency in how undefined values spread. If none reaches an address or a branch, or stays in global memory, no result can change.
#include <algorithm>

#include "run/launch.hpp"

namespace gfxemu {

void Launch::note_overwrite(const Span& span, const Pattern& pattern, const Row* old) {
    if (!undoable_.load(std::memory_order_relaxed)) return;
    // Memory with no stamps is mapped only while the launch runs.
    if (!span.has_stamps() || !undo_log().note(span.bytes, pattern, old)) forbid_undoing();
}

void Launch::forbid_undoing() {
    if (is_trial()) fail(GFXEMU_FINDING, "a trial must leave no trace");
    undoable_ = false;
}

bool Launch::are_harmless(const Suspect* first, const Suspect* end) {
    std::vector<RacingWord> words;
    std::for_each(first, end, [&](const Suspect& suspect) { words.insert(words.end(), suspect.words.begin(), suspect.words.end()); });
    RacingWords racing(std::move(words));
    gfxemu_dispatch again = dispatch_;
    again.name = name_.c_str();
    Launch trial(device_, again, &racing);
    trial.start();
    trial.resume_until_stalled();
    trial.undo_log().undo();
    return !trial.failure_ && trial.parked_.empty() && !racing.any_spoiled();
}

void Launch::settle_suspects() {
    constexpr size_t most_trials = 8;
    const std::vector<Suspect> suspects = suspects_.take();
    if (suspects.empty()) return;
    const bool can_try = undoable_ && !failure_;
    if (can_try) undo_log().undo();
    if (!can_try || !are_harmless(suspects.data(), suspects.data() + suspects.size())) {
        const bool one_by_one = can_try && suspects.size() > 1 && suspects.size() <= most_trials;
        bool blamed = false;
        for (const Suspect& suspect : suspects) {
            // If no other is to blame, the last one must be.
            const bool may_be_cleared = one_by_one && (blamed || &suspect != &suspects.back());
            if (may_be_cleared && are_harmless(&suspect, &suspect + 1)) continue;
            findings_.add(suspect.finding);
            blamed = true;
        }
    }
    if (can_try) undo_log().redo();
}

}  // namespace gfxemu
