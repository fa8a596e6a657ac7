#include "processor/guards.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <csignal>

#include "driver/memory.hpp"
#include "processor/touches.hpp"

namespace vgpu {
namespace {

// Each costs two system calls whenever packets run.
constexpr size_t most_guards = 64;

struct Pages {
    Guard guard;
    u64 start;
    u64 end;

    bool is_kernels() const { return *guard.operation == '\0'; }
    bool is_needed() const { return guard.origin->unfinished != 0 && !guard.origin->has_begun; }
    void protect(int protection) const { mprotect(&at<u8>(start), end - start, protection); }
};

// Bounds on the pages that kernels' guards have ever taken.
std::atomic<u64> lowest_guarded{~u64{0}};
std::atomic<u64> highest_guarded{0};

struct Guards {
    std::mutex mutex;
    std::vector<Pages> all;
    bool are_lifted = false;
    u64 changes = 0;
    // The last kernel that was given some of the host's memory. It may wait there, and so hold later work back.
    std::shared_ptr<Origin> listener;

    void lift() {
        for (const Pages& pages : all) pages.protect(PROT_READ | PROT_WRITE);
        changes += all.size();
    }

    template <class Unwanted>
    void restore_but(Unwanted unwanted) {
        all.erase(std::remove_if(all.begin(), all.end(), [&](const Pages& pages) { return !pages.is_needed() || unwanted(pages); }),
                  all.end());
        // Where two overlap, the stricter one wins.
        for (const bool written : {false, true})
            for (const Pages& pages : all)
                if (!are_lifted && pages.guard.is_written == written) pages.protect(written ? PROT_NONE : PROT_READ);
    }

    void add(const Pages& pages) {
        if (all.size() >= most_guards) return;
        lift();
        all.push_back(pages);
        restore_but([](const Pages&) { return false; });
    }
};

Guards& guards() { return of_this_process<Guards>(); }

struct sigaction earlier_handler;

// Says whether the instruction is to be tried again.
bool explain_fault(u64 address, bool writes) {
    const std::optional<Allocation> allocation = memory().asked_at(address / page_bytes * page_bytes);
    if (!allocation) return false;
    Touch touch{*allocation, address, writes, origin_here("")};
    if (allocation->kind == MemoryKind::Device) report_host_access(touch);
    if (allocation->kind != MemoryKind::Pinned && allocation->kind != MemoryKind::Managed) return false;

    Lock lock(guards().mutex);
    const auto is_met = [&](const Pages& pages) {
        return pages.start <= address && address < pages.end && (writes || pages.guard.is_written);
    };
    const auto found = std::find_if(guards().all.begin(), guards().all.end(), is_met);
    // Another thread may have taken the guard away meanwhile.
    thread_local u64 changes_seen = 0;
    if (found == guards().all.end()) return std::exchange(changes_seen, guards().changes) != guards().changes;
    touch.work = {found->guard.origin, found->guard.operation};
    const bool is_certain = !found->is_kernels() && (guards().listener == nullptr || guards().listener->unfinished == 0);
    guards().lift();
    guards().restore_but(is_met);
    lock.unlock();
    // Past the allocation's end, only a wide load of the C library can be meant.
    if (address < allocation->end()) is_certain ? report_host_race(touch, touch.work) : keep_touch(touch);
    return true;
}

void on_fault(int signal, siginfo_t* info, void* context) {
    const int reason = errno;
    const bool is_sent = info->si_code <= 0;
    const bool writes = bit(u64(static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_ERR]), 1);
    const bool is_cured = !is_sent && explain_fault(address_of(info->si_addr), writes);
    errno = reason;
    if (is_cured) return;
    if (earlier_handler.sa_handler != SIG_DFL && earlier_handler.sa_handler != SIG_IGN)
        return earlier_handler.sa_sigaction(signal, info, context);
    sigaction(signal, &earlier_handler, nullptr);
    if (is_sent) raise(signal);
}

// A handler that came later would take a guard for a crash.
bool is_watching() {
    struct sigaction now{};
    return sigaction(SIGSEGV, nullptr, &now) == 0 && now.sa_sigaction == on_fault;
}

}  // namespace

void watch_host() {
    static std::once_flag once;
    std::call_once(once, [] {
        struct sigaction ours{};
        ours.sa_sigaction = on_fault;
        ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
        sigaction(SIGSEGV, &ours, &earlier_handler);
    });
}

void guard(const Guard& asked) {
    const std::optional<Allocation> allocation = memory().asked_at(asked.address);
    if (!allocation || allocation->kind != MemoryKind::Pinned) return;
    const u64 end = asked.address + asked.size;
    const Pages pages{asked, round_up(asked.address, page_bytes),
                      end == allocation->end() ? round_up(end, page_bytes) : end / page_bytes * page_bytes};
    if (pages.start >= pages.end || !pages.is_needed() || !is_watching()) return;
    const Lock lock(guards().mutex);
    guards().add(pages);
}

void guard_arguments(const Card& card, const gfxemu_packet& packet, const std::shared_ptr<Origin>& origin) {
    constexpr u64 size_in_descriptor = 8;
    const u64 end = packet.arguments + memory().read<u32>(card, packet.descriptor + size_in_descriptor);
    for (u64 place = packet.arguments; place + 8 <= std::min(end, packet.arguments + page_bytes); place += 8) {
        const u64 pointer = memory().read<u64>(card, place);
        const std::optional<Allocation> allocation = memory().asked_at(pointer);
        if (!allocation || !allocation->is_programs) continue;
        const Lock lock(guards().mutex);
        guards().listener = origin;
        const u64 page = round_up(pointer, page_bytes);
        const bool has_own_pages = allocation->kind == MemoryKind::Pinned || allocation->kind == MemoryKind::Managed;
        if (!has_own_pages || page >= allocation->end()) continue;
        lowest_guarded = std::min<u64>(lowest_guarded, page);
        highest_guarded = std::max<u64>(highest_guarded, page);
        const auto same = std::find_if(guards().all.begin(), guards().all.end(), [&](const Pages& pages) {
            return pages.is_kernels() && pages.start == page && pages.guard.origin->stream == origin->stream;
        });
        if (same != guards().all.end())
            same->guard.origin = origin;
        else if (is_watching())
            guards().add({{page, page_bytes, true, "", origin}, page, page + page_bytes});
    }
}

void unguard_for_system(u64 address, u64 size) {
    if (address + size <= lowest_guarded || address >= highest_guarded + page_bytes) return;
    const auto is_met = [&](const Pages& pages) { return pages.is_kernels() && pages.start < address + size && address < pages.end; };
    const Lock lock(guards().mutex);
    if (std::none_of(guards().all.begin(), guards().all.end(), is_met)) return;
    guards().lift();
    guards().restore_but(is_met);
}

void unguard(u64 allocation) {
    const u64 end = memory().asked_at(allocation).value_or(Allocation{}).end();
    const Lock lock(guards().mutex);
    guards().lift();
    guards().restore_but([&](const Pages& pages) { return allocation <= pages.start && pages.start < end; });
}

LiftedGuards::LiftedGuards() {
    const Lock lock(guards().mutex);
    guards().lift();
    guards().are_lifted = true;
}

LiftedGuards::~LiftedGuards() {
    settle_touches();
    const Lock lock(guards().mutex);
    guards().are_lifted = false;
    guards().restore_but([](const Pages&) { return false; });
}

}  // namespace vgpu
