// Tells the scheduler what the program submits, and what it waits for.
#include <array>
#include <utility>

#include "common/host.hpp"
#include "common/symbols.hpp"
#include "observer/calls.hpp"
#include "processor/hsa.hpp"
#include "processor/scheduler.hpp"

namespace vgpu {
namespace {

// A test may want to see work unfinished. One that asks this often in a row is waiting.
constexpr unsigned questions_that_make_a_wait = 8;
// So is one that asks this often about one signal, whatever it submits in between.
constexpr unsigned questions_between_work = 64;

struct Asked {
    u64 signal;
    unsigned times;
};

struct ThreadState {
    Purpose purpose = Purpose::Unknown;
    unsigned questions = 0;
    std::array<Asked, 16> asked{};
    bool awaits_next_work = false;
    bool waits_blindly = false;
};

thread_local ThreadState thread;

bool is_wait(Purpose purpose) { return purpose == Purpose::Await || purpose == Purpose::AwaitDevice; }

Scheduler::Reach reach() { return thread.purpose == Purpose::AwaitDevice ? Scheduler::Reach::Device : Scheduler::Reach::Queue; }

bool run_for(u64 signal) { return signal != 0 && scheduler().run_for(hsa::value_address(signal), reach()); }

using Wait = i64(u64 signal, int condition, i64 value, u64 timeout, int state);

i64 wait(Wait* real, u64 signal, int condition, i64 value, u64 timeout) {
    // HIP asks to spin, which would take a core from the emulator.
    constexpr int blocked = 0;
    constexpr u64 for_ever = u64{1} << 40;
    thread.questions = 0;
    const i64 now = load(at<hsa::Signal>(signal).value);
    const bool met[] = {now == value, now != value, now < value, now >= value};
    const bool blind = !met[condition & 3] && !run_for(signal) && timeout >= for_ever;
    if (blind) scheduler().begin_blind_wait();
    const i64 seen = real(signal, condition, value, timeout, blocked);
    if (blind) scheduler().end_blind_wait();
    return seen;
}

i64 ask(i64 (*real)(u64), u64 signal) {
    if (thread.purpose == Purpose::Submit) return real(signal);
    Asked& asked = thread.asked[signal / 128 % thread.asked.size()];
    const bool is_unfinished = real(signal) > 0;
    if (asked.signal != signal || !is_unfinished) asked = {signal, 0};
    if (is_unfinished && (++thread.questions >= questions_that_make_a_wait || ++asked.times >= questions_between_work)) {
        thread.questions = asked.times = 0;
        run_for(signal);
    }
    return real(signal);
}

void stored(u64 signal, u64 queue) {
    if (signal != 0 && queue != 0)
        scheduler().rung(queue, std::exchange(thread.awaits_next_work, false), reach());
    else
        scheduler().look();
}

// Asked first, since any other signal may be gone once it has changed.
u64 queue_of_doorbell(u64 signal) { return signal != 0 && at<hsa::Signal>(signal).kind < 0 ? at<hsa::Signal>(signal).queue : 0; }

int minding_capture(const char* name, int status) {
    constexpr int not_during_capture = 900;
    if (status == not_during_capture && is_wait(thread.purpose))
        report_refusal(status, format("%s was called while a stream was being captured", name));
    return status;
}

}  // namespace

Call::Call(Purpose purpose) : outer_(std::exchange(thread.purpose, purpose)) {
    if (purpose == Purpose::Submit) thread.questions = 0;
    if (is_wait(purpose)) ++host().waits;
}

Call::Call(Purpose purpose, const char* name, u64 stream) : Call(purpose) {
    if (origin_under_way != nullptr) return;
    origin_ = origin_here(name);
    origin_->stream = name_of_stream(stream, ends_with(name, "_spt"));
    origin_under_way = &origin_;
}

Call::~Call() {
    if (origin_ != nullptr) origin_under_way = nullptr;
    if (is_wait(thread.purpose)) --host().waits;
    thread.purpose = outer_;
    if (std::exchange(thread.waits_blindly, false)) scheduler().end_blind_wait();
}

// ROCr's functions.

EXPORT int hsa_queue_create(u64 agent, u32 size, u32 type, void* on_error, void* data, u32 scratch, u32 lds, u64* queue) {
    const int status = REAL(hsa_queue_create)(agent, size, type, on_error, data, scratch, lds, queue);
    if (status == 0) scheduler().adopt(*queue);
    return status;
}

#define STORES(name)                                                \
    EXPORT void name(u64 signal, i64 value) {                       \
        const u64 queue = queue_of_doorbell(signal);                \
        if (queue == 0) forget_writers(hsa::value_address(signal)); \
        REAL(name)(signal, value);                                  \
        stored(signal, queue);                                      \
    }
#define WAITS(name) \
    EXPORT i64 name(u64 signal, int condition, i64 value, u64 timeout, int) { return wait(REAL(name), signal, condition, value, timeout); }
#define ASKS(name) \
    EXPORT i64 name(u64 signal) { return ask(REAL(name), signal); }
#define WAITS_FOR_SEVERAL(name)           \
    EXPORT u64 name(ANY_PARAMETERS) {     \
        scheduler().run_all();            \
        return REAL(name)(ANY_ARGUMENTS); \
    }
#define COPIES(name)                                                                  \
    EXPORT int name(ANY_PARAMETERS, u64 k) {                                          \
        scheduler().begin_copy();                                                     \
        const int status = REAL(name)(ANY_ARGUMENTS, k);                              \
        scheduler().end_copy(std::exchange(thread.awaits_next_work, false), reach()); \
        return status;                                                                \
    }
// These spin on packets of their own.
#define WORKS(name)                       \
    EXPORT int name(ANY_PARAMETERS) {     \
        scheduler().expect_work();        \
        return REAL(name)(ANY_ARGUMENTS); \
    }

STORES(hsa_signal_store_relaxed)
STORES(hsa_signal_store_screlease)
STORES(hsa_signal_store_release)
STORES(hsa_signal_subtract_relaxed)
STORES(hsa_signal_subtract_screlease)
WAITS(hsa_signal_wait_relaxed)
WAITS(hsa_signal_wait_scacquire)
WAITS(hsa_signal_wait_acquire)
ASKS(hsa_signal_load_relaxed)
ASKS(hsa_signal_load_scacquire)
ASKS(hsa_signal_load_acquire)
WAITS_FOR_SEVERAL(hsa_amd_signal_wait_any)
WAITS_FOR_SEVERAL(hsa_amd_signal_wait_all)
WAITS_FOR_SEVERAL(hsa_signal_group_wait_any_relaxed)
WAITS_FOR_SEVERAL(hsa_signal_group_wait_any_scacquire)
COPIES(hsa_amd_memory_async_copy)
COPIES(hsa_amd_memory_async_copy_on_engine)
COPIES(hsa_amd_memory_async_copy_rect)
WORKS(hsa_memory_copy)
WORKS(hsa_amd_memory_fill)
WORKS(hsa_executable_freeze)

// A thread may then sleep until the handler has run, where we cannot see it. HIP sets the handler before it submits the packet.
EXPORT int hsa_amd_signal_async_handler(u64 signal, int condition, i64 value, void* handler, void* data) {
    const int status = REAL(hsa_amd_signal_async_handler)(signal, condition, value, handler, data);
    if (thread.purpose != Purpose::Submit && thread.purpose != Purpose::Ask)
        thread.awaits_next_work = !run_for(signal);
    else if (!std::exchange(thread.waits_blindly, true))
        scheduler().begin_blind_wait();
    return status;
}

// HIP's functions. Those of launches, copies, fills and memory have files of their own.

#define FOR(purpose, name)                                        \
    EXPORT int name(ANY_PARAMETERS) {                             \
        const Call call(Purpose::purpose);                        \
        return minding_capture(#name, REAL(name)(ANY_ARGUMENTS)); \
    }
#define SUBMITS(stream, name)                            \
    EXPORT int name(ANY_PARAMETERS) {                    \
        const Call call(Purpose::Submit, #name, stream); \
        return REAL(name)(ANY_ARGUMENTS);                \
    }
#define CALLS_BACK(name)                              \
    EXPORT int name(ANY_PARAMETERS) {                 \
        const Call call(Purpose::Submit);             \
        const int status = REAL(name)(ANY_ARGUMENTS); \
        scheduler().expect_callback();                \
        return status;                                \
    }
// A program that is compiled for a default stream in each thread calls the second.
#define EITHER(define, ...) define(__VA_ARGS__) define(__VA_ARGS__##_spt)

EITHER(FOR, Submit, hipEventRecord)
EITHER(FOR, Submit, hipStreamWaitEvent)
EITHER(SUBMITS, b, hipGraphLaunch)
EITHER(SUBMITS, b, hipMemcpy3DAsync)
EITHER(SUBMITS, f, hipMemcpyToSymbolAsync)
EITHER(SUBMITS, f, hipMemcpyFromSymbolAsync)
FOR(Submit, hipEventRecordWithFlags)
FOR(Submit, hipMemPrefetchAsync)
FOR(Submit, hipMallocAsync)
FOR(Submit, hipMallocFromPoolAsync)
FOR(Ask, hipEventQuery)
EITHER(FOR, Ask, hipStreamQuery)
FOR(Await, hipEventSynchronize)
EITHER(FOR, Await, hipStreamSynchronize)
FOR(AwaitDevice, hipDeviceSynchronize)
FOR(AwaitDevice, hipDeviceReset)
FOR(AwaitDevice, hipHostFree)
FOR(AwaitDevice, hipHostUnregister)
EITHER(CALLS_BACK, hipLaunchHostFunc)
EITHER(CALLS_BACK, hipStreamAddCallback)
CALLS_BACK(hipStreamWaitValue32)
CALLS_BACK(hipStreamWaitValue64)

// Always the same, so that a library that times its candidates chooses the same one on every run. MIOpen repeats a candidate that
// took under 5 seconds, which would only waste the emulator's time.
EXPORT int hipEventElapsedTime(float* milliseconds, void* start, void* stop) {
    const int status = REAL(hipEventElapsedTime)(milliseconds, start, stop);
    if (status == 0) *milliseconds = emulating() ? 8192 : 1;
    return status;
}

}  // namespace vgpu
