#include "check/lds_races.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/error.hpp"
#include "check/tags.hpp"
#include "run/workgroup.hpp"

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

}  // namespace

bool LdsRaces::Entry::done() const { return ticket < wave->checker->completed(counter_of(*instruction)); }

u64 LdsRaces::Entry::lanes_at(u32 offset) const {
    const u32 length = u32{bytes} * words;
    return lanes & lanes_where(reach_of(lanes), [&](size_t lane) { return offset - offsets[lane] < length; });
}

void LdsRaces::Extent::add(const Pattern& pattern) {
    Row active;
    expand(active, pattern.lanes);
    u32 lowest = ~0U;
    u32 highest = 0;
    for (unsigned lane = 0; lane < max_lanes; ++lane) {
        lowest = std::min(lowest, pattern.offsets[lane] | ~active[lane]);
        highest = std::max(highest, pattern.offsets[lane] & active[lane]);
    }
    first = std::min(first, lowest);
    end = std::max(end, highest + pattern.bytes * pattern.words);
}

void LdsRaces::start(const Bytes& tags, unsigned waves) {
    tags_ = tags;
    shared_ = waves > 1;
    if (changed_by_atomics_.end != 0) atomic_marks_.clear();
    changed_ = changed_by_atomics_ = {};
    reads_.clear();
    writes_.clear();
}

LdsRaces::Entry& LdsRaces::log(std::vector<Entry>& entries, const Access& access) {
    const Pattern& pattern = access.pattern;
    Entry entry;
    each_lane(max_lanes, [&](size_t lane) { entry.offsets[lane] = pattern.offsets[lane]; });
    entry.lanes = pattern.lanes;
    entry.ticket = access.wave.checker->issued(counter_of(access.instruction));
    entry.wave = &access.wave;
    entry.instruction = &access.instruction;
    entry.clock = access.clock;
    entry.step = pattern.step;
    entry.bytes = u8(pattern.bytes);
    entry.words = u8(pattern.words);
    entry.observes = false;
    return entries.emplace_back(entry);
}

LdsRaces::Entry& LdsRaces::log_write(const Access& access) {
    if (writes_.size() >= longest_log) {
        const auto newer_half = writes_.begin() + longest_log / 2;
        writes_.erase(std::remove_if(writes_.begin(), newer_half, std::mem_fn(&Entry::done)), newer_half);
    }
    order_.note_write(access.wave, access.clock);
    return log(writes_, access);
}

bool LdsRaces::judge(const Access& access, unsigned word, u64 lanes, const Row& found, const Row& marked, bool against_atomics) {
    const Wave& wave = access.wave;
    const Instruction& instruction = access.instruction;
    const char* const verb = instruction.meaning->access.direction == Direction::Store ? "writes" : "reads";
    const auto offset_of = [&](unsigned lane) {
        return access.pattern.offsets[lane] + access.pattern.step * word + lowest_bit(marked[lane]) / 8;
    };
    const auto tag_of = [&](unsigned lane) { return field(found[lane], lowest_bit(marked[lane]) / 8 * 8, 8); };
    const auto who = [&](unsigned lane) {
        const u32 writer = tag_of(lane) & tag::writer;
        return writer == tag::several ? "another wave" : format("wave %u", writer - 1);
    };
    const auto race = [&](unsigned lane, const std::string& writer, const std::optional<Spot>& other) {
        const std::string detail = format("%s LDS at %#x, which %s writes with no barrier between", verb, offset_of(lane), writer.c_str());
        wave.group->report({Fault::LdsRace, wave.spot(instruction, u64{1} << lane), detail, other});
        return true;
    };

    const unsigned first = lowest_bit(lanes);
    if ((tag_of(first) & tag::unwaited) != 0) {
        const char* const text = "%s LDS at %#x, but %s passed the barrier with no wait for its write there";
        wave.report(Fault::MissingWait, instruction, format(text, verb, offset_of(first), who(first).c_str()), lanes);
        return true;
    }
    if (wave.group->findings().has(Fault::LdsRace, instruction.address)) return true;
    if (!order_.has_handed_over()) lanes = u64{1} << first;
    for (auto write = writes_.rbegin(); write != writes_.rend(); ++write) {
        const unsigned writer = write->wave->index;
        if (write->is_atomic() != against_atomics || order_.precedes(writer, write->clock, wave.index, access.clock) ||
            order_.precedes(wave.index, access.clock, writer, write->clock))
            continue;
        for (u64 left = lanes; left != 0; left &= left - 1)
            if (const u64 theirs = write->lanes_at(offset_of(lowest_bit(left))); theirs != 0)
                return race(lowest_bit(left), format("wave %u", writer), write->wave->spot(*write->instruction, theirs));
    }
    // The write has left the log.
    return !order_.has_handed_over() && race(first, who(first), {});
}

void LdsRaces::check_read(const Access& access, const Row* found, bool against_atomics) {
    const u32 own = own_mark(access.wave);
    for (unsigned word = 0; word < access.pattern.words; ++word) {
        const Row& tags = found[word];
        Row marked;
        const u64 lanes = access.pattern.lanes & lanes_where(access.wave.lanes, [&](size_t lane) {
                              marked[lane] = against_atomics ? not_by(tags[lane], own) : by_another(tags[lane], own);
                              return marked[lane] != 0;
                          });
        if (lanes != 0 && judge(access, word, lanes, tags, marked, against_atomics)) return;
    }
}

// The wave takes over from the last write of each word, and from the atomics since.
void LdsRaces::observe(const Wave& wave, const Pattern& pattern, const Row& found) {
    const u32 own = own_mark(wave);
    std::optional<u32> last;
    each_bit(pattern.lanes, [&](unsigned lane) {
        const u32 offset = pattern.offsets[lane];
        const bool by_atomics = offset < changed_by_atomics_.end && atomic_marks_[offset] != 0;
        if (std::exchange(last, offset) == offset || (!by_atomics && not_by(found[lane], own) == 0)) return;
        for (auto write = writes_.rbegin(); write != writes_.rend(); ++write) {
            if (write->lanes_at(offset) == 0) continue;
            order_.hand_over(write->wave->index, write->clock, wave.index);
            if (!write->is_atomic() || write->observes) return;
        }
    });
}

void LdsRaces::read(const Wave& wave, const Instruction& instruction, const Pattern& pattern, const Row* found) {
    if (!shared_) return;
    if (instruction.role() == Role::Poll) return observe(wave, pattern, found != nullptr ? *found : zeros);
    const Access access{wave, instruction, pattern, order_.tick()};
    if (changed_.end != 0 && found != nullptr) check_read(access, found, false);
    if (reads_.size() == longest_log) check_logged_reads();
    log(reads_, access);
}

void LdsRaces::atomic(const Wave& wave, const Instruction& instruction, const Pattern& pattern, const Row* found) {
    if (!shared_) return;
    // It is logged as a read too, to meet plain writes.
    if (instruction.role() != Role::Poll) read(wave, instruction, pattern, found);
    // Only a counter or a lock hands over, and no histogram.
    const u32 first = pattern.offsets[lowest_bit(pattern.lanes)];
    const bool observes = instruction.result.present() &&
                          (instruction.role() == Role::Poll ||
                           lanes_passing(pattern.lanes, [&](size_t lane) { return pattern.offsets[lane] == first; }) == pattern.lanes);
    if (observes) observe(wave, pattern, *found);
    log_write({wave, instruction, pattern, order_.tick()}).observes = observes;

    if (atomic_marks_.size() < tags_.size + tags_.slack) atomic_marks_.resize(tags_.size + tags_.slack);
    const u32 own = own_mark(wave);
    each_bit(pattern.lanes, [&](unsigned lane) {
        for (u32 word = 0; word < pattern.words; ++word) {
            u8* const marks = &atomic_marks_[pattern.offsets[lane] + 4 * word];
            write_as(marks, not_by(read_as<u32>(marks), own) != 0 ? tag::in_each_byte(tag::several) : own);
        }
    });
    changed_by_atomics_.add(pattern);
}

void LdsRaces::write(const Wave& wave, const Instruction& instruction, const Pattern& pattern, const Bytes& data, const Row* values,
                     const Row* fresh) {
    if (!shared_) return scatter(tags_, fresh, pattern);
    const Access access{wave, instruction, pattern, order_.tick()};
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
            Row marked;
            each_lane(wave.lanes, [&](size_t lane) { marked[lane] = not_by(tags[lane], own); });
            judge(access, word, racing, tags, marked, false);
        }
        each_lane(wave.lanes, [&](size_t lane) {
            const u32 shared = tags[lane] | (not_by(tags[lane], own) >> 6) * tag::several;
            tags[lane] = changes(lane) ? fresh[word][lane] | own : shared;
        });
    }
    scatter(tags_, found, pattern);
    changed_.add(pattern);
    log_write(access);
}

void LdsRaces::check_logged_reads(const Extent& extent, const Bytes& marks, bool against_atomics) {
    for (size_t index = 0; extent.end != 0 && index < reads_.size(); ++index) {
        const Entry& read = reads_[index];
        if (against_atomics && (read.is_atomic() || read.instruction->role() == Role::Guess)) continue;
        const u32 length = read.step * (read.words - 1U) + read.bytes;
        Row offsets;
        each_lane(max_lanes, [&](size_t lane) { offsets[lane] = read.offsets[lane]; });
        const u64 near = read.lanes & lanes_where(max_lanes, [&, first = extent.first, end = extent.end](size_t lane) {
                             return (offsets[lane] + length > first) & (offsets[lane] < end);
                         });
        if (near == 0) continue;
        const Pattern pattern{offsets, near, read.bytes, read.words, read.step};
        Row found[4];
        gather(found, marks, pattern);
        check_read({*read.wave, *read.instruction, pattern, read.clock}, found, against_atomics);
    }
}

void LdsRaces::check_logged_reads() {
    check_logged_reads(changed_, tags_, false);
    check_logged_reads(changed_by_atomics_, {atomic_marks_.data(), tags_.size, tags_.slack}, true);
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
    changed_.add(pattern);
}

void LdsRaces::barrier() {
    check_logged_reads();
    u8* const tags = tags_.data;
    for (size_t offset = changed_.first, end = changed_.end; offset < end; ++offset) tags[offset] &= tag::undefined;
    if (changed_by_atomics_.end != 0) std::fill(&atomic_marks_[changed_by_atomics_.first], &atomic_marks_[changed_by_atomics_.end], 0);
    changed_ = changed_by_atomics_ = {};
    for (const Entry& write : writes_)
        if (write.wave->state != WaveState::Ended && !write.is_atomic() && !write.done()) mark_unwaited(write);
    writes_.clear();
}

}  // namespace gfxemu
