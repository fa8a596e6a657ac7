// One card's compute units: hands its kernels to the emulator, and keeps that one's memory up to date. For one thread at a time.
#pragma once

#include <gfxemu.h>

#include <unordered_map>

#include "driver/memory.hpp"

namespace vgpu {

enum class Ending { Ended, Waiting, Faulted, Trapped, BadCode, TooMuchLds };

// A queue's kernel, between the calls of `run` that it takes.
struct Running {
    gfxemu_waiting* waiting = nullptr;
    std::string name;
    bool is_chore = false;
    u64 workgroups = 0;
};

class Engine {
public:
    explicit Engine(const Card& card) : card_(card) {}

    // Starts the kernel, or resumes it.
    Ending run(const gfxemu_packet& packet, u64 queue, u64 index, Running& kernel);
    void abandon(Running& kernel);
    unsigned lanes_of(const gfxemu_packet& packet);
    // Of a copy that takes the card's own memory elsewhere.
    void note_read(u64 address, u64 size);

private:
    bool start_emulator();
    void update_memory();
    int serve_miss(u64 address, gfxemu_range& answer);
    std::string name_of(u64 descriptor);
    Ending conclude(gfxemu_status status, const gfxemu_outcome& outcome, const Running& kernel) const;

    const Card& card_;
    gfxemu_device* emulator_ = nullptr;
    Ranges mapped_;
    u64 version_mapped_ = 0;
    std::vector<Range> missed_;  // keeps their pages while the kernel runs
    bool runs_chore_ = false;
    // The kernels of each buffer that has any, by their descriptors' offsets.
    std::unordered_map<u64, std::map<u64, std::string>> names_;
};

Engine& engine_of(const Card& card);

// The program gives this kernel fewer bytes of arguments than it declares. The observer says so before each such launch.
void note_argument_bytes(const std::string& kernel, u32 bytes);

}  // namespace vgpu
