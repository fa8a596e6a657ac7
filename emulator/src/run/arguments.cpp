#include "run/arguments.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "check/tags.hpp"

namespace gfxemu {

Arguments::Arguments(const gfxemu_dispatch& dispatch, u32 declared_bytes, const AddressSpace& memory, bool checked)
    : packet_(dispatch.packet) {
    // Hand-written kernels declare no size, and any kernel may load words that it does not use.
    constexpr u64 usual_limit = 4096;
    const Allocation* given = memory.find(packet_.arguments);
    if (given == nullptr && packet_.arguments != 0) fail(GFXEMU_BAD_REQUEST, "the arguments of %s are in no allocation", dispatch.name);
    const u64 offset = given != nullptr ? packet_.arguments - given->address : 0;
    const u64 wanted = dispatch.argument_bytes != 0 ? dispatch.argument_bytes : declared_bytes != 0 ? declared_bytes : usual_limit;
    const u64 size = given != nullptr ? std::min(wanted, given->size - offset) : 0;

    values_.resize(round_up(size + usual_limit, sizeof(Line)) / sizeof(Line));
    u8* const values = values_.front().bytes;
    if (size != 0) std::memcpy(values, given->data + offset, size);
    if (checked) {
        tags_.assign(values_.size() * sizeof(Line), tag::undefined);
        std::fill_n(tags_.begin(), size, 0);
    }
    packet_.arguments = reinterpret_cast<u64>(values);
    values_allocation_ = {packet_.arguments, values_.size() * sizeof(Line), values, checked ? tags_.data() : nullptr};
    packet_allocation_ = {reinterpret_cast<u64>(&packet_), sizeof packet_, reinterpret_cast<u8*>(&packet_)};
}

}  // namespace gfxemu
