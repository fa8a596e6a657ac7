#include "processor/engine.hpp"

#include <cstdio>

#include "common/elf.hpp"
#include "common/report.hpp"
#include "common/symbols.hpp"
#include "driver/events.hpp"
#include "harness/activity.hpp"
#include "processor/limits.hpp"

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
    return {range.address, range.size, range.memory, range.card_address, u32(range.device_only_of == &card)};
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

void on_finding(void*, const gfxemu_finding* found) {
    report_once("hazard",
                format("%s in kernel %s at %#lx, `%s`: %s", found->kind, found->kernel, found->address, found->instruction, found->detail));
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

void show_end(const Running& kernel, u64 instructions) {
    static const bool tracing = setting("GFXFORGE_EMULATOR_TRACE") == "1";
    activity::Page& page = activity::page();
    page.kernel[0] = '\0';
    page.advanced_at = activity::now();
    if (kernel.is_chore) return;
    __atomic_fetch_add(&page.launches, 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&page.instructions, instructions, __ATOMIC_RELAXED);
    if (tracing) std::fprintf(stderr, "emulated %lu instructions of %s\n", instructions, kernel.name.c_str());
}

}  // namespace

Engine& engine_of(const Card& card) { return of_this_process<Engines>().by_index.try_emplace(card.index, card).first->second; }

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
    options.unchecked = u32(!emulating() || setting("GFXFORGE_EMULATOR_CHECKER") == "0");
    options.seed = std::strtoull(setting("GFXFORGE_EMULATOR_SEED").c_str(), nullptr, 10);
    options.user = this;
    options.on_finding = on_finding;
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
    const auto has = [](const Ranges& ranges, const Range& range) {
        const auto found = ranges.find(range.address);
        return found != ranges.end() && found->second == range;
    };
    for (const auto& [address, range] : mapped_) {
        if (has(now, range)) continue;
        gfxemu_memory_unmap(emulator_, address);
        names_.erase(range.handle);
    }
    for (const auto& [address, range] : now)
        if (const gfxemu_range added = for_emulator(range, card_);
            !has(mapped_, range) && gfxemu_memory_map(emulator_, &added) != GFXEMU_OK)
            report_once("lack", format("the emulator cannot map an allocation: %s", gfxemu_error()));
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

// The loader copies a code object's header and dynamic symbols too. ROCr's own copy kernels have neither.
std::string Engine::name_of(u64 descriptor) {
    const Range* code = range_holding(mapped_, descriptor);
    if (code == nullptr) return format("(at %#lx)", descriptor);
    const auto [names, is_new] = names_.try_emplace(code->handle);
    if (const Bytes bytes{code->memory, code->size}; is_new && bytes.begins(ELFMAG)) {
        try {
            names->second = Elf(bytes, Elf::Form::Loaded).kernels();
        } catch (const Damage& damage) {
            report_once("fault", "a loaded code object " + damage.problem);
        }
    }
    if (names->second.empty() && !Bytes{code->memory, code->size}.begins(ELFMAG)) return "__amd_rocr_copy";
    const auto name = names->second.find(descriptor - code->address);
    return name != names->second.end() ? name->second : format("(at %#lx)", descriptor - code->address);
}

unsigned Engine::lanes_of(const gfxemu_packet& packet) {
    constexpr u64 properties_offset = 56;
    const u64 address = packet.descriptor + properties_offset;
    const std::optional<Range> code = memory().mapped_at(card_, address);
    return card_.major >= 10 && code && bit(gfxemu::read_as<u16>(code->memory + (address - code->address)), 10) ? 32 : 64;
}

Ending Engine::run(const gfxemu_packet& packet, u64 queue, u64 index, Running& kernel) {
    if (!start_emulator()) return Ending::BadCode;
    update_memory();
    gfxemu_outcome outcome{};
    gfxemu_status status = GFXEMU_OK;
    if (kernel.waiting != nullptr) {
        runs_chore_ = kernel.is_chore;
        status = gfxemu_resume(kernel.waiting, &outcome);
    } else {
        const Shape blocks = blocks_of(packet);
        kernel.name = name_of(packet.descriptor);
        kernel.is_chore = runs_chore_ = starts_with(kernel.name, "__amd_roc");
        kernel.workgroups = u64{blocks.x} * blocks.y * blocks.z;
        if (!kernel.is_chore) {
            if (packet.lds_bytes > card_.lds_bytes) {
                report_once("fault", launched_with(kernel.name, too_much_lds(packet.lds_bytes, card_.lds_bytes)));
                return Ending::TooMuchLds;
            }
            // The runtime lets some such launches through, and the card then leaves blocks out.
            if (card_.major >= 12 && is_too_tall(blocks)) report_once("fault", launched_with(kernel.name, too_tall(blocks)));
            report_once("kernel", kernel.name);
            const Range* code = range_holding(mapped_, packet.descriptor);
            log_launch(kernel.name, packet, code != nullptr ? gfxemu::read_as<u32>(code->memory + (packet.descriptor - code->address)) : 0);
            if (emulating() && card_.generation_is_guessed)
                report_once("lack", format("the emulator does not know %s, whose entry gives no generation", card_.processor.c_str()));
            if (!emulating() || card_.generation_is_guessed) return Ending::Ended;
        }
        const char* chore = !kernel.is_chore ? nullptr : kernel.name.find("fill") != std::string::npos ? "a fill" : "a copy";
        const gfxemu_dispatch dispatch{packet, queue, index, kernel.name.c_str(), argument_bytes_of(kernel.name), chore};
        show_start(kernel);
        status = gfxemu_launch(emulator_, &dispatch, &outcome);
    }
    kernel.waiting = outcome.waiting;
    if (kernel.waiting != nullptr) return Ending::Waiting;
    show_end(kernel, outcome.instructions);
    return conclude(status, outcome, kernel);
}

Ending Engine::conclude(gfxemu_status status, const gfxemu_outcome& outcome, const Running& kernel) const {
    switch (status) {
        case GFXEMU_TRAP: report_once("assertion", gfxemu_error()); return Ending::Trapped;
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
    events().report_fault(card_.gpu_id, outcome.stray_address);
    return Ending::Faulted;
}

void Engine::abandon(Running& kernel) {
    if (kernel.waiting == nullptr) return;
    gfxemu_abandon(std::exchange(kernel.waiting, nullptr));
    show_end(kernel, 0);
}

void Engine::note_read(u64 address, u64 size) {
    if (emulator_ == nullptr) return;
    update_memory();
    gfxemu_memory_read(emulator_, address, size);
}

}  // namespace vgpu
