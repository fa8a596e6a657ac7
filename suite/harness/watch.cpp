// Gives a check, or a user's program, its own process and a deadline.
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "harness/inbox.hpp"
#include "harness/journal.hpp"
#include "harness/run.hpp"

namespace gfx {
namespace {

const std::size_t kept_output = 16 * 1024;
const double seconds_to_die = 10, seconds_between_news = 15;

[[noreturn]] void be_child(const Options& options, int output) {
    setpgid(0, 0);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    const rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    if (options.command.empty()) {
        run_check(options);
        std::fflush(nullptr);
        _exit(0);
    }
    std::vector<char*> arguments;
    for (const std::string& argument : options.command) arguments.push_back(const_cast<char*>(argument.c_str()));
    arguments.push_back(nullptr);
    execvp(arguments[0], arguments.data());
    journal::write("done", format("%s\tcannot run %s: %s", outcome::failed, arguments[0], std::strerror(errno)));
    _exit(0);
}

// Passes the child's output on to standard error, and keeps the end of it. False if there is none.
// The start of a line waits in `held`, if that is given, so that no progress line cuts it in two.
bool relay(int from, std::string& kept, std::string* held) {
    char block[4096];
    const ssize_t size = read(from, block, sizeof block);
    if (size == 0) usleep(1000);
    if (size <= 0) return false;
    if (held) {
        held->append(block, size);
        const std::size_t ready = held->size() > kept_output ? held->size() : held->rfind('\n') + 1;
        held->erase(0, std::fwrite(held->data(), 1, ready, stderr));
    } else {
        std::fwrite(block, 1, size, stderr);
    }
    kept.append(block, size);
    if (kept.size() > kept_output) kept.erase(0, kept.size() - kept_output);
    return true;
}

const char* reason_to_stop(const Options& options, bool spoke, double started_at, double spoke_at) {
    if (spoke) return options.stop_after > 0 && spoke_at > started_at + options.stop_after ? "late" : "";
    // A program may take long to start.
    const double patience = options.stop_silent * (activity::page().launches > 0 || activity::page().kernel[0] ? 1 : 5);
    return patience > 0 && seconds_now() > spoke_at + patience ? "silent" : "";
}

void tell_progress(const Options& options) {
    const activity::Page page = activity::page();
    std::string line = "gfxforge: " + options.check + (page.step[0] ? format(", %.127s", page.step) : "");
    line += format(": %llu kernels emulated", static_cast<unsigned long long>(page.launches));
    if (page.kernel[0])
        line += format("; %.60s is at workgroup %llu of %llu", page.kernel, static_cast<unsigned long long>(page.workgroups_done),
                       static_cast<unsigned long long>(page.workgroups));
    std::fprintf(stderr, "%s\n", line.c_str());
}

}  // namespace

Ending watch(const Options& options, double deadline, Inbox& inbox, Journal& journal) {
    activity::page().kernel[0] = '\0';
    int ends[2];
    const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0) {
        std::perror("gfxcheck: cannot start a process");
        std::exit(3);
    }
    if (child == 0) be_child(options, ends[1]);
    setpgid(child, child);
    close(ends[1]);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);

    Ending ending;
    int status = 0;
    const double started_at = seconds_now();
    double told_at = started_at, spoke_at = started_at;
    std::size_t entries_by_then = 0;
    std::string unfinished_line;
    std::string* const held = options.emulates() ? &unfinished_line : nullptr;
    while (waitpid(child, &status, WNOHANG) == 0) {
        pollfd waiting[] = {{ends[0], POLLIN, 0}, {inbox.descriptor(), POLLIN, 0}};
        poll(waiting, 2, 50);
        inbox.receive(journal);
        const bool spoke = relay(ends[0], ending.output, held);
        if (spoke) spoke_at = seconds_now(), entries_by_then = journal.entries.size();
        if (ending.stopped.empty() && !(ending.stopped = reason_to_stop(options, spoke, started_at, spoke_at)).empty()) kill(-child, SIGKILL);
        if (held && seconds_now() > told_at + seconds_between_news) {
            tell_progress(options);
            told_at = seconds_now();
        }
        if (!ending.timed_out && seconds_now() > deadline) {
            ending.timed_out = true;
            kill(-child, SIGKILL);
        }
        // A process that waits inside the GPU driver may never die. The report must still be written.
        if (seconds_now() > deadline + seconds_to_die) {
            ending.unkillable = true;
            break;
        }
    }
    kill(-child, SIGKILL);
    inbox.receive(journal);
    // Nothing has judged what the kernels computed that it first launched after its last words.
    const auto is_kernel = [](const Entry& entry) { return entry.kind == "kernel"; };
    auto& entries = journal.entries;
    if (!ending.stopped.empty()) entries.erase(std::remove_if(entries.begin() + entries_by_then, entries.end(), is_kernel), entries.end());
    for (int blocks = 0; blocks < 256 && relay(ends[0], ending.output, held);) ++blocks;
    std::fwrite(unfinished_line.data(), 1, unfinished_line.size(), stderr);
    close(ends[0]);
    ending.emulator = activity::page();
    ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    ending.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    return ending;
}

}  // namespace gfx
