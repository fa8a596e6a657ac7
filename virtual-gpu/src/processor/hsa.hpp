// The structures that the runtime shares with a card's firmware: amd_signal_t, amd_queue_t and AQL's packets.
#pragma once

#include <cstddef>

#include "common/process.hpp"

namespace vgpu::hsa {

struct Signal {
    i64 kind;  // negative for a queue's doorbell
    i64 value;
    u64 mailbox;
    u32 event_id;
    u32 reserved;
    u64 started, ended;
    u64 queue;  // of a doorbell
};

// Where a packet that ends with the signal writes.
constexpr u64 value_address(u64 signal) { return signal + offsetof(Signal, value); }

struct Queue {
    u32 type, features;
    u64 ring, doorbell;
    u32 size;  // in packets
    u32 reserved0[3];
    u32 capabilities;
    u32 reserved1[3];
    u64 write_index;
    u32 reserved2[16];
    u64 read_index;
    u32 reserved3[10];
    u32 scratch_bytes;  // for each of 64 lanes
    u32 reserved4[3];
    u64 inactive_signal;
};
static_assert(offsetof(Queue, read_index) == 128 && offsetof(Queue, inactive_signal) == 192);

// What the firmware puts in the inactive signal when it stops a queue.
enum class Stop : u32 {
    LacksScratch = 1,
    BadDimensions = 2,
    BadGroupMemory = 4,
    BadCode = 8,
    BadPacket = 32,
    LacksScratch32 = 0x401,
    Trap = 0x80000000
};

// The start of hsa_amd_pointer_info_t.
struct PointerInfo {
    enum Type : u32 { Allocated = 1 };
    u32 own_bytes;
    Type type;
    u64 start, host_start, size;
};

enum PacketType : u8 { Vendor = 0, Invalid = 1, Dispatch = 2, BarrierAnd = 3, BarrierOr = 5 };

struct Packet {
    u32 header;  // The type is its low byte.
    u32 reserved;
    u64 words[6];
    u64 completion_signal;
};

}  // namespace vgpu::hsa
