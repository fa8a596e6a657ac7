// HIP's calls that hand memory to the program, and that take it back.
#include <algorithm>
#include <array>

#include "common/symbols.hpp"
#include "driver/memory.hpp"
#include "observer/calls.hpp"
#include "processor/scheduler.hpp"

namespace vgpu {
namespace {

std::array<std::atomic<u64>, 64> last_freed;
std::atomic<size_t> frees{0};

bool was_freed(u64 address) { return std::find(last_freed.begin(), last_freed.end(), address) != last_freed.end(); }

void give(u64 address) {
    memory().give_to_program(address);
    // With xnack, nothing else tells that managed memory has taken a freed address.
    std::replace(last_freed.begin(), last_freed.end(), address, u64{0});
}

bool is_captured(u64 stream) {
    int state = 0;
    return NEXT(int(u64, int*), hipStreamIsCapturing)(stream, &state) != 0 || state != 0;
}

// A pool keeps the block, and hands it out again with no call of ROCr.
void forget_writes_in_turn(u64 address) {
    for (const Card& card : cards())
        if (const std::optional<Range> range = memory().mapped_at(card, address); range && range->address == address && range->states())
            return scheduler().between_work([backing = range->backing] { backing->forget_writes(); });
}

}  // namespace

#define GIVES(name)                                   \
    EXPORT int name(ANY_PARAMETERS) {                 \
        const int status = REAL(name)(ANY_ARGUMENTS); \
        if (status == 0) give(at<u64>(a));            \
        return status;                                \
    }

GIVES(hipHostMalloc)
GIVES(hipHostAlloc)
GIVES(hipMallocHost)
GIVES(hipMallocManaged)

EXPORT int hipFree(u64 address) {
    const Call call(Purpose::AwaitDevice);
    const bool is_allocated = memory().asked_at(address).has_value();
    const int status = REAL(hipFree)(address);
    constexpr int invalid_value = 1;
    // 6.4 takes an address that it does not know for the host's, and says that it has freed it.
    if (address != 0 && was_freed(address) && (status == invalid_value || !is_allocated))
        report_refusal(invalid_value, "hipFree was given memory that is free already");
    if (status == 0) last_freed[frees++ % last_freed.size()] = address;
    return status;
}

EXPORT int hipFreeAsync(u64 address, u64 stream) {
    const Call call(Purpose::Submit);
    // Without direct dispatch, earlier work may not be in a queue yet.
    if (checking() && setting("AMD_DIRECT_DISPATCH") != "0" && !is_captured(stream)) forget_writes_in_turn(address);
    return REAL(hipFreeAsync)(address, stream);
}

}  // namespace vgpu
