// Says why HIP refused a copy or a fill, and keeps the host away from one that has yet to run.
#include "common/symbols.hpp"
#include "driver/memory.hpp"
#include "observer/calls.hpp"
#include "processor/guards.hpp"
#include "processor/scheduler.hpp"

namespace vgpu {
namespace {

struct Touched {
    u64 address;
    u64 size;
    bool has_gaps = false;
};

Touched rows(u64 address, u64 pitch, u64 width, u64 count) {
    return {address, count != 0 ? (count - 1) * pitch + width : 0, width != pitch};
}

// The first is written, and a second is read.
int judged(int status, std::initializer_list<Touched> touched) {
    constexpr int invalid_handle = 400;
    constexpr int context_is_destroyed = 709;
    if (status == invalid_handle || status == context_is_destroyed)
        report_refusal(status, "a stream was used that was never created, or has been destroyed");
    for (const auto& [address, size, has_gaps] : status != 0 ? touched : std::initializer_list<Touched>()) {
        const std::optional<Allocation> asked = memory().asked_at(address);
        if (address == 0 && size != 0)
            report_refusal(status, "a copy or fill was given a null pointer");
        else if (asked && size > asked->end() - address)
            report_refusal(status, format("a copy or fill of %lu bytes leaves its allocation of %lu", size, asked->size));
    }
    for (const Touched& each : touched)
        if (status == 0 && checking() && !each.has_gaps && !scheduler().expects_callback())
            guard({each.address, each.size, &each == touched.begin(), touched.size() == 1 ? "a fill" : "a copy", current_origin()});
    return status;
}

}  // namespace

#define TOUCHES(name, purpose, stream, ...)                      \
    EXPORT int name(ANY_PARAMETERS) {                            \
        const Call call(Purpose::purpose, #name, stream);        \
        return judged(REAL(name)(ANY_ARGUMENTS), {__VA_ARGS__}); \
    }
// Only the second form takes the stream.
#define BOTH_FORMS(name, suffix, stream, ...) \
    TOUCHES(name##suffix, Await, 0, __VA_ARGS__) TOUCHES(name##Async##suffix, Submit, stream, __VA_ARGS__)
#define FOUR_FORMS(name, ...) BOTH_FORMS(name, , __VA_ARGS__) BOTH_FORMS(name, _spt, __VA_ARGS__)

FOUR_FORMS(hipMemcpy, e, {a, c}, {b, c})
BOTH_FORMS(hipMemcpyHtoD, , d, {a, c}, {b, c})
BOTH_FORMS(hipMemcpyDtoH, , d, {a, c}, {b, c})
BOTH_FORMS(hipMemcpyDtoD, , d, {a, c}, {b, c})
BOTH_FORMS(hipMemcpyPeer, , f, {a, e}, {c, e})
TOUCHES(hipMemcpyWithStream, Await, e, {a, c}, {b, c})
FOUR_FORMS(hipMemcpy2D, h, rows(a, b, e, f), rows(c, d, e, f))
FOUR_FORMS(hipMemset, d, {a, c})
BOTH_FORMS(hipMemsetD8, , d, {a, c})
BOTH_FORMS(hipMemsetD16, , d, {a, 2 * c})
BOTH_FORMS(hipMemsetD32, , d, {a, 4 * c})
FOUR_FORMS(hipMemset2D, f, rows(a, b, d, e))

}  // namespace vgpu
