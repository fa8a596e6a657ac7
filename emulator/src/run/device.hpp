// What the launches of one GPU share.
#pragma once

#include "check/history.hpp"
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

    gfxemu_options options;
    Decoder decoder;
    AddressSpace memory;
    Caches caches;
    u64 launches = 0;
    u64 cached_launches = 0;  // all but the runtime's chores
    History history{memory};
    std::array<UndoLog, 2> undo_logs;                    // of the running launch, and of its trial
    std::vector<std::unique_ptr<Workgroup>> workgroups;  // one for each thread, kept for their memory
    ThreadPool pool;
};

}  // namespace gfxemu
