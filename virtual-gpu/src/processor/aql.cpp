// A compute queue: kernels and barriers.
#include <algorithm>

#include "common/report.hpp"
#include "driver/events.hpp"
#include "processor/engine.hpp"
#include "processor/hsa.hpp"
#include "processor/ring.hpp"

namespace vgpu {
namespace {

hsa::PacketType type_of(const hsa::Packet& packet) { return hsa::PacketType(load(packet.header) & 0xff); }

i64 value_of(u64 signal) { return load(at<hsa::Signal>(signal).value); }

// gfx8 has PM4 commands in the slot itself, with no signal. They only flush caches, as do those that later cards jump to.
bool is_bare_pm4(const hsa::Packet& packet) { return type_of(packet) == hsa::Vendor && packet.header >> 30 == 3; }
bool is_vendors(const hsa::Packet& packet, u32 format) {
    return type_of(packet) == hsa::Vendor && !is_bare_pm4(packet) && field(packet.header, 16, 8) == format;
}
bool is_pm4(const hsa::Packet& packet) { return is_bare_pm4(packet) || is_vendors(packet, 1); }
bool is_value_barrier(const hsa::Packet& packet) { return is_vendors(packet, 2); }

bool is_barrier(const hsa::Packet& packet) {
    return type_of(packet) == hsa::BarrierAnd || type_of(packet) == hsa::BarrierOr || is_value_barrier(packet);
}

u64 signal_of(const hsa::Packet& packet) { return is_bare_pm4(packet) ? 0 : packet.completion_signal; }

// The values for which a barrier still waits.
std::vector<u64> awaited_by(const hsa::Packet& barrier) {
    if (is_value_barrier(barrier)) {
        const u64 signal = barrier.words[0];
        if (signal == 0) return {};
        const auto wanted = i64(barrier.words[1]);
        const i64 value = value_of(signal) & i64(barrier.words[2]);
        const bool met[] = {value == wanted, value != wanted, value < wanted, value >= wanted};
        return met[barrier.words[3] & 3] ? std::vector<u64>() : std::vector{hsa::value_address(signal)};
    }
    std::vector<u64> awaited;
    for (unsigned index = 0; index < 5; ++index) {
        const u64 signal = barrier.words[index];
        if (signal != 0 && value_of(signal) != 0)
            awaited.push_back(hsa::value_address(signal));
        else if (signal != 0 && type_of(barrier) == hsa::BarrierOr)
            return {};
    }
    return awaited;
}

// The signal may be gone as soon as its value has changed.
template <class Change>
void change_signal(u64 handle, Change change) {
    auto& signal = at<hsa::Signal>(handle);
    const bool has_event = signal.mailbox != 0;
    const u32 event = signal.event_id;
    change(signal);
    if (has_event) events().set(event);
}

class AqlRing final : public Ring {
public:
    AqlRing(const Card& on, u64 packets, u64 read_pointer)
        : Ring(on), packets_(&at<hsa::Packet>(packets)), queue_(at<hsa::Queue>(read_pointer - offsetof(hsa::Queue, read_index))) {}
    ~AqlRing() override { engine_of(card).abandon(kernel_); }

    u64 submitted() const override { return state_ == State::Stopped ? done() : load(queue_.write_index); }
    u64 done() const override { return load(queue_.read_index); }
    u64 backlog() const override { return std::min(queue_.size / 2, 1024U); }
    bool serves(u64 hsa_queue) const override { return hsa_queue == address_of(&queue_); }

    u64 position_after(u64 address) const override {
        for (u64 position = last_slot(); position > done(); --position)
            if (type_of(slot(position - 1)) != hsa::Invalid && hsa::value_address(signal_of(slot(position - 1))) == address)
                return position;
        return 0;
    }

    bool has_work_from(u64 position) const override {
        for (; position < last_slot(); ++position)
            if (type_of(slot(position)) == hsa::Dispatch) return true;
        return false;
    }

    bool is_at_open_barrier() const override {
        const u64 position = done();
        if (position >= submitted() || !is_barrier(slot(position))) return false;
        // Another thread may complete it meanwhile, and the program then reuse its slot.
        const hsa::Packet barrier = slot(position);
        return done() == position && is_barrier(barrier) && awaited_by(barrier).empty();
    }

    const gfxemu_packet* kernel_at(u64 position) const override {
        const bool is_kernel = position < last_slot() && type_of(slot(position)) == hsa::Dispatch;
        return is_kernel ? reinterpret_cast<const gfxemu_packet*>(&slot(position)) : nullptr;
    }

    const Running* stalled_kernel() const override { return kernel_.waiting != nullptr ? &kernel_ : nullptr; }

    void give_up() override {
        engine_of(card).abandon(kernel_);
        complete();
    }

    Step step() override {
        const hsa::Packet& packet = slot(done());
        if (type_of(packet) == hsa::Invalid) return {Step::Paused};
        if (kernel_.waiting == nullptr) started_ = ticks();
        if (type_of(packet) == hsa::Dispatch) return dispatch(reinterpret_cast<const gfxemu_packet&>(packet));
        if (is_barrier(packet)) {
            if (std::vector<u64> awaited = awaited_by(packet); !awaited.empty()) return {Step::Blocked, awaited};
            for (unsigned index = 0; index < (is_value_barrier(packet) ? 1 : 5); ++index)
                if (const u64 signal = packet.words[index]; signal != 0) timeline.acquire(hsa::value_address(signal), value_of(signal));
        } else if (!is_pm4(packet)) {
            if (type_of(packet) == hsa::Vendor)
                report_once("lack", format("the virtual GPU lacks the packet %#x", packet.header));
            else
                report_once("fault", format("a queue was given the packet %#x, which no GPU takes", packet.header));
            return stop(hsa::Stop::BadPacket);
        }
        return complete();
    }

private:
    enum class State { Running, AwaitsScratch, Stopped };

    // Not by the size that the driver was told, which on gfx8 is doubled.
    hsa::Packet& slot(u64 position) const { return packets_[position % queue_.size]; }
    // A writer reserves its position before there is room for it.
    u64 last_slot() const { return std::min(submitted(), done() + queue_.size); }

    Step complete() {
        hsa::Packet& packet = slot(done());
        const u64 signal = signal_of(packet);
        store(packet.header, hsa::Invalid);
        store(queue_.read_index, done() + 1);
        if (signal != 0)
            change_signal(signal, [&](hsa::Signal& ended) {
                ended.started = started_;
                ended.ended = ticks();
                timeline.release(hsa::value_address(signal), load(ended.value) - 1);
                __atomic_fetch_sub(&ended.value, 1, __ATOMIC_ACQ_REL);
            });
        return {Step::Done};
    }

    void tell_runtime(hsa::Stop why) const {
        change_signal(queue_.inactive_signal, [&](hsa::Signal& inactive) { store(inactive.value, i64(why)); });
    }

    Step stop(std::optional<hsa::Stop> why) {
        state_ = State::Stopped;
        if (why) tell_runtime(*why);
        return {Step::Done};
    }

    // The emulator brings its own. But a card has the runtime allocate it first, and that can fail.
    bool has_scratch(const gfxemu_packet& packet) {
        if (state_ == State::AwaitsScratch) {
            if (value_of(queue_.inactive_signal) == 0) state_ = State::Running;
            return state_ == State::Running;
        }
        if (packet.scratch_bytes == 0 || kernel_.waiting != nullptr) return true;
        const unsigned lanes = engine_of(card).lanes_of(packet);
        if (packet.scratch_bytes * lanes / 64 <= load(queue_.scratch_bytes)) return true;
        // Firmware that can hand scratch back says so, where the runtime expects that.
        if (bit(queue_.capabilities, 1)) queue_.capabilities |= 1;
        state_ = State::AwaitsScratch;
        tell_runtime(lanes == 32 ? hsa::Stop::LacksScratch32 : hsa::Stop::LacksScratch);
        return false;
    }

    Step dispatch(const gfxemu_packet& packet) {
        if ((packet.dimensions & 3) == 0) {
            report_once("fault", "a kernel was launched with a grid that has not 1, 2 or 3 dimensions");
            return stop(hsa::Stop::BadDimensions);
        }
        if (!has_scratch(packet)) return {Step::Paused};
        switch (engine_of(card).run(packet, address_of(&queue_), done(), timeline, kernel_)) {
            case Ending::Waiting: return {Step::Stalled};
            case Ending::Faulted: return stop(std::nullopt);
            case Ending::Trapped: return stop(hsa::Stop::Trap);
            case Ending::BadCode: return stop(hsa::Stop::BadCode);
            case Ending::TooMuchLds: return stop(hsa::Stop::BadGroupMemory);
            case Ending::Ended: break;
        }
        return complete();
    }

    hsa::Packet* const packets_;
    hsa::Queue& queue_;
    std::atomic<State> state_{State::Running};
    Running kernel_;
    u64 started_ = 0;
};

}  // namespace

std::unique_ptr<Ring> make_aql_ring(const Card& card, u64 packets, u64 read_pointer) {
    return std::make_unique<AqlRing>(card, packets, read_pointer);
}

}  // namespace vgpu
