// The state in which a workgroup starts. See "Initial Kernel Execution State" in LLVM's AMDGPUUsage.
#include <algorithm>

#include "check/tags.hpp"
#include "run/launch.hpp"

namespace gfxemu {
namespace {

constexpr u32 slack = 512;

// The last two words of a swizzled buffer with no limit that adds the lane's number. Its base is 0: each wave has its own scratch.
constexpr u64 scratch_descriptor[] = {u64{1} << 63, join(~0U, 1 << 23)};

// What uninitialised storage holds: a NaN as a float and as two halves, and a wild address.
u32 junk_for(u64 seed) { return u32(scramble(seed)) | 0x7fc07e00; }

template <class T>
void grow(std::vector<T>& storage, size_t size) {
    if (storage.size() < size) storage.resize(size);
}

}  // namespace

void Workgroup::start(Launch& launch, u64 index) {
    launch_ = &launch;
    index_ = index;
    position_ = launch.position_of(index);
    instructions_ = 0;
    cost = {};
    next_check_in_ = time_slice;
    has_turn_ = false;
    parked_ = false;
    caches_ = nullptr;
    checked_ = launch.checked();
    findings_.clear();
    stray_address.reset();
    origin_in_lds.reset();
    if (started_for_ != launch.number()) forget_allocations();
    started_for_ = launch.number();

    const gfxemu_packet& packet = launch.dispatch().packet;
    std::array<u32, 3> shape{};
    for (unsigned axis = 0; axis < 3; ++axis)
        shape[axis] = std::min<u32>(packet.block[axis], packet.grid[axis] - position_[axis] * packet.block[axis]);
    const u32 work_items = shape[0] * shape[1] * shape[2];
    const unsigned lanes = launch.descriptor().lanes;
    waves_ = (work_items + lanes - 1) / lanes;
    number_work_items(shape);

    const u64 seed = launch.device().options.seed;
    const u32 junk = junk_for(seed);
    start_memory(junk);
    while (slots_.size() < waves_) slots_.emplace_back(new Slot);  // Unlike make_unique, this leaves unused registers untouched.
    order_.clear();
    for (unsigned number = 0; number < waves_; ++number) {
        Wave& wave = slots_[number]->wave;
        wave.index = number;
        start_wave(*slots_[number], junk);
        wave.set_pair(sgpr::exec, low_bits(std::min(lanes, work_items - number * lanes)));
        order_.push_back(&wave);
    }
    const u64 dice = scramble(scramble(seed) + index);
    std::rotate(order_.begin(), order_.begin() + u32(dice) % waves_, order_.end());
    if (bit(dice, 63)) std::reverse(order_.begin(), order_.end());
    if (launch.device().caches.await(index)) enter_caches();
}

void Workgroup::number_work_items(const std::array<u32, 3>& shape) {
    const unsigned lanes = launch_->descriptor().lanes;
    const std::array<u32, 4> key{shape[0], shape[1], shape[2], lanes};
    if (key == numbered_for_) return;
    numbered_for_ = key;
    grow(work_item_ids_, waves_);
    const bool packed = launch_->target().packs_work_item_ids();
    std::array<u32, 3> id{};
    for (unsigned item = 0; item < waves_ * lanes; ++item) {
        std::array<Row, 3>& rows = work_item_ids_[item / lanes];
        for (unsigned axis = 0; axis < 3; ++axis) rows[axis][item % lanes] = id[axis];
        if (packed) rows[0][item % lanes] |= (id[1] << 10) | (id[2] << 20);
        for (unsigned axis = 0; axis < 3 && ++id[axis] == shape[axis]; ++axis) id[axis] = 0;
    }
}

void Workgroup::start_memory(u32 junk) {
    const u32 lds_bytes = launch_->lds_bytes();
    const size_t scratch_bytes = size_t{launch_->scratch_bytes()} * launch_->descriptor().lanes * waves_;
    grow(lds_words_, (lds_bytes + slack) / 4);
    grow(scratch_words_, scratch_bytes / 4);
    std::fill_n(lds_words_.begin(), lds_bytes / 4, junk);
    std::fill_n(scratch_words_.begin(), scratch_bytes / 4, junk);
    lds_ = {Space::Lds, {reinterpret_cast<u8*>(lds_words_.data()), lds_bytes, slack}};
    if (!checked_) return;

    grow(lds_tags_, lds_bytes + slack);
    grow(scratch_tags_, scratch_bytes);
    const u8 unset = launch_->is_trial() ? 0 : tag::undefined;
    std::fill_n(lds_tags_.begin(), lds_bytes, unset);
    std::fill_n(scratch_tags_.begin(), scratch_bytes, unset);
    lds_.tags = lds_tags_.data();
    ordering_.start(launch_->order(), launch_->target(), index_, waves_);
    lds_races_.start(lds_.tag_bytes(), waves_);
}

Span Workgroup::scratch(unsigned wave) {
    const u32 size = launch_->scratch_bytes() * launch_->descriptor().lanes;
    const size_t start = size_t{size} * wave;
    return {
        Space::Scratch, {reinterpret_cast<u8*>(scratch_words_.data()) + start, size}, checked_ ? scratch_tags_.data() + start : nullptr};
}

void Workgroup::start_wave(Slot& slot, u32 junk) {
    const Descriptor& kernel = launch_->descriptor();
    Wave& wave = slot.wave;
    wave.group = this;
    wave.lanes = kernel.lanes;
    wave.all_lanes = low_bits(kernel.lanes);
    wave.state = WaveState::Running;
    wave.is_gfx8 = launch_->target().generation == Generation::Gcn3;
    wave.last_polls = {};
    wave.polled_at = 0;
    wave.repeated_polls = 0;
    wave.awaited_arrivals = 0;
    wave.set_mode(kernel.mode);
    wave.checker = checked_ ? &slot.checker : nullptr;
    if (checked_) slot.checker.start(kernel, launch_->target(), launch_->is_trial());

    const unsigned ids = launch_->target().packs_work_item_ids() ? 1 : kernel.work_item_ids;
    for (unsigned reg = 0; reg < ids; ++reg) {
        std::memcpy(wave.v[reg].lane, work_item_ids_[wave.index][reg].lane, sizeof(Row::lane));
        if (checked_) slot.checker.set_undefined(Place::Vector, reg, ~u64{0}, 0);
    }
    for (unsigned reg = ids; reg < kernel.vgprs; ++reg) fill(wave.v[reg], junk, kernel.lanes);
    for (unsigned reg = 0; reg < kernel.accumulators; ++reg) fill(wave.v[vgpr::accumulators + reg], junk, kernel.lanes);
    wave.s.fill(junk);
    wave.set_pair(sgpr::scc, 0);
    set_scalar_registers(wave);
    enter(wave, launch_->entry());
}

void Workgroup::set_scalar_registers(Wave& wave) {
    const Descriptor& kernel = launch_->descriptor();
    const Arguments& arguments = launch_->arguments();
    unsigned next = 0;
    const auto put = [&](u32 value) {
        if (checked_) wave.checker->define_scalars(next, 1);
        wave.s[next++] = value;
    };
    const auto put_pair = [&](u64 value) {
        put(u32(value));
        put(u32(value >> 32));
    };

    if (kernel.scratch_descriptor)
        for (const u64 half : scratch_descriptor) put_pair(half);
    if (kernel.dispatch_pointer) put_pair(arguments.packet().address);
    if (kernel.queue_pointer) put_pair(launch_->dispatch().queue);
    if (kernel.argument_pointer) put_pair(arguments.values().address);
    if (kernel.dispatch_id) put_pair(launch_->dispatch().index);
    if (kernel.flat_scratch) put_pair(launch_->target().generation == Generation::Gcn3 ? join(0, launch_->scratch_bytes()) : 0);
    if (kernel.scratch_size) put(launch_->scratch_bytes());
    for (unsigned word = 0; word < kernel.preloaded_words; ++word)
        put(read_as<u32>(arguments.values().data + size_t{4} * (kernel.preload_offset + word)));

    next = kernel.user_sgprs;
    for (unsigned axis = 0; axis < 3; ++axis)
        if (kernel.workgroup_id[axis]) put(position_[axis]);
    if (kernel.workgroup_info) put((u32(wave.index == 0) << 31) | (wave.index << 20) | waves_);
    if (kernel.scratch_offset) put(0);

    if (launch_->target().generation >= Generation::Rdna4) {
        next = sgpr::ttmp + 7;
        put(position_[1] | (position_[2] << 16));
        put(wave.index << 25);
        put(position_[0]);
    }
    if (checked_) wave.checker->define_scalars(sgpr::exec, 2);
}

}  // namespace gfxemu
