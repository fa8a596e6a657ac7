// Numbers the streams, since their handles differ from run to run.
#include <unordered_map>

#include "common/symbols.hpp"
#include "observer/calls.hpp"

namespace vgpu {
namespace {

struct Streams {
    std::mutex mutex;
    std::unordered_map<u64, u64> numbers;
    u64 created = 0;
};

int numbered(int status, u64 where) {
    auto& streams = of_this_process<Streams>();
    const Lock lock(streams.mutex);
    if (status == 0) streams.numbers[at<u64>(where)] = ++streams.created;
    return status;
}

}  // namespace

std::string name_of_stream(u64 stream, bool default_is_per_thread) {
    constexpr u64 legacy = 1;
    constexpr u64 per_thread = 2;
    if (stream == per_thread || (stream == 0 && default_is_per_thread)) return "its thread's default stream";
    if (stream == 0 || stream == legacy) return "the default stream";
    auto& streams = of_this_process<Streams>();
    const Lock lock(streams.mutex);
    const auto found = streams.numbers.find(stream);
    return found != streams.numbers.end() ? format("stream %lu", found->second) : format("stream %#lx", stream);
}

#define CREATES_STREAM(name) \
    EXPORT int name(ANY_PARAMETERS) { return numbered(REAL(name)(ANY_ARGUMENTS), a); }

CREATES_STREAM(hipStreamCreate)
CREATES_STREAM(hipStreamCreateWithFlags)
CREATES_STREAM(hipStreamCreateWithPriority)
CREATES_STREAM(hipExtStreamCreateWithCUMask)

}  // namespace vgpu
