// What a check sees of the harness: how it registers, how it ends, and the run that it is part of.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

// GFX_CHECK("name", "One sentence.", "tags") { body }. gfxforge reads the three literals from the source,
// so that it can list checks without a compiler; docs/validate.md names the tags.
#define GFX_CHECK(name, summary, tags) GFX_CHECK_AT(name, __LINE__)
#define GFX_CHECK_AT(name, line) GFX_CHECK_DEFINE(name, line)
#define GFX_CHECK_DEFINE(name, line)                                                   \
    static void gfx_check_##line();                                                    \
    static const ::gfx::Registration gfx_registration_##line(name, gfx_check_##line); \
    static void gfx_check_##line()

// Ends the step unless the HIP call succeeds.
#define GFX_HIP(call) ::gfx::require_hip((call), #call)

namespace gfx {

struct Registration {
    Registration(const char* name, void (*body)());
};

struct Device {
    int index;
    std::string name;
    std::string processor;  // "gfx90a"
    std::string target;     // "gfx90a:sramecc+:xnack-"
    int wave_size;
    int compute_units;
    std::size_t memory_bytes;
};

// In a rehearsal nothing is computed: make the same calls, and skip host references that cost time.
bool rehearsing();
// The emulator computes, hundreds of times slower than a card: choose the smallest sizes that reach the same kernels.
bool emulating();
bool long_run();
// How often to repeat a case: `usual` on a card, and ten times that in a long run. Once in a rehearsal. Twice in
// emulation, where a stale cache line shows at the second call.
int repeats(int usual = 100);
// The values of every `--set key=value` with this key.
std::vector<std::string> settings(const std::string& key);

// The device under test. It is current when the check and each of its steps start.
const Device& device();
Device describe_device(int index);
int device_count();

// One case of a check. Its outcome is recorded under `label` and the check goes on. Its random data
// depends on the seed and the label alone. Steps do not nest; a check without any is one step.
void step(const std::string& label, const std::function<void()>& body);
// Without a GPU, a step fails if it launches no kernel, unless it says that this is as it should be.
void launches_nothing();
// For a check that is named for a kind of kernel. Where launches can be seen, which is without a GPU, it is
// inapplicable unless one of them matches this extended shell pattern.
void named_for(const std::string& kind, const std::string& pattern);
// For a library that compiles its kernels as it runs, so that they cannot be counted: the step exercises this member of a group.
void covers(const char* group, unsigned number);
// Runs body(0) ... body(count - 1) on as many new threads, and passes on how they ended.
void on_threads(int count, const std::function<void(int)>& body);

// Each of these ends the step, or the check if there is no step.
[[noreturn]] void wrong(const std::string& detail);
[[noreturn]] void failed(const std::string& detail);
[[noreturn]] void unsupported(const std::string& detail);
// Unsupported, and so not required: what the check is about does not exist here.
[[noreturn]] void inapplicable(const std::string& detail);
[[noreturn]] void skipped(const std::string& detail);
[[noreturn]] void out_of_memory(const std::string& detail);

// Loads the image's libNAME.so, or skips the check.
void load_library(const std::string& library);
// Where it looks when the check runs on the ROCm inside a Python wheel. Otherwise empty.
std::vector<std::string> wheel_directories();
[[noreturn]] void device_assertion(const std::string& detail);
void require_hip(hipError_t status, const char* call);
// Ends the step as out of memory, with need and capacity, unless the current device and the host have this much free.
void require_memory(std::size_t device_bytes, std::size_t host_bytes = 0);
std::size_t free_device_memory();
std::size_t free_host_memory();
// Waits for the current device, and ends the step on an error of any earlier launch.
void synchronize();

// A verdict on computed values: wrong unless it holds; ignored in a rehearsal. A check that gives none fails.
void expect(bool holds, const std::string& detail);

void note(const std::string& text);
// Dropped on the virtual GPU, where no timing means anything.
void metric(const std::string& name, double value, const std::string& unit);
double seconds_now();

std::string format(const char* pattern, ...) __attribute__((format(printf, 1, 2)));

}  // namespace gfx
