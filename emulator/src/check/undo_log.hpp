// What a launch overwrote in global memory, so that it can be run again from its start.
#pragma once

#include <atomic>

#include "base/pages.hpp"
#include "memory/gather.hpp"

namespace gfxemu {

class UndoLog {
public:
    void clear() { used_ = 0; }
    // On any thread, before the memory is changed. Says whether there was room.
    bool note(const Bytes& memory, const Pattern& pattern, const Row* old);
    // These trade the log's contents for the memory's, so each reverses the other.
    void undo() { trade(true); }
    void redo() { trade(false); }

private:
    static constexpr size_t capacity = 128 << 20;

    void trade(bool backwards);

    Pages pages_{capacity};
    std::atomic<size_t> used_{0};
};

}  // namespace gfxemu
