#include "decode/lane_patterns.hpp"

#include <map>
#include <mutex>

namespace gfxemu {
namespace {

template <class Source>
const Row* pattern_of(Source source) {
    static std::mutex mutex;
    static auto* known = new std::map<std::array<u32, max_lanes>, Row>;
    std::array<u32, max_lanes> sources{};
    for (u32 lane = 0; lane < max_lanes; ++lane) sources[lane] = source(lane);
    const std::lock_guard<std::mutex> lock(mutex);
    const auto [entry, fresh] = known->try_emplace(sources);
    if (fresh) std::copy(sources.begin(), sources.end(), entry->second.lane);
    return &entry->second;
}

constexpr u32 row_of(u32 lane) { return lane & ~15U; }

struct DppControl {
    std::string_view name;
    u32 (*source)(u32 lane, u32 amount);
};

constexpr DppControl dpp_controls[] = {
    {"row_shl", [](u32 lane, u32 amount) { return lane % 16 + amount < 16 ? lane + amount : no_lane; }},
    {"row_shr", [](u32 lane, u32 amount) { return lane % 16 >= amount ? lane - amount : no_lane; }},
    {"row_ror", [](u32 lane, u32 amount) { return row_of(lane) + (lane - amount) % 16; }},
    {"row_share", [](u32 lane, u32 amount) { return row_of(lane) + amount % 16; }},
    {"row_newbcast", [](u32 lane, u32 amount) { return row_of(lane) + amount % 16; }},
    {"row_xmask", [](u32 lane, u32 amount) { return lane ^ (amount % 16); }},
    {"row_bcast", [](u32 lane, u32 last) { return lane <= last ? no_lane : (lane & ~last) - 1; }},
    {"wave_shl", [](u32 lane, u32) { return lane < 63 ? lane + 1 : no_lane; }},
    {"wave_shr", [](u32 lane, u32) { return lane > 0 ? lane - 1 : no_lane; }},
    {"wave_rol", [](u32 lane, u32) { return (lane + 1) % 64; }},
    {"wave_ror", [](u32 lane, u32) { return (lane - 1) % 64; }},
};

}  // namespace

const Row* dpp_pattern(Statement& statement) {
    for (const char* name : {"quad_perm", "dpp8"}) {
        const std::vector<u32> order = statement.take_list(name);
        const auto size = u32(order.size());
        if (size != 0) return pattern_of([&](u32 lane) { return lane / size * size + order[lane % size]; });
    }
    if (statement.take_flag("row_mirror")) return pattern_of([](u32 lane) { return lane ^ 15; });
    if (statement.take_flag("row_half_mirror")) return pattern_of([](u32 lane) { return lane ^ 7; });
    for (const DppControl& control : dpp_controls)
        if (const i64 amount = statement.take_number(control.name, -1); amount >= 0)
            return pattern_of([&](u32 lane) { return control.source(lane, u32(amount)); });
    lacking("DPP control of", statement.opcode);
}

const Row* swizzle_pattern(u32 control) {
    if (control >= 0xe000) lacking("swizzle", "that reverses bits");
    if (control >= 0xc000) {
        const u32 kept = field(control, 0, 5) | 32;
        const u32 turn = bit(control, 10) ? 32 - field(control, 5, 5) : field(control, 5, 5);
        return pattern_of([&](u32 lane) { return (lane & kept) | ((lane + turn) & 31 & ~kept); });
    }
    if (bit(control, 15)) return pattern_of([&](u32 lane) { return (lane & ~3U) | field(control, 2 * (lane & 3), 2); });
    return pattern_of(
        [&](u32 lane) { return (lane & 32) | (((lane & field(control, 0, 5)) | field(control, 5, 5)) ^ field(control, 10, 5)); });
}

}  // namespace gfxemu
