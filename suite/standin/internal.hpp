// What the parts of the stand-in share.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "standin/standin.hpp"

// Defines a HIP function under its link name, whatever the headers of this release declare. Qualifiers and
// handle types differ between releases where the ABI does not, and early ones lack some functions altogether.
#define HIP_FUNCTION(name, parameters)                        \
    hipError_t standin_##name parameters __asm__(#name); \
    hipError_t standin_##name parameters

// A call that has nothing to do on a device that runs nothing.
#define HIP_SUCCEEDS(name) \
    HIP_FUNCTION(name, ()) { return hipSuccess; }

namespace standin {

std::string setting(const char* variable, const std::string& otherwise = "");
std::vector<std::string> split(const std::string& text, char separator);

// Sets the thread's last error, as the real runtime does.
hipError_t error(hipError_t status);
// An error that fails the rehearsal, whatever the caller makes of it.
hipError_t fault(hipError_t status, const std::string& what);
void report(const char* kind, const std::string& text);
// Reports a text only once per step.
void report_once(const char* kind, const std::string& text);

using Lock = std::lock_guard<std::mutex>;

// State that is never destroyed, because libraries call HIP from their own destructors.
template <typename State>
State& lasting() {
    static State* state = new State;
    return *state;
}

std::size_t bytes_in_use(int device);

struct Kernel {
    std::string name;
    std::size_t shared_bytes = 0;
    unsigned max_threads = max_block_threads;
};

struct Code {
    enum Verdict { Fits, OtherTarget, Broken } verdict = Fits;
    std::string problem;  // completes "FILE ..."
    std::map<std::string, Kernel> kernels;
};

constexpr std::size_t unknown_size = SIZE_MAX / 2;

// Reads a code object, or the entry for this GPU of a plain or compressed bundle.
Code read_code(const void* image, std::size_t size, const Gpu& gpu);
// Sets each kernel's max_threads from the MessagePack metadata of its code object.
void read_launch_bounds(const unsigned char* metadata, std::size_t size, std::map<std::string, Kernel>& kernels);

// The code file that this thread last opened, if it has not been asked for yet; else empty.
std::string take_opened_code_file();

}  // namespace standin
