// Says why HIP refused a copy or a fill.
#include "common/symbols.hpp"
#include "driver/memory.hpp"
#include "observer/calls.hpp"

namespace vgpu {
namespace {

struct Touched {
    u64 address;
    u64 size;
};

Touched rows(u64 address, u64 pitch, u64 width, u64 count) { return {address, count != 0 ? (count - 1) * pitch + width : 0}; }

int judged(int status, std::initializer_list<Touched> touched) {
    constexpr int invalid_handle = 400;
    constexpr int context_is_destroyed = 709;
    if (status == invalid_handle || status == context_is_destroyed)
        report_refusal(status, "a stream was used that was never created, or has been destroyed");
    for (const auto& [address, size] : status != 0 ? touched : std::initializer_list<Touched>()) {
        const std::optional<Range> asked = memory().asked_at(address);
        if (address == 0 && size != 0)
            report_refusal(status, "a copy or fill was given a null pointer");
        else if (asked && size > asked->end() - address)
            report_refusal(status, format("a copy or fill of %lu bytes leaves its allocation of %lu", size, asked->size));
    }
    return status;
}

}  // namespace

#define TOUCHES(name, purpose, ...)                              \
    EXPORT int name(ANY_PARAMETERS) {                            \
        const Call call(Purpose::purpose);                       \
        return judged(REAL(name)(ANY_ARGUMENTS), {__VA_ARGS__}); \
    }
#define BOTH_FORMS(name, suffix, ...) TOUCHES(name##suffix, Unknown, __VA_ARGS__) TOUCHES(name##Async##suffix, Submit, __VA_ARGS__)
#define FOUR_FORMS(name, ...) BOTH_FORMS(name, , __VA_ARGS__) BOTH_FORMS(name, _spt, __VA_ARGS__)

FOUR_FORMS(hipMemcpy, {a, c}, {b, c})
BOTH_FORMS(hipMemcpyHtoD, , {a, c}, {b, c})
BOTH_FORMS(hipMemcpyDtoH, , {a, c}, {b, c})
BOTH_FORMS(hipMemcpyDtoD, , {a, c}, {b, c})
BOTH_FORMS(hipMemcpyPeer, , {a, e}, {c, e})
TOUCHES(hipMemcpyWithStream, Unknown, {a, c}, {b, c})
FOUR_FORMS(hipMemcpy2D, rows(a, b, e, f), rows(c, d, e, f))
FOUR_FORMS(hipMemset, {a, c})
BOTH_FORMS(hipMemsetD8, , {a, c})
BOTH_FORMS(hipMemsetD16, , {a, 2 * c})
BOTH_FORMS(hipMemsetD32, , {a, 4 * c})
FOUR_FORMS(hipMemset2D, rows(a, b, d, e))

}  // namespace vgpu
