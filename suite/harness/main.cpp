// gfxcheck runs one check under a deadline and prints its report. All other output goes to standard error.
#include <cstdio>

#include "harness/inbox.hpp"
#include "harness/run.hpp"

namespace {

const char* const usage = R"(usage: gfxcheck [OPTION]... MODULE CHECK
       gfxcheck [OPTION]... -- PROGRAM [ARGUMENT]...
  --no-numbers       the GPU computes nothing, so no result is compared
  --small-sizes      choose the smallest sizes that reach the same kernels
  --sees-launches    the GPU is the virtual one, in LD_PRELOAD
  --long             add the huge and soak cases
  --launches-nothing the program need not launch a kernel
  --device N         the device under test (0)
  --seed N           for the data, and the emulator's order of waves (1)
  --deadline SECONDS for the whole check (120)
  --stop-after SECONDS   stop a PROGRAM, with no blame, at its first output after so long
  --stop-silent SECONDS  the same when it has printed nothing for so long
  --step PATTERN     run only the steps whose labels match
  --left-out PATTERN skip the steps whose labels match; may repeat
  --set KEY=VALUE    input for the check; may repeat
  --suppress RULE    KIND, KERNEL, LIBRARY and TEST, with tabs between: such a finding of a PROGRAM does not count; may repeat
)";

// Without a GPU a check goes on after a crash, to name every call that is affected. A real GPU is left in peace.
const int most_restarts = 60;

[[noreturn]] void refuse() {
    std::fputs(usage, stderr);
    std::exit(2);
}

template <typename Number>
void read_number(const char* text, const char* pattern, Number& number) {
    int used = 0;
    if (text[0] == '-' || std::sscanf(text, pattern, &number, &used) != 1 || text[used]) refuse();
}

gfx::Options parse(char** arguments) {
    gfx::Options options;
    std::vector<std::string> names;
    const auto next = [&] { return *arguments ? *arguments++ : (refuse(), nullptr); };
    while (*arguments) {
        const std::string word = next();
        if (word == "--") while (*arguments) options.command.push_back(next());
        else if (word == "--no-numbers") options.computes = false;
        else if (word == "--small-sizes") options.small_sizes = true;
        else if (word == "--sees-launches") options.sees_launches = true;
        else if (word == "--launches-nothing") options.must_launch = false;
        else if (word == "--long") options.long_run = true;
        else if (word == "--device") read_number(next(), "%d%n", options.device);
        else if (word == "--seed") read_number(next(), "%lu%n", options.seed);
        else if (word == "--deadline") read_number(next(), "%lf%n", options.deadline);
        else if (word == "--stop-after") read_number(next(), "%lf%n", options.stop_after);
        else if (word == "--stop-silent") read_number(next(), "%lf%n", options.stop_silent);
        else if (word == "--step") options.only_steps = next();
        else if (word == "--left-out") options.left_out.push_back(next());
        else if (word == "--set") options.settings.push_back(next());
        else if (word == "--suppress") options.suppressions.push_back(next());
        else if (word[0] == '-') refuse();
        else names.push_back(word);
    }
    if (names.size() != (options.command.empty() ? 2 : 0)) refuse();
    if (options.command.empty() && !options.suppressions.empty()) refuse();
    if (options.command.empty()) options.module = names[0];
    options.check = options.command.empty() ? names[1] : "command";
    return options;
}

// Other processes reach it through our descriptor, so a program that empties /tmp cannot take it away.
std::string make_nameless_file(off_t size) {
    char name[] = "/tmp/gfxcheck-XXXXXX";
    const int descriptor = mkostemp(name, O_CLOEXEC);
    if (descriptor < 0 || unlink(name) != 0 || ftruncate(descriptor, size) != 0) {
        std::perror("gfxcheck: cannot write in /tmp");
        std::exit(3);
    }
    return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(descriptor);
}

}  // namespace

int main(int, char** arguments) {
    gfx::Options options = parse(arguments + 1);
    gfx::Inbox inbox;
    setenv(activity::variable, make_nameless_file(sizeof(activity::Shared)).c_str(), 1);
    setenv("GFXFORGE_EMULATOR_SEED", std::to_string(options.seed).c_str(), 0);

    gfx::Result result;
    const double start = gfx::seconds_now();
    for (int restarts = 0; restarts <= most_restarts; ++restarts) {
        gfx::Journal journal;
        const gfx::Ending ending = gfx::watch(options, start + options.deadline, inbox, journal);
        if (!gfx::absorb(result, journal, ending, options) || !options.sees_launches || ending.timed_out) break;
        options.steps_done = result.steps.size();
    }
    result.seconds = gfx::seconds_now() - start;
    gfx::conclude(result, options);
    std::puts(gfx::to_json(result, options).c_str());
    return result.status == gfx::outcome::ok ? 0 : 1;
}
