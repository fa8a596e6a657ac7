#include "run/launch.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "base/float_mode.hpp"
#include "check/states.hpp"

namespace gfxemu {
namespace {

constexpr u64 most_work_items = 1024;
constexpr u32 lds_granule = 512;
constexpr size_t most_parked = 2048;  // more than any GPU holds at once
constexpr u64 largest_batch = 16;
constexpr size_t idle_turns_that_make_a_stall = 256;

}  // namespace

Launch::Launch(Device& device, const gfxemu_dispatch& dispatch, RacingWords* racing)
    : device_(device),
      dispatch_(dispatch),
      name_(dispatch.name),
      chore_(dispatch.chore != nullptr ? dispatch.chore : ""),
      racing_(racing),
      number_(++device.launches),
      checked_(device.checked()),
      descriptor_(read_descriptor(code_allocation(), dispatch.packet.descriptor, name_, target())),
      arguments_(dispatch, descriptor_.argument_bytes, device.memory, checked_ && !is_trial()),
      positions_(device.pool.threads()) {
    measure();
    const Allocation& holder = code_allocation();
    if (holder.code == nullptr) holder.code = std::make_shared<Code>();
    code_ = holder.code;
    code_base_ = holder.address;
    program_ = &code_->program({reinterpret_cast<const char*>(holder.data), holder.size}, device.decoder, descriptor_.lanes, checked_);
    begin_operation();
    entry_ = program_->block_at(descriptor_.entry);
}

void Launch::begin_operation() {
    auto operation = std::make_shared<Operation>();
    operation->id = is_trial() ? 0 : dispatch_.operation;
    operation->name = is_chore() ? chore_ : name_;
    operation->packet = dispatch_.packet;
    operation->lanes = descriptor_.lanes;
    operation->code_base = code_base_;
    operation->code = code_;
    operation->program = is_chore() ? nullptr : program_;
    order_ = std::make_unique<OperationOrder>(device_.history, std::move(operation), device_.options);
}

const Allocation& Launch::code_allocation() const {
    const Allocation* holder = device_.memory.find(dispatch_.packet.descriptor);
    if (holder == nullptr) fail(GFXEMU_BAD_KERNEL, "the descriptor of %s is in no allocation", name_.c_str());
    return *holder;
}

void Launch::measure() {
    const gfxemu_packet& packet = dispatch_.packet;
    const char* name = name_.c_str();
    u64 work_items = 1;
    for (unsigned axis = 0; axis < 3; ++axis) {
        if (packet.block[axis] == 0 || packet.grid[axis] == 0) fail(GFXEMU_BAD_REQUEST, "%s is launched with a size of zero", name);
        work_items *= packet.block[axis];
        if (work_items > most_work_items) fail(GFXEMU_BAD_REQUEST, "%s is launched with more than 1024 work-items in a workgroup", name);
        counts_[axis] = (packet.grid[axis] - 1) / packet.block[axis] + 1;
        if (__builtin_mul_overflow(workgroups_, counts_[axis], &workgroups_) || workgroups_ >> 62 != 0)
            fail(GFXEMU_BAD_REQUEST, "%s is launched with too many workgroups", name);
    }
    if (packet.lds_bytes > target().lds_bytes)
        fail(GFXEMU_BAD_REQUEST, "%s is launched with %u bytes of LDS, and there are %u", name, packet.lds_bytes, target().lds_bytes);
    if (packet.scratch_bytes > max_scratch_bytes) fail(GFXEMU_BAD_REQUEST, "%s is launched with a larger stack than there is", name);
    lds_bytes_ = u32(round_up(packet.lds_bytes, lds_granule));
    scratch_bytes_ = u32(round_up(packet.scratch_bytes, 16));
}

std::array<u32, 3> Launch::position_of(u64 workgroup) const {
    if (workgroup < counts_[0]) return {u32(workgroup), 0, 0};
    const u64 row = workgroup / counts_[0];
    return {u32(workgroup % counts_[0]), u32(row % counts_[1]), u32(row / counts_[1])};
}

bool Launch::run() {
    if (code_allocation().code != code_) fail(GFXEMU_BAD_KERNEL, "the code of %s was unmapped while it ran", name_.c_str());
    if (!begun_ && !is_chore() && device_.options.scattered != 0)
        device_.caches.renumber(scramble(scramble(device_.options.seed) + device_.cached_launches++));
    device_.caches.begin_launch(device_.memory);
    if (!std::exchange(begun_, true)) start();
    resume_until_stalled();
    stuck_ = goes_in_circles();
    // How far the other workgroups got depends on the threads.
    if (failure_) device_.caches.clear();
    if (is_chore())
        device_.caches.note_writes(device_.memory, chore_);
    else
        device_.caches.end_launch(device_.memory, name_);
    // The caller may map and unmap before it resumes.
    for (const std::unique_ptr<Workgroup>& group : parked_) group->forget_allocations();
    mapped_meanwhile_.clear();
    if (parked_.empty()) return true;
    forbid_undoing();
    order_->operation().talks = true;
    return false;
}

bool Launch::give_time_to(u64 workgroup) {
    const auto runs_it = [&](const Position& position) { return position.workgroup.load(std::memory_order_acquire) == workgroup; };
    if (std::none_of(positions_.begin(), positions_.end(), runs_it) || moments_ <= 0) return false;
    --moments_;
    std::this_thread::sleep_for(std::chrono::microseconds(50));
    return true;
}

void Launch::start() {
    undo_log().clear();
    undoable_ = !is_chore();
    if (workgroups_ == 1)
        work(0);
    else
        device_.pool.run([this](unsigned worker) { work(worker); });
}

void Launch::work(unsigned worker) {
    const DefaultFloatMode mode;
    std::unique_ptr<Workgroup>& group = device_.workgroups[worker];
    std::atomic<u64>& position = positions_[worker].workgroup;
    Cost cost;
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
            cost.add(group->cost.counts);
        } else {
            ++parked_count_;
            parked_.push_back(std::exchange(group, nullptr));
            while (parked_.size() > most_parked) resume_one();
        }
    }
    position = nobody;
    charge(cost);
}

void Launch::charge(const Cost& cost) {
    const std::lock_guard<std::mutex> lock(mutex_);
    cost_.add(cost.counts);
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
        record_failure(group, error);
    } catch (const std::bad_alloc&) {
        record_failure(group, Error(GFXEMU_UNSUPPORTED, "the emulator ran out of memory in " + name_));
    }
    if (!group.findings().all().empty()) {
        const std::lock_guard<std::mutex> lock(mutex_);
        for (const Finding& finding : group.findings().all()) findings_.add(finding);
    }
    return true;
}

void Launch::resume_one() {
    std::unique_ptr<Workgroup> group = std::move(parked_.front());
    parked_.pop_front();
    if (!advance(*group, std::nullopt)) return parked_.push_back(std::move(group));
    charge(group->cost);
    --parked_count_;
}

void Launch::resume_until_stalled() {
    const DefaultFloatMode mode;
    for (size_t idle_turns = 0; !parked_.empty() && idle_turns < idle_turns_that_make_a_stall + 2 * parked_.size();) {
        const size_t count = parked_.size();
        const u64 before = parked_.front()->fingerprint();
        resume_one();
        idle_turns = parked_.size() == count && parked_.back()->fingerprint() == before ? idle_turns + 1 : 0;
    }
}

// A loop that counts, or watches a clock, is slow work.
bool Launch::goes_in_circles() {
    constexpr unsigned longest_circle = 8;
    const DefaultFloatMode mode;
    const size_t count = parked_.size();
    const auto fingerprint = [&] {
        u64 sum = 0;
        for (const std::unique_ptr<Workgroup>& group : parked_) sum = scramble(sum + group->full_fingerprint());
        return sum;
    };
    const u64 start = fingerprint();
    for (unsigned round = 0; count != 0 && round < longest_circle; ++round) {
        for (size_t turn = 0; turn < count && parked_.size() == count; ++turn) resume_one();
        if (parked_.size() != count) return false;
        if (fingerprint() == start) return true;
    }
    return false;
}

std::string Launch::describe_wait() const {
    return place_of(parked_.front()->waiting_at()) + format(": %zu of its %lu workgroups wait", parked_.size(), workgroups_);
}

u8 Launch::blame(const Finding& store) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto [known, is_new] = blames_.try_emplace(store.at.address);
    if (is_new || store.at.workgroup < known->second.first)
        known->second = {store.at.workgroup, gfxemu::blame(order_->operation().report_of(store))};
    return known->second.second;
}

const Allocation* Launch::find(u64 address) {
    if (arguments_.values().holds(address)) return &arguments_.values();
    if (arguments_.packet().holds(address)) return &arguments_.packet();
    if (const Allocation* allocation = device_.memory.find(address)) return allocation;

    const std::lock_guard<std::mutex> lock(mutex_);
    const auto next = mapped_meanwhile_.upper_bound(address);
    if (next != mapped_meanwhile_.begin() && std::prev(next)->second.holds(address)) return &std::prev(next)->second;
    const gfxemu_options& options = device_.options;
    const DefaultFloatMode mode;
    gfxemu_range range{};
    if (options.on_miss == nullptr || options.on_miss(options.user, address, &range) == 0) return nullptr;
    const Allocation& added = mapped_meanwhile_.try_emplace(range.address, device_.memory.allocation_for(range)).first->second;
    return added.holds(address) ? &added : nullptr;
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
    if (units == 0 || is_chore() || is_trial()) return nullptr;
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
        const auto running =
            u64(std::count_if(positions_.begin(), positions_.end(), [](const Position& each) { return each.workgroup != nobody; }));
        options.on_progress(options.user, done - std::min(done, running + parked_count_));
    }
}

std::string Launch::place_of(u64 address) const {
    return format("%s at %#lx, `%s`", name_.c_str(), address, program_->text_at(address).c_str());
}

void Launch::record_failure(const Workgroup& group, const Error& error) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (group.index() >= first_failed_) return;
    first_failed_ = group.index();
    failure_ = error;
    stray_address_ = group.stray_address;
}

void Launch::conclude(gfxemu_outcome& outcome) {
    outcome = {nullptr, {}, stray_address_.value_or(0), stray_address_.has_value(), 0, order_->operation().talks};
    std::copy(cost_.counts.begin(), cost_.counts.end(), outcome.counts);
    settle_suspects();
    std::vector<Finding> findings = findings_.sorted(first_failed_);
    const auto is_flag = [&](const Finding& finding) { return order_->was_polled(finding.possible_flag); };
    findings.erase(std::remove_if(findings.begin(), findings.end(), is_flag), findings.end());
    for (const Finding& finding : findings) tell(device_.options, order_->operation().report_of(finding));
    if (failure_) throw Error(*failure_);
    if (!findings.empty()) throw Error(GFXEMU_FINDING, place_of(findings.front().at.address) + ": " + findings.front().detail);
}

}  // namespace gfxemu
