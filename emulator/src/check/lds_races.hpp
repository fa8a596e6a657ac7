// Finds bytes of LDS that one wave changes and another touches, with no barrier between.
// Writes are marked in the tags. Reads are far more common, so they are only logged, and compared with the marks at the next barrier.
#pragma once

#include <vector>

#include "memory/gather.hpp"
#include "run/wave.hpp"

namespace gfxemu {

class LdsRaces {
public:
    void start(const Bytes& tags, unsigned waves);
    // `found` are the tags of the words.
    void read(const Wave& wave, const Instruction& instruction, const Pattern& pattern, const Row* found);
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
        u32 step;
        u8 bytes;
        u8 words;

        bool done() const;
    };

    static void log(std::vector<Entry>& entries, const Wave& wave, const Instruction& instruction, const Pattern& pattern);
    void note_changed(const Pattern& pattern);
    void check_logged_reads();
    void mark_unwaited(const Entry& write);

    Bytes tags_;
    bool shared_ = false;
    // The bytes that may bear a writer's mark.
    u32 first_changed_ = 0;
    u32 end_changed_ = 0;
    std::vector<Entry> reads_;
    std::vector<Entry> writes_;
};

}  // namespace gfxemu
