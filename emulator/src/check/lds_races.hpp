// Finds bytes of LDS that one wave changes and another touches, with no barrier or flag between.
// Writes are marked in the tags. Reads are far more common, so they are only logged, and compared with the marks at the next barrier.
// Only where they meet is the log searched, for the other side and for whether a flag orders the two.
#pragma once

#include <vector>

#include "check/ordering.hpp"
#include "memory/gather.hpp"

namespace gfxemu {

class LdsRaces {
public:
    explicit LdsRaces(GroupOrder& order) : order_(order) {}

    void start(const Bytes& tags, unsigned waves);
    // `found` are the tags of the words.
    void read(const Wave& wave, const Instruction& instruction, const Pattern& pattern, const Row* found);
    void atomic(const Wave& wave, const Instruction& instruction, const Pattern& pattern, const Row* found);
    // Called before `data` is changed. `fresh` holds the tags for the new words, without their writer.
    void write(const Wave& wave, const Instruction& instruction, const Pattern& pattern, const Bytes& data, const Row* values,
               const Row* fresh);
    void barrier();

private:
    struct Entry {
        std::array<u32, max_lanes> offsets;
        u64 lanes;
        u64 ticket;  // its place in the wave's queue
        const Wave* wave;
        const Instruction* instruction;
        u32 clock;
        u32 step;
        u8 bytes;
        u8 words;
        bool observes;  // It has taken over from all that wrote its word before.

        bool done() const;
        bool is_atomic() const { return instruction->meaning->access.direction == Direction::Atomic; }
        // The lanes that touch this byte. Its words must be adjacent.
        u64 lanes_at(u32 offset) const;
    };

    // The bytes that may bear a mark.
    struct Extent {
        u32 first = ~0U;
        u32 end = 0;

        void add(const Pattern& pattern);
    };

    // One wave's access, when it is judged.
    struct Access {
        const Wave& wave;
        const Instruction& instruction;
        const Pattern& pattern;
        u32 clock;
    };

    Entry& log(std::vector<Entry>& entries, const Access& access);
    Entry& log_write(const Access& access);
    void observe(const Wave& wave, const Pattern& pattern, const Row& found);
    void check_read(const Access& access, const Row* found, bool against_atomics);
    // `marked` has 0x40 in each byte of the word at which a lane has met another wave. Says whether that is a race.
    bool judge(const Access& access, unsigned word, u64 lanes, const Row& found, const Row& marked, bool against_atomics);
    void check_logged_reads(const Extent& extent, const Bytes& marks, bool against_atomics);
    void check_logged_reads();
    void mark_unwaited(const Entry& write);

    GroupOrder& order_;
    Bytes tags_;
    bool shared_ = false;
    Extent changed_;
    // Atomics have marks of their own, as they race with reads but not with each other.
    std::vector<u8> atomic_marks_;
    Extent changed_by_atomics_;
    std::vector<Entry> reads_;
    std::vector<Entry> writes_;
};

}  // namespace gfxemu
