// Races of a read with a write. Such a race is harmless if the value that is read is dropped, as a GEMM's tile drops the rows past the
// matrix's edge. So it is only a suspect until the launch has ended, and a trial has followed the value: see run/trial.cpp.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <unordered_set>

#include "run/wave.hpp"

namespace gfxemu {

// Bytes of an aligned word that one wave writes while another reads them.
struct RacingWord {
    static constexpr u64 nobody = ~u64{0};

    const u8* word;                  // in the host's memory
    u32 bytes;                       // a bit for each
    u64 writer;                      // a workgroup, or nobody of this launch
    std::optional<unsigned> wave{};  // if the reader is of the same workgroup
};

// The bytes of global memory that a trial takes for undefined. It is for any thread.
class RacingWords {
public:
    explicit RacingWords(std::vector<RacingWord> words);
    // Whether anyone but the reader writes one of these bytes, or one holds what came of such a byte.
    bool race(const u8* start, u32 length, const Wave& reader) const;
    // Says whether there was room.
    bool note_store(const u8* start, u32 length, bool spoiled);
    bool any_spoiled() const { return any_spoiled_.load(std::memory_order_relaxed); }

private:
    std::vector<RacingWord> words_;
    mutable std::mutex mutex_;
    std::unordered_set<const u8*> spoiled_;
    std::atomic<bool> any_spoiled_{false};
};

struct Suspect {
    Finding finding;
    std::vector<RacingWord> words;
};

class Suspects {
public:
    // On any thread. Says whether there was room.
    bool add(const Finding& finding, const std::vector<RacingWord>& words);
    // One for each instruction, in the order of their addresses.
    std::vector<Suspect> take();

private:
    std::mutex mutex_;
    std::map<u64, Suspect> by_address_;
    size_t words_ = 0;
};

}  // namespace gfxemu
