#include "check/global_races.hpp"

#include "base/error.hpp"
#include "run/launch.hpp"
#include "run/workgroup.hpp"

namespace gfxemu {
namespace {

// The stamps of an access. Of a word that is not aligned, only the first part is stamped.
class Stamps {
public:
    Stamps(const Wave& wave, const Pattern& pattern, const Bytes& stamps)
        : several(wave.group->launch().stamps().several),
          own(wave.group->launch().stamps().of_workgroup(wave.group->index())),
          stamps_(stamps) {
        const auto touched = u32(low_bits(pattern.bytes));
        each_lane(wave.lanes, [&](size_t lane) {
            aligned_[lane] = pattern.offsets[lane] & ~3U;
            bytes[lane] = (touched << (pattern.offsets[lane] & 3)) & 15;
        });
        gather(found, stamps, {aligned_, pattern.lanes, 4, pattern.words});
    }

    bool foreign(u32 stamp) const { return (stamp >> 8 >= several) & (stamp >> 8 != own); }
    u32 own_bytes(u32 stamp) const { return stamp >> 8 == own ? stamp : own << 8; }

    void replace(unsigned word, const Row& fresh, u64 lanes) const {
        if (lanes != 0) scatter({stamps_.data + size_t{4} * word, stamps_.size}, &fresh, {aligned_, lanes, 4, 1});
    }

    Row found[4];
    Row bytes;
    const u32 several;
    const u32 own;

private:
    Row aligned_;
    const Bytes stamps_;
};

void report(const Wave& wave, const Instruction& instruction, const char* verb, u64 offset, u32 stamp) {
    // After an atomic, all earlier workgroups have ended or are waiting, and the kernel may know it.
    if (wave.group->has_turn()) return;
    wave.report(Fault::GlobalRace, instruction,
                format("%s offset %#lx of an allocation, which another workgroup %s in the same launch", verb, offset,
                       (stamp & 0xf0) != 0 ? "writes" : "reads"));
}

}  // namespace

void stamp_read(const Wave& wave, const Instruction& instruction, const Pattern& pattern, const Span& span) {
    const Stamps access(wave, pattern, span.stamp_bytes());
    for (unsigned word = 0; word < pattern.words; ++word) {
        const Row& found = access.found[word];
        Row fresh;
        Row racing;
        Row changed;
        each_lane(wave.lanes, [&](size_t lane) {
            const u32 stamp = found[lane];
            const u32 bytes = access.bytes[lane];
            const u32 foreign = stamp & all_or_none(access.foreign(stamp));
            const u32 if_read = (foreign & bytes) != 0 ? (access.several << 8) | (foreign & bytes) : access.own_bytes(stamp) | bytes;
            racing[lane] = all_or_none((foreign & (bytes << 4)) != 0);
            fresh[lane] = (foreign & 0xf0) != 0 ? stamp : if_read;
            changed[lane] = all_or_none(fresh[lane] != stamp);
        });
        access.replace(word, fresh, pattern.lanes & signs(changed, wave.lanes));
        if (const u64 lanes = pattern.lanes & signs(racing, wave.lanes); lanes != 0)
            report(wave, instruction, "reads", span.start + pattern.offsets[lowest_bit(lanes)] + size_t{4} * word,
                   found[lowest_bit(lanes)]);
    }
}

void stamp_write(const Wave& wave, const Instruction& instruction, const Pattern& pattern, const Span& span, const Row* values) {
    const Stamps access(wave, pattern, span.stamp_bytes());
    const auto size = u32(low_bits(8 * pattern.bytes));
    Row old[4];
    gather(old, span.bytes, pattern);
    for (unsigned word = 0; word < pattern.words; ++word) {
        const Row& found = access.found[word];
        // Writing the value that is there already can change no result.
        const u64 changing =
            pattern.lanes & lanes_where(wave.lanes, [&](size_t lane) { return ((old[word][lane] ^ values[word][lane]) & size) != 0; });
        Row fresh;
        const u64 racing = changing & lanes_where(wave.lanes, [&](size_t lane) {
                               fresh[lane] = access.own_bytes(found[lane]) | (access.bytes[lane] << 4);
                               return access.foreign(found[lane]) & ((found[lane] & (access.bytes[lane] * 0x11)) != 0);
                           });
        access.replace(word, fresh, changing);
        if (racing != 0)
            report(wave, instruction, "writes", span.start + pattern.offsets[lowest_bit(racing)] + size_t{4} * word,
                   found[lowest_bit(racing)]);
    }
}

}  // namespace gfxemu
