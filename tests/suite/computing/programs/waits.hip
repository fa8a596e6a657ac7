// Programs that wait for their work in different ways, or fail to.
#include <sys/resource.h>

#include <atomic>
#include <thread>

#include "uses.hpp"

extern "C" __global__ void await_flag(int* out, int* flag) {
    while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE)) {}
    *out = 9;
}

extern "C" __global__ void raise_flag(int* flag) { __atomic_store_n(flag, 1, __ATOMIC_RELEASE); }

namespace {

void early_read() {
    int* out = pinned(2);
    hipEvent_t event;
    HIP(hipEventCreate(&event));
    add<<<1, 1>>>(out, 7);
    HIP(hipEventRecord(event));
    // Time is no wait.
    sleep(2);
    out[1] = out[0];
    show(out, 2);
}

// What a consumer sees of a producer's 7: with nothing between them, with an event, and through the null stream.
void streams() {
    int *made = on_device(3), *out = pinned(3);
    for (int way = 0; way < 3; ++way) {
        const hipStream_t producer = way == 2 ? nullptr : stream(), consumer = stream(way == 2 ? hipStreamDefault : hipStreamNonBlocking);
        add<<<1, 1, 0, producer>>>(made + way, 7);
        if (way == 1) order(producer, consumer);
        copy_one<<<1, 1, 0, consumer>>>(out + way, made + way);
    }
    show(out, 3);
}

// A card has four queues for any number of streams. The count of consumers that saw their producer's work.
void many_streams() {
    const int pairs = 8;
    int *made = on_device(pairs), *out = pinned(pairs), seen = 0;
    hipStream_t all[2 * pairs];
    for (hipStream_t& each : all) each = stream();
    for (int pair = 0; pair < pairs; ++pair) add<<<1, 1, 0, all[pair]>>>(made + pair, 1);
    for (int pair = 0; pair < pairs; ++pair) copy_one<<<1, 1, 0, all[pairs + pair]>>>(out + pair, made + pair);
    HIP(hipDeviceSynchronize());
    for (int pair = 0; pair < pairs; ++pair) seen += out[pair];
    show({seen});
}

void wrong_stream() {
    int* out = pinned(2);
    const hipStream_t awaited = stream(), other = stream();
    add<<<1, 1, 0, other>>>(out + 1, 7);
    add<<<1, 1, 0, awaited>>>(out, 7);
    HIP(hipStreamSynchronize(awaited));
    const int first = out[0], second = out[1];
    show({first, second});
}

// It is large, so that a copy engine takes it where there is one.
void early_read_of_copy() {
    const int count = 1 << 18;
    int *made = on_device(count), *out = pinned(count);
    const hipStream_t copying = stream();
    add<<<1, 1>>>(made, 7);
    HIP(hipDeviceSynchronize());
    HIP(hipMemcpyAsync(out, made, count * sizeof(int), hipMemcpyDeviceToHost, copying));
    usleep(100'000);
    const int early = *out;
    HIP(hipStreamSynchronize(copying));
    show({early, *out});
}

// Between two buffers of one device, hipMemcpy returns at once.
void device_copy() {
    int *from = on_device(), *to = on_device(), *out = pinned();
    const hipStream_t reading = stream();
    touch(from);
    HIP(hipMemcpy(to, from, sizeof(int), hipMemcpyDeviceToDevice));
    copy_one<<<1, 1, 0, reading>>>(out, to);
    show(out);
}

// An event is not ready at the first question, and a loop of questions ends.
void questions() {
    int* out = pinned();
    hipEvent_t event;
    HIP(hipEventCreate(&event));
    add<<<1, 1>>>(out, 7);
    HIP(hipEventRecord(event));
    const bool early = hipEventQuery(event) == hipErrorNotReady;
    while (hipEventQuery(event) == hipErrorNotReady) {}
    const int after_event = *out;
    add<<<1, 1>>>(out, 7);
    while (hipStreamQuery(nullptr) == hipErrorNotReady) {}
    const int after_stream = *out;
    show({early, after_event, after_stream});
}

void questions_between_work() {
    int *out = pinned(), *other = on_device();
    const hipStream_t awaited = stream(), busy = stream();
    add<<<1, 1, 0, awaited>>>(out, 7);
    while (hipStreamQuery(awaited) == hipErrorNotReady) add<<<1, 1, 0, busy>>>(other, 1);
    show({*out});
}

void callback() {
    static std::atomic<int> seen{0};
    int* out = pinned();
    const hipStream_t calling = stream();
    add<<<1, 1, 0, calling>>>(out, 7);
    HIP(hipLaunchHostFunc(calling, [](void* value) { seen = *static_cast<int*>(value); }, out));
    while (!seen) usleep(1000);
    show({seen});
}

// The kernel that runs first needs the other one.
void kernels_that_meet() {
    int *flag = on_device(), *out = pinned();
    const hipStream_t waiting = stream(), raising = stream();
    raise_flag<<<1, 1, 0, raising>>>(flag);
    await_flag<<<1, 1, 0, waiting>>>(out, flag);
    HIP(hipStreamSynchronize(waiting));
    show(out);
}

// The kernel is stuck for longer than a deadlock takes to be named, until the host frees it.
void slow_host(bool from_a_thread) {
    int *flag = pinned(), *out = pinned();
    const auto raise_late = [=] {
        sleep(4);
        __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
    };
    await_flag<<<1, 1>>>(out, flag);
    if (from_a_thread) {
        std::thread(raise_late).detach();
    } else {
        for (int i = 0; i < 64; ++i) (void)hipStreamQuery(nullptr);
        raise_late();
    }
    show(out);
}

void stuck_beside_a_thread() {
    std::thread(pause).detach();
    await_flag<<<1, 1>>>(on_device(), on_device());
    HIP(hipDeviceSynchronize());
}

// A word that goes from stream to stream, by each way of ordering them in turn.
void relay() {
    int *word = on_device(), *flag = on_device(), *out = pinned();
    const hipStream_t first = stream(), second = stream(), third = stream();
    add<<<1, 1, 0, first>>>(word, 1);
    // Through a stream that never touches it.
    order(first, second);
    order(second, third);
    add<<<1, 1, 0, third>>>(word, 1);
    std::thread([=] { HIP(hipStreamSynchronize(third)); }).join();
    add<<<1, 1, 0, first>>>(word, 1);
    HIP(hipStreamWriteValue32(first, flag, 1, 0));
    HIP(hipStreamWaitValue32(second, flag, 1, hipStreamWaitValueEq, ~0U));
    add<<<1, 1, 0, second>>>(word, 1);

    static std::atomic<bool> called{false};
    HIP(hipLaunchHostFunc(second, [](void*) { called = true; }, nullptr));
    while (!called) usleep(1000);
    add<<<1, 1, 0, third>>>(word, 1);
    HIP(hipMemcpyAsync(out, word, sizeof(int), hipMemcpyDeviceToHost, third));
    show(out);
}

// One half is written out while a copy is to fill the other, which begins in the same page.
void double_buffer() {
    const int half = 1500;
    int *made = on_device(half), *out = pinned(2 * half);
    const hipStream_t own = stream();
    add<<<1, 1, 0, own>>>(made, 1);
    HIP(hipMemcpyAsync(out + half, made, half * sizeof(int), hipMemcpyDeviceToHost, own));
    out[half - 1] = 7;
    show({static_cast<int>(write(fileno(std::tmpfile()), out, half * sizeof(int)))});
}

// Callbacks fill a copy's source, and read the result of a kernel and a copy, between work that was submitted long before.
void callbacks_between_work() {
    static int sum = 0;
    int *word = on_device(), *in = pinned(), *out = pinned();
    const hipStream_t own = stream();
    const auto gather = [](void* value) { sum += *static_cast<int*>(value); };
    for (int round = 0; round < 3; ++round) {
        HIP(hipLaunchHostFunc(own, [](void* value) { ++*static_cast<int*>(value); }, in));
        HIP(hipMemcpyAsync(word, in, sizeof(int), hipMemcpyHostToDevice, own));
        copy_one<<<1, 1, 0, own>>>(out, word);
        HIP(hipLaunchHostFunc(own, gather, out));
        HIP(hipMemcpyAsync(out, word, sizeof(int), hipMemcpyDeviceToHost, own));
        HIP(hipLaunchHostFunc(own, gather, out));
    }
    show(&sum);
}

// A kernel holds its stream back until the host has written what a later copy and a later kernel read.
void gate() {
    int *flag = pinned(), *copied = pinned(), *read = pinned(), *words = on_device(2), *out = pinned(2);
    const hipStream_t own = stream();
    await_flag<<<1, 1, 0, own>>>(words, flag);
    HIP(hipMemcpyAsync(words + 1, copied, sizeof(int), hipMemcpyHostToDevice, own));
    copy_one<<<1, 1, 0, own>>>(out, words + 1);
    copy_one<<<1, 1, 0, own>>>(out + 1, read);
    *copied = 3;
    *read = 4;
    __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
    show(out, 2);
}

// The host saves a kernel's input, and loads the rest of the page that holds its output.
void files_beside_a_kernel() {
    int *in = pinned(2048), *out = pinned(2048);
    std::FILE* const file = std::tmpfile();
    copy_one<<<1, 1>>>(out, in);
    const int saved = write(fileno(file), in, 2048 * sizeof(int));
    std::rewind(file);
    const int loaded = std::fread(out + 1, sizeof(int), 2047, file);
    show({saved, loaded});
}

// The host looks at a flag again and again, which a kernel raises.
void polling_host() {
    int* flag = pinned();
    raise_flag<<<1, 1>>>(flag);
    while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE)) (void)hipStreamQuery(nullptr);
    show(flag);
}

void more_than_a_ring_holds() {
    int* out = pinned();
    for (int i = 0; i < 20'000; ++i) add<<<1, 1>>>(out, 1);
    show(out);
}

long times_asleep() {
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nvcsw;
}

// How often its threads wake in a second in which it does nothing.
void idle() {
    touch(on_device());
    sleep(2);
    const long before = times_asleep();
    sleep(1);
    show({static_cast<int>(times_asleep() - before)});
}

}  // namespace

int main(int, char** words) {
    const Uses uses = {
        {"early-read", early_read},
        {"streams", streams},
        {"many-streams", many_streams},
        {"wrong-stream", wrong_stream},
        {"early-read-of-copy", early_read_of_copy},
        {"device-copy", device_copy},
        {"questions", questions},
        {"busy-questions", questions_between_work},
        {"callback", callback},
        {"kernels-that-meet", kernels_that_meet},
        {"slow-host", [] { slow_host(false); }},
        {"slow-thread", [] { slow_host(true); }},
        {"stuck-beside-a-thread", stuck_beside_a_thread},
        {"relay", relay},
        {"double-buffer", double_buffer},
        {"callbacks-between-work", callbacks_between_work},
        {"gate", gate},
        {"files-beside-a-kernel", files_beside_a_kernel},
        {"polling-host", polling_host},
        {"full-ring", more_than_a_ring_holds},
        {"idle", idle},
        {"never-awaited", [] { add<<<1, 1>>>(on_device() + 1, 1); }},
    };
    uses.at(words[1])();
}
