// The words for a launch over a limit, which the runtime refuses or the card meets.
#pragma once

#include "common/process.hpp"

namespace vgpu {

// HIP's dim3.
struct Shape {
    u32 x, y, z;

    double count() const { return 1.0 * x * y * z; }
    std::string text() const { return format("%ux%ux%u", x, y, z); }
};

// RDNA 4 numbers the blocks of y and z in 16 bits, and newer runtimes report that limit for every card.
constexpr u32 most_tall_blocks = 65536;

inline bool is_too_tall(const Shape& blocks) { return blocks.y > most_tall_blocks || blocks.z > most_tall_blocks; }

inline std::string too_tall(const Shape& blocks) {
    return blocks.text() + format(" blocks, over the limit of %u on y and z", most_tall_blocks);
}

inline std::string too_much_lds(u64 bytes, u32 limit) { return format("%lu bytes of shared memory, over the limit of %u", bytes, limit); }

inline std::string launched_with(const std::string& kernel, const std::string& problem) {
    return "kernel " + kernel + " was launched with " + problem;
}

}  // namespace vgpu
