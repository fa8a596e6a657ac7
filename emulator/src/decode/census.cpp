#include "decode/census.hpp"

#include "base/error.hpp"
#include "decode/binder.hpp"
#include "decode/spelling.hpp"

namespace gfxemu {

std::map<std::string, OpcodeUses> take_census(const std::vector<std::string_view>& functions, Decoder& decoder) {
    const std::lock_guard<std::mutex> lock(decoder.mutex);
    std::map<std::string, OpcodeUses> census;
    // Libraries repeat themselves, and LLVM is slow. An instruction of at most two words is known by those.
    struct Known {
        OpcodeUses* uses;
        unsigned size;
    };
    std::unordered_map<u64, Known> known;
    std::vector<Instruction> bound;
    // Only RDNA 4's matrix instructions depend on it, and its libraries have 32 lanes.
    const unsigned lanes = decoder.target.generation == Generation::Rdna4 ? 32 : max_lanes;

    for (const std::string_view function : functions) {
        Binder binder(decoder.target, lanes, true, bound);
        for (u64 address = 0; address + 4 <= function.size();) {
            const std::string_view code = function.substr(address);
            const auto first = read_as<u32>(code.data());
            const u64 both = code.size() < 8 ? first : read_as<u64>(code.data());
            auto seen = known.find(first);
            if (seen == known.end() || seen->second.size != 4) seen = known.find(both);
            if (seen != known.end() && !binder.indexes_registers()) {
                ++seen->second.uses->count;
                address += seen->second.size;
                continue;
            }

            const std::optional<Disassembly> line = decoder.disassembler->disassemble(code);
            const std::string text = line ? line->text : format(".long 0x%08x", first);
            const unsigned size = line ? line->size : 4;
            OpcodeUses& uses = census[std::string(bare_opcode(std::string_view(text).substr(0, text.find(' '))))];
            ++uses.count;
            try {
                const bool was_indexing = binder.indexes_registers();
                bound.clear();
                binder.bind(text, first, address);
                if (size <= 8 && !was_indexing && !binder.indexes_registers()) known[size == 4 ? first : both] = {&uses, size};
            } catch (const Error&) {
                if (uses.lacking++ == 0) uses.example = text;
            }
            address += size;
        }
    }
    return census;
}

}  // namespace gfxemu
