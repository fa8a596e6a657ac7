// Pages never move here, so advice about them is only remembered.
#include <cerrno>

#include "driver/buffers.hpp"
#include "driver/memory.hpp"

namespace vgpu {
namespace {

using Attribute = kfd::SvmAttribute;

struct Advice {
    std::mutex mutex;
    // For each attribute, and each of its values, the pages that have it. A flag's values are its bit and 0.
    std::map<std::pair<u32, u32>, std::map<u32, Intervals>> pages;

    void set(u32 type, u32 flag, u32 value, const kfd::SvmRange& range) {
        std::map<u32, Intervals>& values = pages[{type, flag}];
        for (auto& [other, where] : values) where.remove(range.start, range.start + range.size);
        values[value].add(range.start, range.start + range.size, true);
    }

    u32 get(u32 type, u32 flag, u32 otherwise, const kfd::SvmRange& range) {
        for (const auto& [value, where] : pages[{type, flag}])
            if (where.holds(range.start) && where.from(range.start)->second >= range.start + range.size) return value;
        return otherwise;
    }
};

void set_attribute(Advice& advice, const Attribute& attribute, const kfd::SvmRange& range) {
    if (attribute.type != Attribute::SetFlags && attribute.type != Attribute::ClearFlags)
        return advice.set(attribute.type, 0, attribute.value, range);
    gfxemu::each_bit(attribute.value, [&](unsigned flag) {
        advice.set(Attribute::SetFlags, flag, attribute.type == Attribute::SetFlags ? 1U << flag : 0, range);
    });
}

u32 get_attribute(Advice& advice, u32 type, const kfd::SvmRange& range) {
    constexpr u32 no_location = ~0U;
    constexpr u32 usual_granularity = 9;
    constexpr u32 host_access_and_coherent = 3;
    constexpr unsigned flag_count = 8;
    if (type == Attribute::Granularity) return advice.get(type, 0, usual_granularity, range);
    if (type != Attribute::SetFlags && type != Attribute::ClearFlags) return advice.get(type, 0, no_location, range);
    u32 flags = 0;
    for (unsigned flag = 0; flag < flag_count; ++flag)
        flags |= advice.get(Attribute::SetFlags, flag, host_access_and_coherent & (1U << flag), range);
    return type == Attribute::SetFlags ? flags : ~flags;
}

}  // namespace

int serve_svm(kfd::SvmRange& request) {
    auto& advice = of_this_process<Advice>();
    const Lock lock(advice.mutex);
    auto* const attributes = reinterpret_cast<Attribute*>(&request + 1);
    for (Attribute* attribute = attributes; attribute != attributes + request.count; ++attribute) {
        const bool names_gpu = attribute->type >= Attribute::Access && attribute->type <= Attribute::NoAccess;
        const Card* card = names_gpu ? card_with_id(attribute->value) : nullptr;
        if (names_gpu && card == nullptr) return EINVAL;
        if (names_gpu && request.gets != 0)
            attribute->type = memory().is_shared(*card, request.start) ? Attribute::Access : Attribute::NoAccess;
        else if (names_gpu)
            memory().share(*card, request.start, request.start + request.size, attribute->type != Attribute::NoAccess);
        else if (request.gets != 0)
            attribute->value = get_attribute(advice, attribute->type, request);
        else
            set_attribute(advice, *attribute, request);
    }
    return 0;
}

}  // namespace vgpu
