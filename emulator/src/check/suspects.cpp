#include "check/suspects.hpp"

#include <algorithm>
#include <utility>

#include "run/workgroup.hpp"

namespace gfxemu {

RacingWords::RacingWords(std::vector<RacingWord> words) : words_(std::move(words)) {
    std::sort(words_.begin(), words_.end(), [](const RacingWord& a, const RacingWord& b) { return a.word < b.word; });
}

bool RacingWords::race(const u8* start, u32 length, const Wave& reader) const {
    const auto is_foreign = [&](const RacingWord& racing) {
        return racing.writer != reader.group->index() || racing.wave.value_or(reader.index) != reader.index;
    };
    auto each = std::partition_point(words_.begin(), words_.end(), [&](const RacingWord& racing) { return racing.word + 4 <= start; });
    for (; each != words_.end() && each->word < start + length; ++each)
        for (unsigned byte = 0; byte < 4 && is_foreign(*each); ++byte)
            if (bit(each->bytes, byte) && u64(each->word + byte - start) < length) return true;
    if (!any_spoiled()) return false;
    const std::lock_guard<std::mutex> lock(mutex_);
    return std::any_of(start, start + length, [&](const u8& byte) { return spoiled_.count(&byte) != 0; });
}

bool RacingWords::note_store(const u8* start, u32 length, bool spoiled) {
    constexpr size_t most_bytes = 1 << 18;
    if (!spoiled && !any_spoiled()) return true;
    const std::lock_guard<std::mutex> lock(mutex_);
    for (const u8* byte = start; byte < start + length; ++byte) {
        if (spoiled)
            spoiled_.insert(byte);
        else
            spoiled_.erase(byte);
    }
    any_spoiled_ = !spoiled_.empty();
    return spoiled_.size() <= most_bytes;
}

bool Suspects::add(const Finding& finding, const std::vector<RacingWord>& words) {
    constexpr size_t most_words = 1 << 21;
    const std::lock_guard<std::mutex> lock(mutex_);
    if (words_ + words.size() > most_words) return false;
    words_ += words.size();
    Suspect& suspect = by_address_.try_emplace(finding.at.address, Suspect{finding, {}}).first->second;
    if (finding.at.workgroup < suspect.finding.at.workgroup) suspect.finding = finding;
    suspect.words.insert(suspect.words.end(), words.begin(), words.end());
    return true;
}

std::vector<Suspect> Suspects::take() {
    std::vector<Suspect> named;
    std::vector<Suspect> unnamed;
    for (auto& entry : std::exchange(by_address_, {})) (entry.second.finding.other ? named : unnamed).push_back(std::move(entry.second));
    if (named.empty()) return unnamed;
    // One whose read is not known adds nothing to those whose read is.
    for (const Suspect& each : unnamed) named[0].words.insert(named[0].words.end(), each.words.begin(), each.words.end());
    return named;
}

}  // namespace gfxemu
