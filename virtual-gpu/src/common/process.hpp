// What a library that is preloaded into any program must mind.
#pragma once

#include <pthread.h>

#include <chrono>
#include <cstdlib>
#include <mutex>
#include <string>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/types.hpp"

#define EXPORT extern "C" __attribute__((visibility("default")))

namespace vgpu {

using gfxemu::bit, gfxemu::field, gfxemu::join, gfxemu::round_up;
using gfxemu::ends_with, gfxemu::format, gfxemu::starts_with;
using gfxemu::i64, gfxemu::u16, gfxemu::u32, gfxemu::u64, gfxemu::u8;

using Lock = std::unique_lock<std::mutex>;
using Clock = std::chrono::steady_clock;

constexpr u64 page_bytes = 4096;

// Never destroyed, as libraries use the GPU from their own destructors.
template <class State>
State& lasting() {
    static auto* const state = new State;
    return *state;
}

// The same, for what the driver keeps for a process: a forked child starts with none.
template <class State>
State& of_this_process() {
    static State* state = (pthread_atfork(nullptr, nullptr, [] { state = new State; }), new State);
    return *state;
}

inline std::string setting(const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr ? value : "";
}

// The runtime hands over its structures by address, and works on them from other threads.
template <class T>
T& at(u64 address) {
    return *reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

template <class T>
T load(const T& place) {
    return __atomic_load_n(&place, __ATOMIC_ACQUIRE);
}

template <class T>
void store(T& place, std::common_type_t<T> value) {
    __atomic_store_n(&place, value, __ATOMIC_RELEASE);
}

inline u64 address_of(const void* pointer) { return reinterpret_cast<u64>(pointer); }

inline u64 nanoseconds() { return u64(std::chrono::nanoseconds(Clock::now().time_since_epoch()).count()); }

// The GPU's clock, of 100 MHz.
inline u64 ticks() { return nanoseconds() / 10; }

}  // namespace vgpu
