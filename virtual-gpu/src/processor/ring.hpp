// A queue of packets that the runtime fills. Positions in it only grow.
#pragma once

#include <gfxemu.h>

#include <memory>

#include "common/cards.hpp"
#include "processor/order.hpp"

namespace vgpu {

struct Running;

struct Step {
    enum Kind {
        Done,     // It got on.
        Paused,   // The runtime has yet to write the packet, or to answer.
        Blocked,  // on values that other packets may write
        Stalled,  // in a kernel that waits for something
    };

    Kind kind;
    std::vector<u64> awaited{};  // the addresses of those values
};

class Ring {
public:
    explicit Ring(const Card& on) : card(on) {}
    Ring(const Ring&) = delete;
    Ring& operator=(const Ring&) = delete;
    virtual ~Ring() = default;

    virtual u64 submitted() const = 0;
    virtual u64 done() const = 0;
    // How far `done` may fall behind. The runtime spins unseen on a ring that is full.
    virtual u64 backlog() const = 0;
    // The position after the last waiting packet that writes the value at this address, or 0.
    virtual u64 position_after(u64 address) const = 0;
    // Whether any packet from there on is a kernel or a copy.
    virtual bool has_work_from(u64 position) const = 0;
    // Whether the next packet is only a marker with nothing to wait for.
    virtual bool is_at_open_barrier() const { return false; }
    virtual bool serves(u64 /*hsa_queue*/) const { return false; }
    // The kernel that waits at this position, or null.
    virtual const gfxemu_packet* kernel_at(u64 /*position*/) const { return nullptr; }
    // Its kernel, while that waits for something.
    virtual const Running* stalled_kernel() const { return nullptr; }
    // Ends that kernel, so that the program can go on.
    virtual void give_up() {}
    virtual Step step() = 0;

    const Card& card;
    Timeline timeline;
};

std::unique_ptr<Ring> make_aql_ring(const Card& card, u64 packets, u64 read_pointer);
std::unique_ptr<Ring> make_sdma_ring(const Card& card, u64 words, u64 bytes, u64 read_pointer, u64 write_pointer);

}  // namespace vgpu
