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

// `found` are the stamps of the word, in which these lanes have met another workgroup.
void report(const Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern, const Stamps& access, unsigned word,
            u64 lanes, bool writes) {
    Workgroup& group = *wave.group;
    // After an atomic, all earlier workgroups have ended or are waiting, and the kernel may know it.
    if (lanes == 0 || group.has_turn()) return;
    const Row& found = access.found[word];
    const auto offset_of = [&](unsigned lane) { return pattern.offsets[lane] + size_t{4} * word; };
    const auto meets_write = [&](size_t lane) { return (found[lane] & (access.bytes[lane] << 4)) != 0; };
    const u64 both_write = writes ? lanes & lanes_where(wave.lanes, meets_write) : 0;
    const unsigned first = lowest_bit(both_write != 0 ? both_write : lanes);
    const Finding finding{Fault::GlobalRace, instruction.address, group.index(), wave.index,
                          format("%s offset %#lx of an allocation, which another workgroup %s in the same launch",
                                 writes ? "writes" : "reads", span.start + offset_of(first), meets_write(first) ? "writes" : "reads")};
    std::vector<RacingWord> words;
    each_bit(lanes, [&](unsigned lane) {
        const u8* const start = span.bytes.data + (offset_of(lane) & ~size_t{3});
        words.push_back(writes ? RacingWord{start, access.bytes[lane], group.index()}
                               : RacingWord{start, field(found[lane], 4, 4), group.launch().stamps().workgroup_of(found[lane] >> 8)});
    });
    // The stamps of a word that is not aligned do not tell all of its bytes.
    const u64 unaligned = lanes & lanes_where(wave.lanes, [&](size_t lane) { return (pattern.offsets[lane] & 3) + pattern.bytes > 4; });
    if ((both_write | unaligned) != 0 || !group.launch().suspects().add(finding, words)) group.findings().add(finding);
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
        report(wave, instruction, span, pattern, access, word, pattern.lanes & signs(racing, wave.lanes), false);
    }
}

void stamp_write(const Wave& wave, const Instruction& instruction, const Pattern& pattern, const Span& span, const Row* old,
                 const Row* values) {
    const Stamps access(wave, pattern, span.stamp_bytes());
    const auto size = u32(low_bits(8 * pattern.bytes));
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
        report(wave, instruction, span, pattern, access, word, racing, true);
    }
}

}  // namespace gfxemu
