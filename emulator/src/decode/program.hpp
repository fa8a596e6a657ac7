// The instructions in an allocation, decoded a block at a time when a wave first gets there.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <unordered_map>

#include "base/cost.hpp"
#include "decode/disassembler.hpp"
#include "isa/instruction.hpp"

namespace gfxemu {

// Runs from start to end, unless the launch fails.
struct Block {
    std::vector<Instruction> instructions;
    u64 address = 0;
    u64 end = 0;
    std::array<u64, instruction_kinds> kinds{};  // of its machine instructions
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
    std::unique_ptr<Disassembler> disassembler;
    std::mutex mutex;
    u32 next_slice = 0;
};

// Addresses count from the start of the allocation. The loader puts a code object there, so they are those that llvm-objdump shows.
class Program {
public:
    Program(std::string_view code, Decoder& decoder, unsigned lanes, bool checked)
        : code_(code), decoder_(decoder), lanes_(lanes), checked_(checked) {}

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
    std::string_view code_at(u64 address) const { return address < code_.size() && address % 4 == 0 ? code_.substr(address) : ""; }
    void decode(Block& block);

    std::string_view code_;
    Decoder& decoder_;
    unsigned lanes_;
    bool checked_;
    std::unordered_map<u64, std::unique_ptr<Block>> blocks_;
};

// An allocation's programs: the same bytes bind otherwise for another number of lanes, and for the checker.
class Code {
public:
    Program& program(std::string_view code, Decoder& decoder, unsigned lanes, bool checked) {
        return programs_.try_emplace({lanes, checked}, code, decoder, lanes, checked).first->second;
    }

private:
    std::map<std::pair<unsigned, bool>, Program> programs_;
};

}  // namespace gfxemu
