#include "memory/cached_access.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "isa/meaning.hpp"
#include "run/launch.hpp"

namespace gfxemu {
namespace {

// The low bit of a descriptor's memory type. With it, lines end with their launch.
constexpr unsigned volatile_bit = 27;

bool uses_cache(const Instruction& instruction) {
    return instruction.meaning->access.direction == Direction::Load && !instruction.coherent;
}

bool leaves_lines(const Instruction& instruction, std::optional<u32> word3) {
    return word3 && !bit(*word3, volatile_bit) && uses_cache(instruction);
}

// One instruction's way through one cache.
class Passage {
public:
    Passage(const Wave& wave, const Instruction& instruction, Cache& cache, const Allocation& allocation, std::optional<u32> word3)
        : wave_(wave),
          instruction_(instruction),
          cache_(cache),
          allocation_(allocation),
          word3_(word3.value_or(0)),
          leaves_lines_(leaves_lines(instruction, word3)) {}

    bool matters() const { return leaves_lines_ || !cache_.empty(); }

    // Says whether the bytes are stale. Only then does it fill `loaded`.
    bool access(u64 offset, u32 length, u8* loaded) {
        bool stale = false;
        const u64 end = std::min(offset + length, allocation_.size);
        for (u64 at = offset, next = 0; at < end; at = next) {
            const u64 within = at % Line::size;
            next = std::min(end, at - within + Line::size);
            const Line* line = touch(allocation_.card_address + at - within);
            if (line == nullptr || line->missed == nullptr) continue;
            if (std::memcmp(&line->held[within], &line->in_memory[within], next - at) == 0) continue;
            if (!stale) std::memcpy(loaded, allocation_.data + offset, end - offset);
            std::memcpy(loaded + (at - offset), &line->held[within], next - at);
            stale = true;
            report(*line, at);
        }
        return stale;
    }

private:
    // Returns the line that serves a load.
    const Line* touch(u64 address) {
        if (uses_cache(instruction_)) {
            if (last_ == nullptr || last_->address != address) last_ = &cache_.load(address);
            if (leaves_lines_) cache_.keep(*last_, instruction_.address, word3_);
            return last_;
        }
        // A unit sees its own writes. But a launch that has not read the line might as well have run on another unit, so it stays.
        if (Line* line = cache_.find(address)) {
            if (line->use == Line::Use::Fetched || line->use == Line::Use::Hit)
                cache_.drop(*line);
            else
                line->use = Line::Use::Overwritten;
        }
        return nullptr;
    }

    void report(const Line& line, u64 offset) {
        if (wave_.checker == nullptr || std::exchange(reported_, true)) return;
        const bool same = *line.kernel == wave_.group->launch().kernel_name();
        const std::string origin = same ? "an earlier launch" : "kernel " + *line.kernel;
        wave_.report(Fault::StaleCache, instruction_,
                     format("reads old bytes at offset %#lx of an allocation. The load at %#x of ", offset, line.instruction) + origin +
                         format(" left them in the cache, as word 3 of its descriptor, 0x%08x, lacks bit 27. They miss ", line.descriptor) +
                         *line.missed);
    }

    const Wave& wave_;
    const Instruction& instruction_;
    Cache& cache_;
    const Allocation& allocation_;
    const u32 word3_;
    const bool leaves_lines_;
    Line* last_ = nullptr;
    bool reported_ = false;
};

}  // namespace

void note_descriptor(Wave& wave, const Instruction& instruction, u32 word3) {
    if (leaves_lines(instruction, word3)) wave.group->enter_caches();
}

void pass_vector_cache(Wave& wave, const Instruction& instruction, const Registers& registers, const Allocation& allocation, u64 start,
                       const Row& offsets, u64 lanes) {
    std::optional<u32> word3;
    if (instruction.meaning->form == Form::Buffer) word3 = wave.s[instruction.source[2].reg + 3];
    Passage passage(wave, instruction, wave.group->caches()->vector, allocation, word3);
    if (!passage.matters()) return;
    each_bit(lanes, [&](unsigned lane) {
        u8 old[16] = {};
        if (passage.access(start + offsets[lane], registers.count * instruction.meaning->access.bytes, old))
            transfer(wave, instruction, registers, {Space::Global, {old, sizeof old}}, zeros, u64{1} << lane);
    });
}

void pass_scalar_cache(Wave& wave, const Instruction& instruction, const Allocation& allocation, u64 offset, u32 length,
                       std::optional<u32> word3) {
    Passage passage(wave, instruction, wave.group->caches()->scalar, allocation, word3);
    if (passage.matters()) passage.access(offset, length, reinterpret_cast<u8*>(&wave.s[instruction.result.reg]));
}

void invalidate_vector_cache(Wave& wave, const Instruction&) {
    if (UnitCaches* caches = wave.group->enter_caches()) caches->vector.clear();
}

void invalidate_scalar_cache(Wave& wave, const Instruction&) {
    if (UnitCaches* caches = wave.group->enter_caches()) caches->scalar.clear();
}

}  // namespace gfxemu
