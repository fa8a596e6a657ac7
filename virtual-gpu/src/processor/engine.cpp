#include "processor/engine.hpp"

#include <cstdio>
#include <numeric>

#include "common/host.hpp"
#include "common/report.hpp"
#include "common/symbols.hpp"
#include "driver/events.hpp"
#include "processor/hazards.hpp"
#include "processor/limits.hpp"
#include "processor/names.hpp"
#include "processor/tallies.hpp"
#include "processor/touches.hpp"

namespace vgpu {
namespace {

struct Engines {
    std::map<u32, Engine> by_index;
};

struct ShortArguments {
    std::mutex mutex;
    std::map<std::string, u32> bytes;
};

u32 argument_bytes_of(const std::string& kernel) {
    auto& known = of_this_process<ShortArguments>();
    const Lock lock(known.mutex);
    const auto found = known.bytes.find(kernel);
    return found != known.bytes.end() ? found->second : 0;
}

u32 number_setting(const char* variable) { return u32(std::strtoul(setting(variable).c_str(), nullptr, 10)); }

gfxemu_range for_emulator(const Range& range, const Card& card) {
    return {range.address,
            range.size,
            range.memory,
            range.card_address,
            u32(range.device_only_of == &card),
            range.states(),
            u32{range.is_fine_grained}};
}

Shape blocks_of(const gfxemu_packet& packet) {
    const auto blocks = [&](int axis) { return packet.block[axis] != 0 ? (packet.grid[axis] - 1) / packet.block[axis] + 1 : 0; };
    return {blocks(0), blocks(1), blocks(2)};
}

void log_launch(const std::string& name, const gfxemu_packet& packet, u32 static_lds) {
    static std::FILE* const log = std::fopen(setting("GFXFORGE_LAUNCH_LOG").c_str(), "ae");
    if (log == nullptr) return;
    const Shape block{packet.block[0], packet.block[1], packet.block[2]};
    std::fprintf(log, "%s %s %s %u\n", name.c_str(), blocks_of(packet).text().c_str(), block.text().c_str(),
                 packet.lds_bytes - std::min(packet.lds_bytes, static_lds));
    std::fflush(log);
}

void on_progress(void*, u64 done) {
    activity::Page& page = activity::page();
    if (done != page.workgroups_done) page.advanced_at = activity::now();
    page.workgroups_done = done;
}

void show_start(const Running& kernel) {
    activity::Page& page = activity::page();
    page.workgroups_done = 0;
    page.workgroups = kernel.workgroups;
    page.advanced_at = activity::now();
    std::snprintf(page.kernel, sizeof page.kernel, "%s", kernel.name.c_str());
}

void show_end(const Running& kernel, const gfxemu_outcome& outcome) {
    static const bool tracing = setting("GFXFORGE_EMULATOR_TRACE") == "1";
    activity::Page& page = activity::page();
    page.kernel[0] = '\0';
    page.advanced_at = activity::now();
    if (kernel.is_chore) return;
    __atomic_fetch_add(&page.launches, 1, __ATOMIC_RELAXED);
    count_cost(*kernel.tally, outcome);
    const u64 instructions = std::accumulate(outcome.counts, outcome.counts + GFXEMU_MEMORY_BYTES, u64{0});
    if (tracing) std::fprintf(stderr, "emulated %lu instructions of %s\n", instructions, kernel.name.c_str());
}

}  // namespace

Engine& engine_of(const Card& card) { return of_this_process<Engines>().by_index.try_emplace(card.index, card).first->second; }

// The emulator says "KERNEL at ADDRESS, `INSTRUCTION`: WHO WAITS".
Finding deadlock_of(const Running& kernel) {
    const std::string& words = kernel.wait;
    Side side{origin_of(kernel.operation), "", kernel.name, library_at(kernel.code)};
    const size_t address = words.find(" at 0x");
    const size_t start = words.find('`');
    const size_t end = words.find("`: ");
    if (address > start || start >= end || end == std::string::npos) return {"deadlock", words, side};
    side.address = std::strtoull(&words[address + 4], nullptr, 16);
    side.instruction = words.substr(start + 1, end - start - 1);
    return {"deadlock", words.substr(end + 3) + " for a write that nothing makes", side};
}

void note_argument_bytes(const std::string& kernel, u32 bytes) {
    auto& known = of_this_process<ShortArguments>();
    const Lock lock(known.mutex);
    // Earlier launches may still be waiting, and none must lose what it was given.
    known.bytes[kernel] = std::max(known.bytes[kernel], bytes);
}

bool Engine::start_emulator() {
    if (emulator_ != nullptr) return true;
    const std::string decoder = loaded_library("libamd_comgr");
    gfxemu_options options{};
    options.processor = card_.processor.c_str();
    options.generation = card_.generation.c_str();
    options.decoder = decoder.empty() ? nullptr : decoder.c_str();
    options.lds_bytes = card_.lds_bytes;
    options.sram_ecc = u32{card_.sram_ecc};
    options.compute_units = card_.compute_units;
    options.scattered = number_setting("GFXFORGE_EMULATOR_SCATTER");
    options.threads = number_setting("GFXFORGE_EMULATOR_THREADS");
    options.unchecked = u32(!checking());
    options.seed = std::strtoull(setting("GFXFORGE_EMULATOR_SEED").c_str(), nullptr, 10);
    options.user = this;
    options.on_finding = [](void* self, const gfxemu_finding* found) {
        static_cast<Engine*>(self)->findings_.push_back(finding_of(*found));
    };
    options.is_ordered = [](void*, u64 earlier, u64 later) { return int{is_ordered(earlier, later)}; };
    options.on_progress = on_progress;
    options.on_interrupt = [](void*) { events().call_host(); };
    options.on_miss = [](void* self, u64 address, gfxemu_range* answer) {
        return static_cast<Engine*>(self)->serve_miss(address, *answer);
    };
    if (gfxemu_device_create(&options, &emulator_) != GFXEMU_OK) report_once("lack", gfxemu_error());
    return emulator_ != nullptr;
}

void Engine::update_memory() {
    missed_.clear();
    if (memory().version() == version_mapped_) return;
    version_mapped_ = memory().version();
    Ranges now = memory().reachable(card_);
    const auto is_same = [](const Ranges& ranges, const Range& range) {
        const auto found = ranges.find(range.address);
        return found != ranges.end() && found->second == range;
    };
    for (const auto& [address, range] : mapped_) {
        if (is_same(now, range)) continue;
        gfxemu_memory_unmap(emulator_, address);
        forget_kernels_in(range.handle);
    }
    for (const auto& [address, range] : now) {
        if (is_same(mapped_, range)) continue;
        const gfxemu_range added = for_emulator(range, card_);
        if (gfxemu_memory_map(emulator_, &added) != GFXEMU_OK)
            report_once("lack", format("the emulator cannot map an allocation: %s", gfxemu_error()));
    }
    mapped_ = std::move(now);
}

int Engine::serve_miss(u64 address, gfxemu_range& answer) {
    std::optional<Range> found = memory().mapped_at(card_, address);
    if (!found) return 0;
    // The runtime's own kernels may use whole pages. So may any, on a page that only xnack brings.
    const bool is_plain_page = found->handle == 0 && !memory().is_shared(card_, address);
    if (!runs_chore_ && !is_plain_page) {
        const Ranges now = memory().reachable(card_);
        const Range* exact = range_holding(now, address);
        if (exact == nullptr) return 0;
        found = *exact;
    }
    missed_.push_back(*found);
    answer = for_emulator(*found, card_);
    return 1;
}

unsigned Engine::lanes_of(const gfxemu_packet& packet) {
    constexpr u64 properties_offset = 56;
    return card_.major >= 10 && bit(memory().read<u16>(card_, packet.descriptor + properties_offset), 10) ? 32 : 64;
}

Ending Engine::run(const gfxemu_packet& packet, u64 queue, u64 index, Timeline& timeline, Running& kernel) {
    if (!start_emulator()) return Ending::BadCode;
    update_memory();
    gfxemu_outcome outcome{};
    gfxemu_status status = GFXEMU_OK;
    if (kernel.waiting != nullptr) {
        runs_chore_ = kernel.is_chore;
        timeline.follow_all(kernel.operation);
        status = gfxemu_resume(kernel.waiting, &outcome);
    } else {
        const Shape blocks = blocks_of(packet);
        kernel.name = kernel_name(card_, packet.descriptor);
        kernel.is_chore = runs_chore_ = is_chore(kernel.name);
        kernel.code = code_base(card_, packet.descriptor);
        kernel.operation = timeline.begin_operation();
        // hipStreamWaitValue32 and its kin order streams through a word of memory, which is no race.
        const bool is_stream_operation = kernel.is_chore && kernel.name.find("streamOps") != std::string::npos;
        if (is_stream_operation) timeline.follow_all(std::exchange(kernel.operation, 0));
        kernel.workgroups = u64{blocks.x} * blocks.y * blocks.z;
        if (!kernel.is_chore) {
            if (packet.lds_bytes > card_.lds_bytes) {
                report_once("fault", launched_with(kernel.name, too_much_lds(packet.lds_bytes, card_.lds_bytes)));
                return Ending::TooMuchLds;
            }
            // The runtime lets some such launches through, and the card then leaves blocks out.
            if (card_.major >= 12 && is_too_tall(blocks)) report_once("fault", launched_with(kernel.name, too_tall(blocks)));
            report_once("kernel", kernel.name);
            kernel.tally = &count_launch(kernel.name, kernel.code, packet, lanes_of(packet));
            log_launch(kernel.name, packet, memory().read<u32>(card_, packet.descriptor));
            if (emulating() && card_.generation_is_guessed)
                report_once("lack", format("the emulator does not know %s, whose entry gives no generation", card_.processor.c_str()));
            if (!emulating() || card_.generation_is_guessed) return Ending::Ended;
        }
        const char* chore = !kernel.is_chore ? nullptr : kernel.name.find("fill") != std::string::npos ? "a fill" : "a copy";
        const gfxemu_dispatch dispatch{packet, queue, index, kernel.name.c_str(), argument_bytes_of(kernel.name), chore, kernel.operation};
        show_start(kernel);
        status = gfxemu_launch(emulator_, &dispatch, &outcome);
    }
    kernel.waiting = outcome.waiting;
    if (kernel.waiting == nullptr || outcome.stuck == 0) {
        kernel.stuck_since.reset();
    } else if (!kernel.stuck_since) {
        kernel.stuck_since = Clock::now();
        kernel.wait = gfxemu_error();
    }
    report_findings(outcome);
    if (kernel.waiting != nullptr || outcome.talked != 0) forget_touches();
    if (kernel.waiting != nullptr) return Ending::Waiting;
    meet_host(kernel);
    show_end(kernel, outcome);
    return conclude(status, outcome, kernel);
}

void Engine::meet_host(const Running& kernel) {
    const std::shared_ptr<Origin> origin = origin_of(kernel.operation);
    // A host that does not wait now may be polling, for a flag whose atomic store looks like any other.
    if (kernel.is_chore || origin == nullptr || host().waits == 0) return;
    for (const Touch& touch : touches_since(*origin)) {
        const gfxemu_access access{kernel.operation, the_host, touch.address, 1, u32{touch.writes}};
        gfxemu_memory_meet(emulator_, &access);
        for (const Finding& race : std::exchange(findings_, {}))
            if (race.other) report_host_race(touch, *race.other);
    }
}

Ending Engine::conclude(gfxemu_status status, const gfxemu_outcome& outcome, const Running& kernel) const {
    switch (status) {
        case GFXEMU_TRAP:
            report_assertion({"assertion", gfxemu_error(), {origin_of(kernel.operation), "", kernel.name, library_at(kernel.code)}});
            report("settled", "");
            return Ending::Trapped;
        case GFXEMU_BAD_KERNEL:
        case GFXEMU_BAD_REQUEST: report_once("fault", gfxemu_error()); return Ending::BadCode;
        case GFXEMU_DEADLINE:
        case GFXEMU_UNSUPPORTED: report_once("lack", format("the emulator cannot run a kernel: %s", gfxemu_error())); return Ending::Ended;
        case GFXEMU_OK:
        case GFXEMU_FINDING: break;
    }
    if (!kernel.is_chore) report_once("computed", "");
    // A card says nothing of a race, or of an access that stays in a page. The program goes on, and its numbers are judged too.
    if (outcome.strayed == 0 || memory().mapped_at(card_, outcome.stray_address)) return Ending::Ended;
    // It is not the program that leaves the later launches undone.
    report("settled", "");
    events().report_fault(card_.gpu_id, outcome.stray_address);
    return Ending::Faulted;
}

void Engine::abandon(Running& kernel) {
    if (kernel.waiting == nullptr) return;
    gfxemu_abandon(std::exchange(kernel.waiting, nullptr));
    kernel.stuck_since.reset();
    show_end(kernel, {});
}

void Engine::note_read(u64 address, u64 size) {
    if (emulator_ == nullptr) return;
    update_memory();
    gfxemu_memory_read(emulator_, address, size);
    report_findings();
}

void Engine::note_access(const gfxemu_access& access, bool is_own) {
    if (is_own ? !start_emulator() : emulator_ == nullptr) return;
    update_memory();
    gfxemu_memory_access(emulator_, &access);
    report_findings();
}

void note_access(const Card& by, const gfxemu_access& access) {
    if (!checking()) return;
    for (const Card& card : cards()) engine_of(card).note_access(access, &card == &by);
}

void Engine::report_findings(const gfxemu_outcome& outcome) {
    const std::optional<Allocation> freed = outcome.strayed != 0 ? memory().freed_at(outcome.stray_address) : std::nullopt;
    for (Finding& finding : std::exchange(findings_, {})) {
        if (freed && finding.kind == "out-of-bounds" && !finding.allocation) finding.allocation = freed;
        // What a copy carries to the host is found in the runtime's staging buffer, which means nothing to the program.
        if (runs_chore_ && !finding.side.symbol.empty() && finding.kind != "stream-race") finding.allocation.reset();
        report_hazard(finding);
    }
}

}  // namespace vgpu
