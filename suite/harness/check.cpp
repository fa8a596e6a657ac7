// Runs one check, in the child process, and writes what happens to the journal.
#include "harness/check.hpp"

#include <dlfcn.h>
#include <fnmatch.h>
#include <glob.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <exception>
#include <map>
#include <thread>

#include "harness/data.hpp"
#include "harness/journal.hpp"
#include "harness/run.hpp"

namespace gfx {
namespace {

// Not a std::exception, so that no handler in a check or a library swallows it.
struct Stop {
    const char* status;
    std::string detail;
};

const char* const kfd = "/dev/kfd";
const Options* options;
Device tested_device;
std::size_t steps_seen;
std::atomic<bool> compared{false};

// A function, since a check that is linked into the program registers before this file's variables are set up.
std::map<std::string, void (*)()>& bodies() {
    static std::map<std::string, void (*)()> registered;
    return registered;
}

bool matches(const std::string& pattern, const std::string& label) { return fnmatch(pattern.c_str(), label.c_str(), 0) == 0; }

void seed_for(const std::string& label) {
    std::uint64_t seed = options->seed;
    for (unsigned char character : label) seed = (seed ^ character) * 0x100000001b3;
    reseed(seed);
}

std::string attempt(const std::function<void()>& body) {
    compared = false;
    try {
        body();
        return std::string(outcome::ok) + '\t';
    } catch (const Stop& stop) {
        return stop.status + ('\t' + stop.detail);
    } catch (const std::bad_alloc&) {
        return std::string(outcome::out_of_memory) + "\tthe host ran out of memory (std::bad_alloc)";
    } catch (const std::exception& error) {
        return std::string(outcome::failed) + "\tan exception: " + error.what();
    }
}

void tell_virtual_gpu(const char* function) {
    if (void* found = dlsym(RTLD_DEFAULT, function)) reinterpret_cast<void (*)()>(found)();
}

bool holds_kfd_open() {
    glob_t found = {};
    bool open = false;
    glob("/proc/self/fd/*", 0, nullptr, &found);
    for (std::size_t i = 0; i < found.gl_pathc; ++i) {
        char target[16] = {};
        open |= readlink(found.gl_pathv[i], target, sizeof target - 1) > 0 && std::string(target) == kfd;
    }
    globfree(&found);
    return open;
}

// Without this, a host that withholds the driver would count as a fault of the image.
void require_kfd() {
    const int file = open(kfd, O_RDWR | O_CLOEXEC);
    if (file >= 0) return void(close(file));
    const std::string reason = std::strerror(errno);
    journal::write("absent", kfd);
    skipped(format("cannot open %s: %s", kfd, reason.c_str()));
}

void open_device() {
    const int count = device_count();
    if (options->device >= count) failed(format("the HIP runtime sees %d devices, so there is no device %d", count, options->device));
    GFX_HIP(hipSetDevice(options->device));
    tested_device = describe_device(options->device);
    journal::write("device", tested_device.name + '\t' + tested_device.target);
    if (holds_kfd_open()) journal::write("kfd", "");
}

}  // namespace

Registration::Registration(const char* name, void (*body)()) { bodies()[name] = body; }

void run_check(const Options& given) {
    options = &given;
    journal::write("done", attempt([] {
        const auto kind = reinterpret_cast<const char* (*)()>(dlsym(RTLD_DEFAULT, "gfxforge_virtual_gpu"));
        if (kind) journal::write("stand-in", kind());
        else if (options->sees_launches) failed("the virtual GPU is not in LD_PRELOAD");
        else require_kfd();
        record_provider("amdhip64", "hipGetDeviceCount");
        if (!options->module.empty()) load_module(options->module);
        const auto chosen_body = bodies()[options->check];
        if (!chosen_body) failed(options->module + " has no check named " + options->check);
        open_device();
        seed_for("");
        chosen_body();
        tell_virtual_gpu("gfxforge_virtual_gpu_settle");
    }));
}

void step(const std::string& label, const std::function<void()>& body) {
    if (!matches(options->only_steps, label) || steps_seen++ < options->steps_done) return;
    tell_virtual_gpu("gfxforge_virtual_gpu_settle");
    journal::write("step", label);
    std::snprintf(activity::page().step, sizeof activity::Page::step, "%s", label.c_str());
    // The virtual GPU names each kernel once, until it is told to start again.
    tell_virtual_gpu("gfxforge_virtual_gpu_new_step");
    seed_for(label);
    const std::string ending = attempt([&] {
        for (const std::string& pattern : options->left_out)
            if (matches(pattern, label)) skipped("left out of this build by design");
        (void)hipGetLastError();
        GFX_HIP(hipSetDevice(options->device));
        body();
        GFX_HIP(hipDeviceSynchronize());
    });
    tell_virtual_gpu("gfxforge_virtual_gpu_settle");
    journal::write("end", ending);
    compared = false;
}

void on_threads(int count, const std::function<void(int)>& body) {
    std::vector<std::exception_ptr> errors(count);
    std::vector<std::thread> threads;
    for (int i = 0; i < count; ++i)
        threads.emplace_back([&, i] {
            try {
                body(i);
            } catch (...) {
                errors[i] = std::current_exception();
            }
        });
    for (std::thread& thread : threads) thread.join();
    for (const std::exception_ptr& error : errors)
        if (error) std::rethrow_exception(error);
}

bool rehearsing() { return !options->computes; }
bool emulating() { return options->small_sizes; }
bool long_run() { return options->long_run; }
int repeats(int usual) { return rehearsing() ? 1 : emulating() ? std::min(usual, 2) : long_run() ? 10 * usual : usual; }
const Device& device() { return tested_device; }

std::vector<std::string> settings(const std::string& key) {
    std::vector<std::string> values;
    for (const std::string& setting : options->settings)
        if (setting.compare(0, key.size() + 1, key + '=') == 0) values.push_back(setting.substr(key.size() + 1));
    return values;
}

void wrong(const std::string& detail) { throw Stop{outcome::wrong, detail}; }
void failed(const std::string& detail) { throw Stop{outcome::failed, detail}; }
void unsupported(const std::string& detail) { throw Stop{outcome::unsupported, detail}; }
void skipped(const std::string& detail) { throw Stop{outcome::skipped, detail}; }
void out_of_memory(const std::string& detail) { throw Stop{outcome::out_of_memory, detail}; }
void device_assertion(const std::string& detail) { throw Stop{outcome::device_assertion, detail}; }

void inapplicable(const std::string& detail) {
    journal::write("inapplicable", "");
    unsupported(detail);
}

void require_hip(hipError_t status, const char* call) {
    if (status == hipSuccess) return;
    const std::string detail = format("%s returned %s", call, hipGetErrorName(status));
    const int assertion = 710;  // hipErrorAssert, which early headers lack
    if (status == assertion) device_assertion(detail);
    if (status == hipErrorOutOfMemory) out_of_memory(detail);
    failed(detail);
}

void expect(bool holds, const std::string& detail) {
    if (rehearsing()) return;
    if (!holds) wrong(detail);
    if (!compared.exchange(true)) journal::write("compared", "");
}

void launches_nothing() { journal::write("launches-nothing", ""); }
void named_for(const std::string& kind, const std::string& pattern) { journal::write("named-for", kind + '\t' + pattern); }
void covers(const char* group, unsigned number) { journal::write("covers", format("%s\t%u", group, number)); }
void note(const std::string& text) { journal::write("note", text); }

void metric(const std::string& name, double value, const std::string& unit) {
    if (std::isfinite(value)) journal::write("metric", format("%s\t%.6g\t%s", name.c_str(), value, unit.c_str()));
}

double seconds_now() { return activity::now(); }

std::string format(const char* pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    char* made = nullptr;
    const int length = vasprintf(&made, pattern, arguments);
    va_end(arguments);
    if (length < 0) throw std::bad_alloc();
    const std::string text(made, length);
    std::free(made);
    return text;
}

}  // namespace gfx
