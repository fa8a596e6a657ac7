// What the parts of gfxcheck share. Checks do not include this.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "harness/activity.hpp"

namespace gfx {

class Inbox;
struct Entry;
struct Journal;

namespace outcome {
constexpr const char* ok = "ok";  // What that proves is not for gfxcheck to say.
constexpr const char* wrong = "wrong";
constexpr const char* hazard = "hazard";  // a finding of the emulator's checker
constexpr const char* failed = "failed";
constexpr const char* crashed = "crashed";
constexpr const char* device_assertion = "device-assertion";
constexpr const char* timed_out = "timed-out";
constexpr const char* out_of_memory = "out-of-memory";
constexpr const char* not_emulated = "not-emulated";  // our limit, and not the image's fault
constexpr const char* unsupported = "unsupported";
constexpr const char* skipped = "skipped";
}  // namespace outcome

struct Options {
    std::string module;  // empty if the check is linked in
    std::string check;
    std::vector<std::string> command;  // a program to watch, in place of a check
    bool computes = true;
    bool small_sizes = false;
    bool sees_launches = false;  // as the virtual GPU does
    bool long_run = false;
    bool must_launch = true;  // of a watched program, where launches are seen
    int device = 0;
    std::uint64_t seed = 1;
    double deadline = 120;
    // A watched program is stopped, with no blame, at its first output after this long, or after so long with none. 0: never.
    double stop_after = 0;
    double stop_silent = 0;
    std::string only_steps = "*";
    std::vector<std::string> left_out;
    std::vector<std::string> settings;
    std::vector<std::string> suppressions;  // each "kind<TAB>kernel<TAB>library<TAB>test"
    std::size_t steps_done = 0;  // by a process that crashed

    bool emulates() const { return computes && sees_launches; }
};

// How a watched process ended.
struct Ending {
    bool timed_out = false;
    std::string stopped;  // "late" or "silent"
    bool unkillable = false;
    int signal = 0;
    int exit_code = 0;
    std::string output;  // the end of it
    activity::Page emulator = {};
};

// virtual-gpu/src/findings/finding.cpp writes the fields.
struct Finding {
    std::string process;
    std::map<std::string, std::string> fields;
    std::vector<std::string> tests;

    // Empty if it has no such field.
    std::string operator[](const std::string& name) const;
    bool is_suppressed() const { return fields.count("suppression") != 0; }
};

struct Step {
    std::string name;
    std::string status;  // empty while it runs
    std::string detail;
    std::vector<std::string> kernels;
    std::vector<std::string> covers;  // each "group<TAB>number"
    std::vector<std::string> missing_files;
    std::vector<std::string> sought;  // kernels that no module has had so far
    std::string refused;              // the last module that was for another target
    bool foreign = false;             // and not just for another mode of this one
    std::string fault;
    std::vector<std::string> refusals;  // calls that the runtime refused, unless a program then asked for the error
    std::string lack;                   // something that the virtual GPU cannot do
    std::string hazard;
    std::string assertion;
    bool computed = false;  // the emulator ran a kernel to its end
    bool needs_launch = true;
    bool compared = false;
};

struct Result {
    std::string status;
    std::string detail;
    Step outside;  // what happened outside any step
    std::vector<Step> steps;
    std::vector<Finding> findings;
    std::vector<std::string> notes;
    std::vector<std::vector<std::string>> metrics;  // name, value, unit
    std::vector<std::string> device;                // name, target
    std::vector<std::string> named_for;             // a kind of kernel, its pattern
    bool applies = true;
    std::string stand_in;
    std::string runtime;
    std::string absent;  // a library that the check needs and the image lacks
    std::string stopped;
    bool kfd = false;
    // By all that the journal says of a kernel: the numbers of its tallies.
    std::map<std::string, std::vector<std::uint64_t>> tallies;
    bool unkillable = false;
    double seconds = 0;
    std::string output;
};

// In the child: load and run the check.
void run_check(const Options& options);
void load_module(const std::string& path);
void record_provider(const std::string& library, const std::string& symbol);

// In the supervisor.
Ending watch(const Options& options, double deadline, Inbox& inbox, Journal& journal);
// Adds one process's journal to the result. True if a step was cut short.
bool absorb(Result& result, Journal& journal, const Ending& ending, const Options& options);
Finding read_finding(const Entry& entry, const std::string& step, Journal& journal, const Options& options);
// One for each kind and place, with the tests of all.
std::vector<Finding> distinct(const std::vector<Finding>& findings);
void conclude(Result& result, const Options& options);
std::string to_json(const Result& result, const Options& options);

std::string format(const char* pattern, ...) __attribute__((format(printf, 1, 2)));
double seconds_now();

}  // namespace gfx
