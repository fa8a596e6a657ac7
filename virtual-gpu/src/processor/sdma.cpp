// A copy engine's queue, which ROCr uses from Vega on. Positions count bytes, and a packet never wraps round.
#include <algorithm>
#include <cstring>

#include "common/report.hpp"
#include "driver/events.hpp"
#include "processor/engine.hpp"
#include "processor/ring.hpp"

namespace vgpu {
namespace {

enum Operation : u32 { Nop = 0, Copy = 1, Fence = 5, Trap = 6, Poll = 8, Atomic = 10, Fill = 11, Timestamp = 13, CacheRequest = 17 };

// Thrown when the engine touches an address that is not mapped.
struct PageFault {
    u64 address;
};

struct Command {
    const u32* words;

    Operation operation() const { return Operation(field(words[0], 0, 8)); }
    bool is_rectangle() const { return field(words[0], 8, 8) == 4; }
    u64 pair(unsigned index) const { return join(words[index], words[index + 1]); }

    // 0 if it is not known.
    u64 bytes() const {
        switch (operation()) {
            case Nop: return 4 * (1 + u64{field(words[0], 16, 14)});
            case Copy: return is_rectangle() ? 52 : field(words[0], 8, 8) == 0 ? 28 : 0;
            case Fence: return 16;
            case Trap: return 8;
            case Poll: return 24;
            case Atomic: return 32;
            case Timestamp: return 12;
            case Fill:
            case CacheRequest: return 20;
        }
        return 0;
    }
};

class SdmaRing final : public Ring {
public:
    SdmaRing(const Card& on, u64 words, u64 bytes, u64 read_pointer, u64 write_pointer)
        : Ring(on), start_(words), size_(bytes), read_(at<u64>(read_pointer)), write_(at<u64>(write_pointer)) {}

    u64 submitted() const override { return stopped_ ? done() : load(write_); }
    u64 done() const override { return load(read_); }
    u64 backlog() const override { return std::min<u64>(size_ / 2, 64 << 10); }
    bool has_work_from(u64) const override { return true; }

    u64 position_after(u64 address) const override {
        u64 found = 0;
        for (u64 position = done(); position < submitted() && command_at(position).bytes() != 0;) {
            const Command command = command_at(position);
            const Operation operation = command.operation();
            const bool writes = (operation == Atomic || operation == Fence) && command.pair(1) == address;
            // The interrupt that tells of it comes after.
            const bool follows = found == position && (operation == Fence || operation == Trap);
            position += command.bytes();
            if (writes || (found != 0 && follows)) found = position;
        }
        return found;
    }

    Step step() override {
        const Command command = command_at(done());
        try {
            if (command.bytes() == 0) {
                report_once("lack", format("the virtual GPU lacks the SDMA packet %#x", command.words[0]));
                stopped_ = true;
            } else if (command.operation() == Poll && !is_met(command)) {
                return {Step::Blocked, {command.pair(1) & ~u64{7}}};
            } else {
                carry_out(command);
                store(read_, done() + command.bytes());
            }
        } catch (const PageFault& fault) {
            report_once("fault", format("a copy or fill touches %#lx, which is in no allocation", fault.address));
            events().report_fault(card.gpu_id, fault.address);
            stopped_ = true;
        }
        return {Step::Done};
    }

private:
    Command command_at(u64 position) const { return {&at<u32>(start_ + position % size_)}; }

    Range from(u64 address) const {
        std::optional<Range> range = memory().mapped_at(card, address);
        if (!range) throw PageFault{address};
        range->memory += address - range->address;
        range->size -= address - range->address;
        return *range;
    }

    template <class T>
    T& word_at(u64 address) const {
        return *reinterpret_cast<T*>(from(address).memory);
    }

    // The other kind of poll flushes the host's path to the card.
    static bool is_of_memory(const Command& poll) { return bit(poll.words[0], 31); }
    bool is_met(const Command& poll) const {
        return !is_of_memory(poll) || (load(word_at<u32>(poll.pair(1))) & poll.words[4]) == poll.words[3];
    }

    // A signal has 64 bits, and some commands take its halves in turn.
    void acquire(u64 address) { timeline.acquire(address & ~u64{7}, load(word_at<i64>(address & ~u64{7}))); }
    void release_half(u64 address, u32 half) const {
        const u64 old = load(word_at<u64>(address & ~u64{7}));
        timeline.release(address & ~u64{7}, i64(address % 8 == 0 ? join(half, u32(old >> 32)) : join(u32(old), half)));
    }

    void note(const char* name, u64 address, u64 size, bool writes) const {
        note_access(card, {operation_, name, address, size, u32{writes}});
    }

    static void mark_written(const Range& range, u64 size) {
        if (range.states() != nullptr) std::memset(range.states(), GFXEMU_WRITTEN, size);
    }

    template <class T>
    T& written_word(u64 address) const {
        mark_written(from(address), sizeof(T));
        return word_at<T>(address);
    }

    void copy(u64 to, u64 source, u64 size) const {
        for (u64 part = 0; size != 0; to += part, source += part, size -= part) {
            const Range read = from(source);
            const Range written = from(to);
            part = std::min({size, read.size, written.size});
            if (read.device_only_of != nullptr && written.device_only_of != read.device_only_of)
                engine_of(*read.device_only_of).note_read(source, part);
            note("a copy", source, part, false);
            note("a copy", to, part, true);
            gfxemu_copy(written.memory, written.states(), read.memory, read.states(), part);
        }
    }

    void copy_rectangle(const Command& command) const {
        const u32* words = command.words;
        const unsigned flat_bits = card.major >= 12 ? 16 : 14;
        const unsigned depth_bits = card.major >= 12 ? 14 : 11;
        const unsigned element_shift = words[0] >> 29;
        const auto row = [&](unsigned first, u64 y, u64 z) {
            const u64 pitch = u64{words[first + 3] >> (card.major >= 12 ? 16 : 13)} + 1;
            const u64 slice = u64{words[first + 4]} + 1;
            const u64 element = field(words[first + 2], 0, flat_bits) + (field(words[first + 2], 16, flat_bits) + y) * pitch +
                                (field(words[first + 3], 0, depth_bits) + z) * slice;
            return command.pair(first) + (element << element_shift);
        };
        for (u64 z = 0; z <= field(words[12], 0, depth_bits); ++z)
            for (u64 y = 0; y <= field(words[11], 16, flat_bits); ++y)
                copy(row(6, y, z), row(1, y, z), (u64{field(words[11], 0, flat_bits)} + 1) << element_shift);
    }

    void fill(u64 to, u32 value, u64 count) const {
        for (u64 part = 0; count != 0; to += 4 * part, count -= part) {
            const Range written = from(to);
            part = std::min(count, written.size / 4);
            note("a fill", to, 4 * part, true);
            mark_written(written, 4 * part);
            std::fill_n(reinterpret_cast<u32*>(written.memory), part, value);
        }
    }

    void carry_out(const Command& command) {
        const u32* words = command.words;
        if (command.operation() == Copy || command.operation() == Fill) operation_ = timeline.begin_operation();
        switch (command.operation()) {
            case Copy:
                if (command.is_rectangle()) return copy_rectangle(command);
                return copy(command.pair(5), command.pair(3), u64{field(words[1], 0, 30)} + 1);
            case Fill: return fill(command.pair(1), words[3], field(words[4], 0, 30) / 4 + 1);
            case Fence: release_half(command.pair(1), words[3]); return store(written_word<u32>(command.pair(1)), words[3]);
            case Atomic:
                timeline.release(command.pair(1), i64(load(word_at<u64>(command.pair(1))) + command.pair(3)));
                __atomic_fetch_add(&written_word<u64>(command.pair(1)), command.pair(3), __ATOMIC_ACQ_REL);
                return;
            case Timestamp: return store(written_word<u64>(command.pair(1)), ticks());
            case Trap: return events().interrupt();
            case Poll:
                if (is_of_memory(command)) acquire(command.pair(1));
                return;
            case Nop:
            case CacheRequest: return;
        }
    }

    const u64 start_;
    const u64 size_;
    u64& read_;
    const u64& write_;
    u64 operation_ = 0;
    std::atomic<bool> stopped_{false};
};

}  // namespace

std::unique_ptr<Ring> make_sdma_ring(const Card& card, u64 words, u64 bytes, u64 read_pointer, u64 write_pointer) {
    return std::make_unique<SdmaRing>(card, words, bytes, read_pointer, write_pointer);
}

}  // namespace vgpu
