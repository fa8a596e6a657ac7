#include "run/workgroup.hpp"

#include <algorithm>
#include <utility>

#include "base/float_mode.hpp"
#include "run/dispatch.hpp"
#include "run/launch.hpp"

namespace gfxemu {
namespace {

constexpr unsigned idle_rounds_before_parking = 4;
// Even if what its waves see keeps changing.
constexpr unsigned most_polling_rounds = 256;

}  // namespace

bool Workgroup::run() {
    u64 last_seen = 0;
    for (unsigned idle_rounds = 0, polling_rounds = 0; idle_rounds < idle_rounds_before_parking && polling_rounds < most_polling_rounds;) {
        std::array<unsigned, 4> counts{};
        for (Wave* wave : order_) {
            if (wave->state == WaveState::Polling) wave->state = WaveState::Running;
            if (wave->state == WaveState::Running) run_wave(*wave);
            ++counts[size_t(wave->state)];
        }
        const auto count = [&](WaveState state) { return counts[size_t(state)]; };
        if (count(WaveState::Running) + count(WaveState::Polling) != 0) {
            const bool all_poll = count(WaveState::Running) == 0;
            polling_rounds = all_poll ? polling_rounds + 1 : 0;
            const u64 seen = fingerprint();
            idle_rounds = std::exchange(last_seen, seen) == seen && all_poll ? idle_rounds + 1 : 0;
            continue;
        }
        if (checked_) {
            lds_races_.barrier();
            ordering_.barrier();
        }
        if (count(WaveState::Ended) == waves_) return true;
        for (Wave* wave : order_)
            if (wave->state == WaveState::AtBarrier) wave->state = WaveState::Running;
    }
    // Later workgroups get the unit's caches now, so this one goes on without.
    parked_ = true;
    caches_ = nullptr;
    return false;
}

void Workgroup::run_wave(Wave& wave) {
    Program& program = launch_->program();
    wave.host_control = 0;
    try {
        while (wave.state == WaveState::Running) {
            const Block& block = *wave.block;
            wave.pc = block.end;
            instructions_ += block.machine_instructions;
            cost.add(block.kinds);
            run_block(wave, block);
            wave.instruction = nullptr;
            if (wave.state == WaveState::Ended) return;
            enter(wave, program.follow(block, wave.pc));
            if (instructions_ >= next_check_in_) {
                next_check_in_ = instructions_ + time_slice;
                return launch_->check_in(index_);
            }
        }
    } catch (const Error& error) {
        const Instruction* instruction = std::exchange(wave.instruction, nullptr);
        const u64 address = instruction != nullptr ? instruction->address : wave.block->address;
        throw Error(error.status(), launch_->place_of(address) + ": " + error.what());
    }
}

void Workgroup::enter(Wave& wave, const Block* block) const {
    const Descriptor& kernel = launch_->descriptor();
    if (block != nullptr && block->vgprs <= kernel.vgprs && block->accumulators <= kernel.accumulators) {
        wave.block = block;
        return;
    }
    Instruction culprit;
    if (block == nullptr) {
        culprit.address = wave.block->instructions.empty() ? u32(wave.block->address) : wave.block->instructions.back().address;
        wave.abandon(Fault::IllegalInstruction, culprit, format("goes on at %#lx, where there is no code", wave.pc));
    }
    wave.block = block;
    const auto beyond = [&](const Operand& operand) {
        const unsigned limit = operand.reg < vgpr::accumulators ? kernel.vgprs : vgpr::accumulators + kernel.accumulators;
        return operand.place == Place::Vector && operand.reg < vgpr::spare && limit < unsigned{operand.reg} + operand.count;
    };
    for (const Instruction& instruction : block->instructions)
        if (beyond(instruction.result) || std::any_of(instruction.source.begin(), instruction.source.end(), beyond))
            wave.abandon(Fault::OutOfBounds, instruction,
                         format("uses a register beyond the %u that the kernel has", kernel.vgprs + kernel.accumulators));
}

const Allocation* Workgroup::look_up(u64 address) {
    const Allocation* allocation = launch_->find(address);
    if (allocation != nullptr) recent_[oldest_recent_++ % recent_.size()] = allocation;
    return allocation;
}

void Workgroup::forget_allocations() {
    static const Allocation* const nothing = new Allocation;
    recent_.fill(nothing);
}

u64 Workgroup::fingerprint() const {
    u64 sum = 0;
    for (const Wave* wave : order_) sum = scramble(sum + u64(wave->state) + wave->last_polls[0] + (wave->awaited_arrivals << 32));
    return sum;
}

u64 Workgroup::full_fingerprint() const {
    u64 sum = 0;
    for (const Wave* wave : order_) {
        sum = scramble(sum + wave->pc);
        if (wave->state != WaveState::Polling) continue;
        for (const u32 word : wave->s) sum = scramble(sum + word);
        for (unsigned reg = 0; reg < launch_->descriptor().vgprs; ++reg)
            for (unsigned lane = 0; lane < wave->lanes; lane += 2) sum = scramble(sum + read_as<u64>(&wave->v[reg][lane]));
    }
    return sum;
}

u64 Workgroup::waiting_at() const {
    const auto found = std::find_if(order_.begin(), order_.end(), [](const Wave* wave) { return wave->state == WaveState::Polling; });
    const Wave& wave = found != order_.end() ? **found : *order_.front();
    return wave.polled_at != 0 ? wave.polled_at : wave.pc;
}

UnitCaches* Workgroup::enter_caches() {
    if (caches_ == nullptr && !parked_) caches_ = launch_->wait_for_caches(index_);
    return caches_;
}

void Workgroup::take_turn() {
    if (!has_turn_) launch_->wait_for_turn(index_);
    has_turn_ = true;
}

void Workgroup::interrupt_host() {
    launch_->forbid_undoing();
    launch_->order().operation().talks = true;
    take_turn();
    const gfxemu_options& options = launch_->device().options;
    const DefaultFloatMode mode;
    if (options.on_interrupt != nullptr) options.on_interrupt(options.user);
}

void Workgroup::report(const Finding& finding) {
    if (finding.fault == Fault::UndefinedValue && launch_->is_trial()) throw Error(GFXEMU_FINDING, finding.detail);
    findings_.add(finding);
}

}  // namespace gfxemu
