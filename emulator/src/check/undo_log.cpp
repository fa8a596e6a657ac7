#include "check/undo_log.hpp"

#include <algorithm>
#include <vector>

namespace gfxemu {
namespace {

// A row of offsets follows it, and then one for each word.
struct Overwrite {
    Bytes memory;
    u64 lanes;
    u32 bytes;
    u32 words;

    size_t row_size() const { return size_t{4} * reach_of(lanes); }
    size_t start_of(unsigned word) const { return sizeof(Overwrite) + row_size() * (1 + word); }
    size_t size() const { return start_of(words); }
};

}  // namespace

bool UndoLog::note(const Bytes& memory, const Pattern& pattern, const Row* old) {
    const Overwrite head{memory, pattern.lanes, pattern.bytes, pattern.words};
    size_t start = used_.load(std::memory_order_relaxed);
    do {
        if (start + head.size() > capacity) return false;
    } while (!used_.compare_exchange_weak(start, start + head.size()));
    u8* const entry = pages_.data() + start;
    write_as(entry, head);
    std::memcpy(entry + sizeof head, pattern.offsets.lane, head.row_size());
    for (unsigned word = 0; word < head.words; ++word) std::memcpy(entry + head.start_of(word), old[word].lane, head.row_size());
    return true;
}

void UndoLog::trade(bool backwards) {
    std::vector<u8*> entries;
    for (size_t at = 0; at < used_; at += read_as<Overwrite>(entries.back()).size()) entries.push_back(pages_.data() + at);
    if (backwards) std::reverse(entries.begin(), entries.end());
    for (u8* const entry : entries) {
        const auto head = read_as<Overwrite>(entry);
        Row offsets{};
        Row logged[4] = {};
        Row current[4] = {};
        std::memcpy(offsets.lane, entry + sizeof head, head.row_size());
        const Pattern pattern{offsets, head.lanes, head.bytes, head.words};
        gather(current, head.memory, pattern);
        for (unsigned word = 0; word < head.words; ++word) {
            std::memcpy(logged[word].lane, entry + head.start_of(word), head.row_size());
            std::memcpy(entry + head.start_of(word), current[word].lane, head.row_size());
        }
        scatter(head.memory, logged, pattern);
    }
}

}  // namespace gfxemu
