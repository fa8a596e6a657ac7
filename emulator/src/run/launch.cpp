#include "run/launch.hpp"

#include <algorithm>
#include <utility>

#include "base/float_mode.hpp"

namespace gfxemu {
namespace {

constexpr u64 most_work_items = 1024;
constexpr u32 default_stack_bytes = 16 << 10;
constexpr u32 lds_granule = 512;
constexpr size_t most_parked = 2048;  // more than any GPU holds at once
constexpr u64 largest_batch = 16;

}  // namespace

Launch::Launch(Kernel& kernel, const gfxemu_dispatch& dispatch)
    : kernel_(kernel),
      device_(kernel.module.device),
      dispatch_(dispatch),
      program_(kernel.module.program(kernel.descriptor.lanes)),
      positions_(device_.pool.threads()) {
    const char* name = kernel.name.c_str();
    u64 work_items = 1;
    for (unsigned axis = 0; axis < 3; ++axis) {
        if (dispatch.block[axis] == 0 || dispatch.grid[axis] == 0) fail(GFXEMU_BAD_REQUEST, "%s is launched with a size of zero", name);
        work_items *= dispatch.block[axis];
        if (work_items > most_work_items) fail(GFXEMU_BAD_REQUEST, "%s is launched with more than 1024 work-items in a workgroup", name);
        counts_[axis] = (dispatch.grid[axis] - 1) / dispatch.block[axis] + 1;
        if (__builtin_mul_overflow(workgroups_, counts_[axis], &workgroups_) || workgroups_ >> 62 != 0)
            fail(GFXEMU_BAD_REQUEST, "%s is launched with too many workgroups", name);
    }
    const u64 lds = u64{descriptor().lds_bytes} + dispatch.dynamic_lds;
    if (lds > max_lds_bytes) fail(GFXEMU_BAD_REQUEST, "%s is launched with %lu bytes of LDS, and there are %u", name, lds, max_lds_bytes);
    const u64 stack = dispatch.dynamic_stack != 0 ? dispatch.dynamic_stack : default_stack_bytes;
    const u64 scratch = descriptor().scratch_bytes + (descriptor().dynamic_stack ? stack : 0);
    if (scratch > max_scratch_bytes) fail(GFXEMU_BAD_REQUEST, "%s is launched with a larger stack than there is", name);

    lds_bytes_ = u32(round_up(lds, lds_granule));
    scratch_bytes_ = u32(round_up(scratch, 16));
    device_.set_arguments(dispatch.arguments, dispatch.arguments_size);
    stamps_ = device_.reserve_stamps(workgroups_);
    entry_ = program_.block_at(descriptor().entry);
    fill_packet();
}

void Launch::fill_packet() {
    DispatchMemory::Packet& packet = device_.dispatch.packet;
    packet = {};
    packet.dimensions = 3;
    std::copy_n(dispatch_.block, 3, packet.block);
    std::copy_n(dispatch_.grid, 3, packet.grid);
    packet.scratch_bytes = scratch_bytes_;
    packet.lds_bytes = descriptor().lds_bytes + dispatch_.dynamic_lds;
    packet.arguments = reinterpret_cast<u64>(device_.dispatch.arguments.data());
}

std::array<u32, 3> Launch::position_of(u64 workgroup) const {
    if (workgroup < counts_[0]) return {u32(workgroup), 0, 0};
    const u64 row = workgroup / counts_[0];
    return {u32(workgroup % counts_[0]), u32(row % counts_[1]), u32(row / counts_[1])};
}

void Launch::run() {
    if (device_.options.scattered != 0) device_.caches.renumber(scramble(scramble(device_.options.seed) + device_.counters.launches));
    device_.caches.begin_launch(device_.memory);
    if (workgroups_ == 1)
        work(0);
    else
        device_.pool.run([this](unsigned worker) { work(worker); });
    {
        const DefaultFloatMode mode;
        resume_parked(0);
    }
    // How far the other workgroups got depends on the threads.
    if (failure_) device_.caches.clear();
    device_.caches.end_launch(device_.memory, kernel_.name);
    conclude();
}

void Launch::work(unsigned worker) {
    const DefaultFloatMode mode;
    std::unique_ptr<Workgroup>& group = device_.workgroups[worker];
    std::atomic<u64>& position = positions_[worker].workgroup;
    u64 instructions = 0;
    // Before claiming any, so that no workgroup is ever claimed and unaccounted for.
    position = next_.load();
    for (u64 index = 0, end = 0;; ++index) {
        if (index == end) {
            // Neighbours share cache lines. But if they take turns, a batch would keep the other threads waiting.
            const u64 left = workgroups_ - std::min(workgroups_, next_.load(std::memory_order_relaxed));
            const u64 batch = takes_turns_ || end == 0 ? 1 : std::clamp<u64>(left / (8 * positions_.size()), 1, largest_batch);
            index = next_.fetch_add(batch);
            end = index + batch;
        }
        if (index >= std::min(workgroups_, first_failed_.load())) break;
        position.store(index, std::memory_order_release);
        if (group == nullptr) group = std::make_unique<Workgroup>();
        if (advance(*group, index)) {
            instructions += group->instructions();
        } else {
            parked_.push_back(std::exchange(group, nullptr));
            resume_parked(most_parked);
        }
    }
    position = nobody;
    instructions_ += instructions;
}

bool Launch::advance(Workgroup& group, std::optional<u64> start_as) {
    try {
        if (start_as) group.start(*this, *start_as);
        if (!start_as || *start_as % largest_batch == 0) check_in(group.index());
        if (!group.run()) {
            group.take_turn();
            return false;
        }
    } catch (const Cancelled&) {
        return true;
    } catch (const Error& error) {
        record_failure(group.index(), error);
    } catch (const std::bad_alloc&) {
        record_failure(group.index(), Error(GFXEMU_UNSUPPORTED, "the emulator ran out of memory in " + kernel_.name));
    }
    if (!group.findings().all().empty()) {
        const std::lock_guard<std::mutex> lock(mutex_);
        for (const Finding& finding : group.findings().all()) findings_.add(finding);
    }
    return true;
}

void Launch::resume_parked(size_t until) {
    while (parked_.size() > until) {
        std::unique_ptr<Workgroup> group = std::move(parked_.front());
        parked_.pop_front();
        if (advance(*group, std::nullopt))
            instructions_ += group->instructions();
        else
            parked_.push_back(std::move(group));
    }
}

void Launch::wait_for_turn(u64 workgroup) {
    constexpr unsigned patience = 200;
    if (!takes_turns_) takes_turns_ = true;
    const auto earlier = [&](const Position& position) { return position.workgroup < workgroup; };
    for (unsigned tries = 0; std::any_of(positions_.begin(), positions_.end(), earlier); ++tries) {
        if (tries < patience)
            std::this_thread::yield();
        else
            std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    if (first_failed_ < workgroup) throw Cancelled();
}

UnitCaches* Launch::wait_for_caches(u64 workgroup) {
    const u64 units = device_.caches.units();
    if (units == 0) return nullptr;
    if (workgroup >= units) wait_for_turn(workgroup - units + 1);
    return &device_.caches.of(workgroup);
}

void Launch::check_in(u64 workgroup) {
    if (first_failed_ < workgroup) throw Cancelled();
    const gfxemu_options& options = device_.options;
    const double seconds = std::chrono::duration<double>(Clock::now() - started_).count();
    const u64 done = std::min(workgroups_, next_.load(std::memory_order_relaxed));
    if (options.deadline_seconds > 0 && seconds > options.deadline_seconds)
        fail(GFXEMU_DEADLINE, "the kernel did not end in %g s, with %lu of its %lu workgroups started", options.deadline_seconds, done,
             workgroups_);
    if (options.on_progress != nullptr && i64(seconds) > seconds_reported_ && seconds_reported_.exchange(i64(seconds)) < i64(seconds)) {
        const DefaultFloatMode mode;
        options.on_progress(options.user, kernel_.name.c_str(), workgroup, workgroups_);
    }
}

std::string Launch::place_of(u64 address) const {
    return format("%s at %#lx, `%s`", kernel_.name.c_str(), address, program_.text_at(address).c_str());
}

void Launch::record_failure(u64 workgroup, const Error& error) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (workgroup >= first_failed_) return;
    first_failed_ = workgroup;
    failure_ = error;
}

void Launch::conclude() {
    const std::vector<Finding> findings = findings_.sorted(first_failed_);
    gfxemu_counters& counters = device_.counters;
    ++counters.launches;
    counters.instructions += instructions_;
    counters.findings += findings.size();
    counters.seconds += std::chrono::duration<double>(Clock::now() - started_).count();

    for (const Finding& finding : findings) {
        if (device_.options.on_finding == nullptr) break;
        const std::string text = program_.text_at(finding.address);
        const auto [x, y, z] = position_of(finding.workgroup);
        const gfxemu_finding told{
            name_of(finding.fault), kernel_.name.c_str(), finding.address, text.c_str(), finding.detail.c_str(), {x, y, z}, finding.wave};
        device_.options.on_finding(device_.options.user, &told);
    }
    if (failure_) throw Error(*failure_);
    if (!findings.empty()) throw Error(GFXEMU_FINDING, place_of(findings.front().address) + ": " + findings.front().detail);
}

}  // namespace gfxemu
