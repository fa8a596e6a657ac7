#include "decode/program.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/float_mode.hpp"
#include "check/registers.hpp"
#include "decode/binder.hpp"
#include "run/dispatch.hpp"
#include "run/wave.hpp"

namespace gfxemu {
namespace {

void refuse(Wave& wave, const Instruction&) { throw Error(GFXEMU_UNSUPPORTED, wave.block->problem); }

void count_registers(Block& block, const Operand& operand) {
    if (operand.place != Place::Vector || operand.reg >= vgpr::spare) return;
    u16& count = operand.reg < vgpr::accumulators ? block.vgprs : block.accumulators;
    count = std::max(count, u16(operand.reg % vgpr::accumulators + operand.count));
}

}  // namespace

const Block* Program::block_at(u64 address) {
    if (code_at(address).empty()) return nullptr;
    const std::lock_guard<std::mutex> lock(decoder_.mutex);
    std::unique_ptr<Block>& known = blocks_[address];
    if (known == nullptr) {
        auto block = std::make_unique<Block>();
        block->address = block->end = address;
        decode(*block);
        known = std::move(block);
    }
    return known.get();
}

void Program::decode(Block& block) {
    const DefaultFloatMode mode;
    Binder binder(decoder_.target, lanes_, checked_, block.instructions);
    size_t bound = 0;
    try {
        for (bool goes_on = true; goes_on && !code_at(block.end).empty(); bound = block.instructions.size()) {
            const std::string_view code = code_at(block.end);
            const std::optional<Disassembly> line = decoder_.disassembler->disassemble(code);
            if (!line) fail(GFXEMU_UNSUPPORTED, "LLVM cannot decode this instruction: the code is damaged, or newer than that LLVM");
            goes_on = binder.bind(line->text, read_as<u32>(code.data()), block.end);
            block.end += line->size;
            ++block.machine_instructions;
            ++block.kinds[kind_of(line->text)];
        }
    } catch (const Error& error) {
        block.problem = error.what();
        block.instructions.resize(bound);
        Instruction& last = block.instructions.emplace_back();
        last.run = refuse;
        last.address = u32(block.end);
        RegisterChecker::choose_watched(last);
    }
    block.instructions.shrink_to_fit();
    block.slice = decoder_.next_slice;
    decoder_.next_slice += slices_for(block.instructions.size());
    for (const Instruction& instruction : block.instructions) {
        count_registers(block, instruction.result);
        for (const Operand& source : instruction.source) count_registers(block, source);
    }
}

std::string Program::text_at(u64 address) {
    const std::string_view code = code_at(address);
    const std::lock_guard<std::mutex> lock(decoder_.mutex);
    if (const std::optional<Disassembly> line = decoder_.disassembler->disassemble(code)) return line->text;
    return code.size() < 4 ? "(no code)" : format(".long 0x%08x", read_as<u32>(code.data()));
}

}  // namespace gfxemu
