// What the launches of one GPU share.
#pragma once

#include "check/global_races.hpp"
#include "check/undo_log.hpp"
#include "decode/program.hpp"
#include "gfxemu.h"
#include "memory/address_space.hpp"
#include "memory/caches.hpp"
#include "run/thread_pool.hpp"
#include "run/workgroup.hpp"

namespace gfxemu {

struct Device {
    explicit Device(const gfxemu_options& chosen);

    bool checked() const { return options.unchecked == 0; }
    StampRange reserve_stamps(u64 workgroup_count);

    gfxemu_options options;
    Decoder decoder;
    AddressSpace memory;
    Caches caches;
    u64 launches = 0;
    u64 cached_launches = 0;                   // all but the runtime's chores
    mutable std::atomic<bool> tainted{false};  // whether any kernel has left an undefined word
    u32 next_stamp = 1;
    std::array<UndoLog, 2> undo_logs;                    // of the running launch, and of its trial
    std::vector<std::unique_ptr<Workgroup>> workgroups;  // one for each thread, kept for their memory
    ThreadPool pool;
};

}  // namespace gfxemu
