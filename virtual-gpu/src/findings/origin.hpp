// Where a program asked for something. Work runs late, so that is noted when it is submitted.
#pragma once

#include <atomic>
#include <memory>

#include "common/cards.hpp"
#include "findings/lines.hpp"
#include "findings/tests.hpp"

namespace vgpu {

struct Origin {
    std::string call;  // HIP's function, if one that we wrap was under way
    std::string stream;
    std::string test = running_test();
    Trace trace;
    // Later ones have higher numbers.
    inline static std::atomic<u64> made{0};
    const u64 number = ++made;

    // How many of the call's submissions have yet to end, and whether a kernel or copy of theirs has begun.
    std::atomic<unsigned> unfinished{0};
    std::atomic<bool> has_begun{false};
};

inline std::shared_ptr<Origin> origin_here(const char* call) {
    auto origin = std::make_shared<Origin>();
    origin->call = call;
    if (checking()) origin->trace = trace_here();
    return origin;
}

// That of the outermost of HIP's calls on this thread. Null outside any.
inline thread_local const std::shared_ptr<Origin>* origin_under_way = nullptr;

inline std::shared_ptr<Origin> current_origin() { return origin_under_way != nullptr ? *origin_under_way : std::make_shared<Origin>(); }

}  // namespace vgpu
