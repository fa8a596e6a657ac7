// A code object's instructions, decoded a block at a time when a wave first gets there.
#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "decode/disassembler.hpp"
#include "isa/instruction.hpp"
#include "load/code_object.hpp"

namespace gfxemu {

// Runs from start to end, unless the launch fails.
struct Block {
    std::vector<Instruction> instructions;
    u64 address = 0;
    u64 end = 0;
    u32 machine_instructions = 0;
    u32 slice = 0;  // where in the ring of calls it starts
    u16 vgprs = 0;  // that a kernel must have to run it
    u16 accumulators = 0;
    // Where waves went last: straight on, and elsewhere.
    mutable std::array<std::atomic<const Block*>, 2> successors{};
    std::string problem;  // why the instruction at `end` cannot run
};

// What all programs of a device share.
struct Decoder {
    Target target;
    bool checked;
    std::unique_ptr<Disassembler> disassembler;
    std::mutex mutex;
    u32 next_slice = 0;
};

class Program {
public:
    Program(const CodeObject& object, Decoder& decoder, unsigned lanes) : object_(object), decoder_(decoder), lanes_(lanes) {}

    // Null if there is no code.
    const Block* block_at(u64 address);

    const Block* follow(const Block& from, u64 address) {
        auto& successor = from.successors[size_t(address != from.end)];
        const Block* block = successor.load(std::memory_order_acquire);
        if (block == nullptr || block->address != address) successor.store(block = block_at(address), std::memory_order_release);
        return block;
    }

    std::string text_at(u64 address);

private:
    void decode(Block& block);

    const CodeObject& object_;
    Decoder& decoder_;
    unsigned lanes_;
    std::unordered_map<u64, std::unique_ptr<Block>> blocks_;
};

}  // namespace gfxemu
