#include "processor/tallies.hpp"

#include <map>
#include <tuple>

#include "common/report.hpp"
#include "findings/libraries.hpp"

namespace vgpu {
namespace {

static_assert(std::size(activity::Tally{}.counts) == GFXEMU_COUNTS);

// A kernel has one for each size of block and of LDS, since those decide how many of its waves fit.
struct Tallies {
    std::map<std::tuple<std::string, u64, u32, u32>, activity::Tally*> by_launch;
};

activity::Tally& open_tally(const std::string& kernel, u64 code, u32 threads, const gfxemu_packet& packet, unsigned lanes) {
    activity::Shared& shared = activity::shared();
    const u64 index = std::min<u64>(__atomic_fetch_add(&shared.tallies_used, 1, __ATOMIC_RELAXED), activity::overflow);
    if (index == activity::overflow) return shared.tallies[index];
    const std::shared_ptr<Library> library = library_at(code);
    const KernelFacts facts = (library && library->metadata ? library->metadata->of(kernel) : std::nullopt).value_or(KernelFacts{});
    report("tally", format("%lu\t%u\t%u\t%u\t%lu\t%lu\t%lu\t%lu\t", index, threads, lanes, packet.lds_bytes, facts.vgprs, facts.sgprs,
                           facts.spilled_vgprs, facts.spilled_sgprs) +
                        kernel + '\t' + demangled(kernel) + '\t' + (library ? library->file : ""));
    return shared.tallies[index];
}

}  // namespace

activity::Tally& count_launch(const std::string& kernel, u64 code, const gfxemu_packet& packet, unsigned lanes) {
    const u32 threads = u32{packet.block[0]} * packet.block[1] * packet.block[2];
    activity::Tally*& tally = of_this_process<Tallies>().by_launch[{kernel, code, threads, packet.lds_bytes}];
    if (tally == nullptr) tally = &open_tally(kernel, code, threads, packet, lanes);
    __atomic_fetch_add(&tally->launches, 1, __ATOMIC_RELAXED);
    return *tally;
}

void count_cost(activity::Tally& tally, const gfxemu_outcome& outcome) {
    for (size_t kind = 0; kind < GFXEMU_COUNTS; ++kind) __atomic_fetch_add(&tally.counts[kind], outcome.counts[kind], __ATOMIC_RELAXED);
}

}  // namespace vgpu
