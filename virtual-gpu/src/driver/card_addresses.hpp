// Where the real runtime would put device memory: in whole pages, at the start of the smallest gap that fits. So an
// allocation often lies where another has just been, whatever their sizes. Only the emulator's caches see these addresses.
#pragma once

#include <cstdint>
#include <map>

namespace vgpu {

class CardAddresses {
public:
    std::uint64_t take(std::uint64_t size);
    void give_back(std::uint64_t address, std::uint64_t size);

private:
    static constexpr std::uint64_t page = 4096;

    static std::uint64_t whole_pages(std::uint64_t size) { return (size + page - 1) / page * page; }

    // Sizes by address. The last gap fits anything.
    std::map<std::uint64_t, std::uint64_t> gaps_ = {{std::uint64_t(1) << 32, std::uint64_t(1) << 62}};
};

}  // namespace vgpu
