// A process's buffers, and what each GPU's page tables would hold.
//
// A card checks whole pages. The observer adds the sizes that the program asked for, so that kernels are held to those.
#pragma once

#include <atomic>
#include <optional>

#include "common/cards.hpp"
#include "driver/backing.hpp"
#include "driver/card_addresses.hpp"
#include "driver/intervals.hpp"
#include "findings/finding.hpp"

namespace vgpu {

struct Buffer {
    const Card* owner = nullptr;
    u32 flags = 0;  // kfd::MemoryFlag
    u64 address = 0;
    std::shared_ptr<Backing> backing;
    u64 counted_bytes = 0;  // against its owner's memory
};

struct Range {
    u64 address = 0;
    u64 size = 0;
    u8* memory = nullptr;
    u64 handle = 0;  // of its buffer. None comes twice. 0 for the program's own pages.
    const Card* device_only_of = nullptr;
    u64 card_address = 0;
    std::shared_ptr<Backing> backing{};
    bool is_fine_grained = false;  // the host's, and coherent with it
    bool had_states = false;       // when it was found reachable

    // One for each byte of `memory`, or null.
    u8* states() const {
        u8* const all = backing != nullptr ? backing->states() : nullptr;
        return all != nullptr ? all + (memory - backing->data()) : nullptr;
    }
    u64 end() const { return address + size; }
    bool operator==(const Range& other) const {
        return address == other.address && size == other.size && handle == other.handle && card_address == other.card_address &&
               had_states == other.had_states;
    }
};

using Ranges = std::map<u64, Range>;

const Range* range_holding(const Ranges& ranges, u64 address);

class Memory {
public:
    // Returns the handle, or 0 if its owner has no room.
    u64 add(Buffer buffer);
    bool remove(u64 handle);
    // Its backing is null if there is none.
    Buffer buffer(u64 handle);
    u64 available(const Card& card);
    void map(const Card& card, u64 handle, u64 address, u64 offset, u64 size);
    void unmap(const Card& card, u64 address);

    // The program's own pages, by the SVM interface.
    void share(const Card& card, u64 start, u64 end, bool accessible);
    bool is_shared(const Card& card, u64 address);
    static void host_unmaps(u64 start, u64 end);
    // With xnack, a GPU may touch any page that the host may.
    std::atomic<bool> xnack{false};

    // For the observer. Calls for one address nest.
    void ask(u64 address, u64 size, MemoryKind kind);
    void unask(u64 address);
    // The runtime has handed this memory of the host's to the program.
    void give_to_program(u64 address);
    bool has_given_any() const { return has_given_any_; }
    // The program has freed it, though the runtime has not been told yet.
    void withdraw(u64 address);
    std::optional<Allocation> asked_at(u64 address);
    // Of those that are withdrawn.
    std::optional<Allocation> freed_at(u64 address);

    // Grows with each change.
    u64 version() const { return version_; }
    void note_change() { ++version_; }
    Ranges reachable(const Card& card);
    // By whole pages, as on a card.
    std::optional<Range> mapped_at(const Card& card, u64 address);
    // Zero if it is not mapped.
    template <class T>
    T read(const Card& card, u64 address) {
        const std::optional<Range> range = mapped_at(card, address);
        return range && address + sizeof(T) <= range->end() ? gfxemu::read_as<T>(range->memory + (address - range->address)) : 0;
    }

private:
    struct Tables {
        Ranges buffers;
        Intervals shared;
        u64 used = 0;
        CardAddresses places;
    };

    struct Asked {
        u64 size;
        const Card* placed_on;
        u64 card_address;
        MemoryKind kind;
        std::shared_ptr<Origin> origin;
        bool is_programs = false;
    };

    void forget(std::multimap<u64, Asked>::iterator asked);
    void add_shared(const Tables& tables, const Intervals& exact, Ranges& ranges) const;

    // An allocator may unmap its pages under our own call, and that comes back here.
    std::recursive_mutex mutex_;
    std::map<u64, Buffer> buffers_;
    std::vector<Tables> tables_ = std::vector<Tables>(cards().size());
    std::multimap<u64, Asked> asked_;
    std::map<u64, Allocation> withdrawn_;  // by their handles
    u64 last_handle_ = 0;
    std::atomic<bool> has_given_any_{false};
    std::atomic<u64> version_{1};
};

inline Memory& memory() { return of_this_process<Memory>(); }

}  // namespace vgpu
