#include "check/lds_races.hpp"

#include <algorithm>
#include <functional>

#include "base/error.hpp"
#include "check/registers.hpp"
#include "check/tags.hpp"

namespace gfxemu {
namespace {

constexpr size_t longest_log = 1 << 14;
constexpr u32 writers = tag::in_each_byte(tag::writer);

// 0x40 in each byte that is not zero. No byte may be above 0x3f.
constexpr u32 nonzero_bytes(u32 word) { return (word + writers) & tag::in_each_byte(0x40); }

// Marks the bytes that were written by anyone but this wave.
constexpr u32 not_by(u32 tags, u32 own) { return nonzero_bytes(tags & writers) & nonzero_bytes((tags ^ own) & writers); }

// A wave may read a value that several wrote, as we cannot tell that it was not among them.
constexpr u32 by_another(u32 tags, u32 own) { return not_by(tags, own) & nonzero_bytes(~tags & writers); }

u32 own_mark(const Wave& wave) { return tag::in_each_byte(u8(wave.index + 1)); }

Counter counter_of(const Instruction& instruction) { return instruction.meaning->form == Form::Buffer ? Counter::Memory : Counter::Lds; }

void report(const Wave& wave, const Instruction& instruction, const char* verb, u32 offset, u32 tags, u32 marked) {
    const unsigned byte = lowest_bit(marked) / 8;
    const u32 found = field(tags, 8 * byte, 8);
    const u32 writer = found & tag::writer;
    const std::string who = writer == tag::several ? "another wave" : format("wave %u", writer - 1);
    if ((found & tag::unwaited) != 0)
        wave.report(Fault::MissingWait, instruction,
                    format("%s LDS at %#x, but %s passed the barrier with no wait for its write there", verb, offset + byte, who.c_str()));
    else
        wave.report(Fault::LdsRace, instruction,
                    format("%s LDS at %#x, which %s writes with no barrier between", verb, offset + byte, who.c_str()));
}

void check_read(const Wave& wave, const Instruction& instruction, const Pattern& pattern, const Row* found) {
    const u32 own = own_mark(wave);
    for (unsigned word = 0; word < pattern.words; ++word) {
        const Row& tags = found[word];
        const u64 racing = pattern.lanes & lanes_where(wave.lanes, [&](size_t lane) { return by_another(tags[lane], own) != 0; });
        if (racing == 0) continue;
        const unsigned lane = lowest_bit(racing);
        return report(wave, instruction, "reads", pattern.offsets[lane] + pattern.step * word, tags[lane], by_another(tags[lane], own));
    }
}

}  // namespace

bool LdsRaces::Entry::done() const { return ticket < wave->checker->completed(counter_of(*instruction)); }

void LdsRaces::start(const Bytes& tags, unsigned waves) {
    tags_ = tags;
    shared_ = waves > 1;
    first_changed_ = tags.size;
    end_changed_ = 0;
    reads_.clear();
    writes_.clear();
}

void LdsRaces::log(std::vector<Entry>& entries, const Wave& wave, const Instruction& instruction, const Pattern& pattern) {
    Entry entry;
    each_lane(max_lanes, [&](size_t lane) { entry.offsets[lane] = pattern.offsets[lane]; });
    entry.lanes = pattern.lanes;
    entry.ticket = wave.checker->issued(counter_of(instruction));
    entry.wave = &wave;
    entry.instruction = &instruction;
    entry.step = pattern.step;
    entry.bytes = u8(pattern.bytes);
    entry.words = u8(pattern.words);
    entries.push_back(entry);
}

void LdsRaces::read(const Wave& wave, const Instruction& instruction, const Pattern& pattern, const Row* found) {
    if (!shared_) return;
    if (end_changed_ != 0 && found != nullptr) check_read(wave, instruction, pattern, found);
    if (reads_.size() == longest_log) check_logged_reads();
    log(reads_, wave, instruction, pattern);
}

void LdsRaces::note_changed(const Pattern& pattern) {
    Row active;
    expand(active, pattern.lanes);
    u32 lowest = ~0U;
    u32 highest = 0;
    for (unsigned lane = 0; lane < max_lanes; ++lane) {
        lowest = std::min(lowest, pattern.offsets[lane] | ~active[lane]);
        highest = std::max(highest, pattern.offsets[lane] & active[lane]);
    }
    first_changed_ = std::min(first_changed_, lowest);
    end_changed_ = std::max(end_changed_, highest + pattern.bytes * pattern.words);
}

void LdsRaces::write(const Wave& wave, const Instruction& instruction, const Pattern& pattern, const Bytes& data, const Row* values,
                     const Row* fresh) {
    if (!shared_) return scatter(tags_, fresh, pattern);
    Row old[4];
    Row found[4];
    gather(old, data, pattern);
    gather(found, tags_, pattern);
    const u32 own = own_mark(wave);
    const u32 size = tag::in_each_byte(0xff, pattern.bytes);
    for (unsigned word = 0; word < pattern.words; ++word) {
        Row& tags = found[word];
        // Writing the value that is there already can change no result.
        const auto changes = [&](size_t lane) {
            return (((old[word][lane] ^ values[word][lane]) & size) |
                    (tags[lane] & ~fresh[word][lane] & tag::in_each_byte(tag::undefined))) != 0;
        };
        const u64 racing =
            pattern.lanes & lanes_where(wave.lanes, [&](size_t lane) { return changes(lane) & (not_by(tags[lane], own) != 0); });
        if (racing != 0) {
            const unsigned lane = lowest_bit(racing);
            report(wave, instruction, "writes", pattern.offsets[lane] + 4 * word, tags[lane], not_by(tags[lane], own));
        }
        each_lane(wave.lanes, [&](size_t lane) {
            const u32 shared = tags[lane] | (not_by(tags[lane], own) >> 6) * tag::several;
            tags[lane] = changes(lane) ? fresh[word][lane] | own : shared;
        });
    }
    scatter(tags_, found, pattern);
    note_changed(pattern);

    if (writes_.size() == longest_log)
        writes_.erase(std::remove_if(writes_.begin(), writes_.end(), std::mem_fn(&Entry::done)), writes_.end());
    log(writes_, wave, instruction, pattern);
}

void LdsRaces::check_logged_reads() {
    for (size_t index = 0; end_changed_ != 0 && index < reads_.size(); ++index) {
        const Entry& read = reads_[index];
        const u32 length = read.step * (read.words - 1U) + read.bytes;
        Row offsets;
        each_lane(max_lanes, [&](size_t lane) { offsets[lane] = read.offsets[lane]; });
        const u64 near = read.lanes & lanes_where(max_lanes, [&](size_t lane) {
                             return (offsets[lane] + length > first_changed_) & (offsets[lane] < end_changed_);
                         });
        if (near == 0) continue;
        const Pattern pattern{offsets, near, read.bytes, read.words, read.step};
        Row found[4];
        gather(found, tags_, pattern);
        check_read(*read.wave, *read.instruction, pattern, found);
    }
    reads_.clear();
}

// Such a write may land after the barrier, so it counts there as well.
void LdsRaces::mark_unwaited(const Entry& write) {
    Row offsets;
    each_lane(max_lanes, [&](size_t lane) { offsets[lane] = write.offsets[lane]; });
    const Pattern pattern{offsets, write.lanes, write.bytes, write.words};
    const u32 mark = own_mark(*write.wave) | tag::in_each_byte(tag::unwaited);
    Row tags[4];
    gather(tags, tags_, pattern);
    for (unsigned word = 0; word < write.words; ++word)
        each_lane(max_lanes, [&](size_t lane) { tags[word][lane] = (tags[word][lane] & tag::in_each_byte(tag::undefined)) | mark; });
    scatter(tags_, tags, pattern);
    note_changed(pattern);
}

void LdsRaces::barrier() {
    check_logged_reads();
    u8* const tags = tags_.data;
    for (size_t offset = first_changed_, end = end_changed_; offset < end; ++offset) tags[offset] &= tag::undefined;
    first_changed_ = tags_.size;
    end_changed_ = 0;
    for (const Entry& write : writes_)
        if (write.wave->state != WaveState::Ended && !write.done()) mark_unwaited(write);
    writes_.clear();
}

}  // namespace gfxemu
