// What the runtime says of the card, and how it answers a mistake. With no managed variable, it starts only when it is first called.
#include <sys/wait.h>

#include "uses.hpp"

// It takes 128 registers, so that few waves fit.
extern "C" __global__ void greedy() { asm volatile("" ::: "v127"); }

namespace {

void describe() {
    hipDeviceProp_t card;
    HIP(hipGetDeviceProperties(&card, 0));
    std::printf("result: %s integrated=%d managed=%d concurrent=%d tallest=%d doubles=%d\n", card.gcnArchName, card.integrated,
                card.managedMemory, card.concurrentManagedAccess, card.maxGridSize[1], card.arch.hasDoubles);
}

void occupancy() {
    int light, heavy;
    HIP(hipOccupancyMaxActiveBlocksPerMultiprocessor(&light, add, 256, 0));
    HIP(hipOccupancyMaxActiveBlocksPerMultiprocessor(&heavy, greedy, 256, 0));
    touch(on_device());
    show({light, heavy});
}

void last_error() {
    void* memory;
    int count;
    const int refused = hipMalloc(&memory, std::size_t{1} << 50);
    HIP(hipGetDeviceCount(&count));
    const int last = hipGetLastError();
    touch(on_device());
    show({refused, last});
}

void expected_error() {
    int* out = pinned();
    add<<<1, 2048>>>(out, 1);
    const bool refused = hipGetLastError() != hipSuccess;
    add<<<1, 1>>>(out, refused);
    show(out);
}

void hear_of_another_error() {
    void* memory;
    add<<<1, 2048>>>(pinned(), 1);
    (void)hipMalloc(&memory, std::size_t{1} << 50);
    (void)hipGetLastError();
    touch(pinned());
}

void overrun_peer() {
    (void)hipMemcpyPeer(on_device(), 0, on_device(64), 0, 256);
    touch(pinned());
}

void pageable() {
    int* value = new int(0);
    touch(value);
    show(value);
}

void on_last_device() {
    int count;
    HIP(hipGetDeviceCount(&count));
    HIP(hipSetDevice(count - 1));
    int* out = pinned();
    touch(out);
    show(out);
}

int in_child(const std::function<int()>& body) {
    int status = 0;
    if (fork() == 0) std::_Exit(body());
    wait(&status);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

// As on a card, a child may start a runtime of its own, or use none, and its parent goes on.
void fork_twice() {
    const int before = in_child([] {
        int* out = pinned();
        add<<<1, 1>>>(out, 3);
        return hipDeviceSynchronize() ? 0 : *out;
    });
    int *kept = on_device(), *out = pinned();
    add<<<1, 1>>>(kept, 7);
    const int after = in_child([] { return 4; });
    copy_one<<<1, 1>>>(out, kept);
    HIP(hipDeviceSynchronize());
    show({before, after, *out});
}

}  // namespace

int main(int, char** words) {
    const Uses uses = {
        {"describe", describe},
        {"occupancy", occupancy},
        {"last-error", last_error},
        {"expected-error", expected_error},
        {"ignored-error", [] { add<<<1, 2048>>>(pinned(), 1), touch(pinned()); }},
        {"another-error", hear_of_another_error},
        {"peer-overrun", overrun_peer},
        {"asks-only", [] { int count; HIP(hipGetDeviceCount(&count)); }},
        {"pageable", pageable},
        {"last-device", on_last_device},
        {"copy-only", [] { on_device(); }},
        {"fork", fork_twice},
    };
    uses.at(words[1])();
}
