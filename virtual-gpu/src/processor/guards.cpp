#include "processor/guards.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "driver/memory.hpp"
#include "processor/hazards.hpp"

namespace vgpu {
namespace {

// Each costs two system calls whenever packets run.
constexpr size_t most_guards = 64;

struct Pages {
    Guard guard;
    u64 start;
    u64 end;

    bool is_needed() const { return guard.origin->unfinished != 0 && !guard.origin->has_begun; }
    void protect(int protection) const { mprotect(&at<u8>(start), end - start, protection); }
};

struct Guards {
    std::mutex mutex;
    std::vector<Pages> all;
    bool are_lifted = false;
    u64 changes = 0;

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
};

Guards& guards() { return of_this_process<Guards>(); }

struct sigaction earlier_handler;

void report_host(const char* kind, const Allocation& allocation, u64 address, bool writes, const std::optional<Side>& other) {
    const Side host{origin_here(""), the_host};
    // The handler may be on a small stack of its own.
    std::thread([&] {
        const std::string access =
            format("%s offset %lu of an allocation of %lu", writes ? "writes" : "reads", address - allocation.address, allocation.size);
        const std::string why = other ? ", and has not waited for " + with_stream(*other) : ", which is device memory";
        report_hazard({kind, access + why, host, other, allocation});
    }).join();
}

// Says whether the instruction is to be tried again.
bool explain_fault(u64 address, bool writes) {
    const std::optional<Allocation> allocation = memory().asked_at(address / page_bytes * page_bytes);
    if (!allocation) return false;
    if (allocation->kind == MemoryKind::Device) report_host("host-access", *allocation, address, writes, std::nullopt);
    if (allocation->kind != MemoryKind::Pinned) return false;

    Lock lock(guards().mutex);
    const auto is_met = [&](const Pages& pages) {
        return pages.start <= address && address < pages.end && (writes || pages.guard.is_written);
    };
    const auto found = std::find_if(guards().all.begin(), guards().all.end(), is_met);
    // Another thread may have taken the guard away meanwhile.
    thread_local u64 changes_seen = 0;
    if (found == guards().all.end()) return std::exchange(changes_seen, guards().changes) != guards().changes;
    const Guard met = found->guard;
    guards().lift();
    guards().restore_but(is_met);
    lock.unlock();
    // Past the allocation's end, only a wide load of the C library can be meant.
    if (address < allocation->end()) report_host("host-race", *allocation, address, writes, Side{met.origin, met.operation});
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
    if (guards().all.size() >= most_guards) return;
    guards().lift();
    guards().all.push_back(pages);
    guards().restore_but([](const Pages&) { return false; });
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
    const Lock lock(guards().mutex);
    guards().are_lifted = false;
    guards().restore_but([](const Pages&) { return false; });
}

}  // namespace vgpu
