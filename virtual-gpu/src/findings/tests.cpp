#include "findings/tests.hpp"

#include <stdio_ext.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <sstream>

#include "common/process.hpp"
#include "common/report.hpp"
#include "common/symbols.hpp"

namespace vgpu {
namespace {

std::string proc_file(const std::string& process, const char* name) {
    std::ostringstream text;
    text << std::ifstream("/proc/" + process + '/' + name).rdbuf();
    return text.str();
}

struct Process {
    explicit Process(const std::string& number) {
        constexpr int fields_before_start = 17;
        const std::string status = proc_file(number, "stat");
        const size_t after_name = status.rfind(')');
        if (after_name == std::string::npos) return;
        is_ctest = starts_with(status, number + " (ctest");
        std::istringstream fields(status.substr(after_name + 1));
        std::string word;
        fields >> word >> parent;
        for (int field = 0; field <= fields_before_start; ++field) fields >> word;
        // Numbers come round again, but not at the same time.
        identity = number + '@' + word;
    }

    std::string identity;
    std::string parent;
    bool is_ctest = false;
};

std::string arguments(const char* before, const char* after) {
    std::istringstream words(proc_file("self", "cmdline"));
    std::string line;
    for (std::string word; std::getline(words, word, '\0');) line += (line.empty() ? "" : " ") + (before + word + after);
    return line;
}

// Now, since a shell soon replaces its command with another.
__attribute__((constructor)) void introduce_to_supervisor() {
    const std::string parent = std::to_string(getppid());
    if (Process(parent).is_ctest)
        report("ctest", Process(std::to_string(getpid())).identity + '\t' + parent + '\t' + arguments("\"", "\""));
}

// A forked child is still in its parent's test.
struct GoogleTest {
    std::mutex mutex;
    std::string name;

    GoogleTest() {
        pthread_atfork([] { lasting<GoogleTest>().mutex.lock(); }, [] { lasting<GoogleTest>().mutex.unlock(); },
                       [] { lasting<GoogleTest>().mutex.unlock(); });
    }
};

// It flushes after the line that starts a test, and after the one that ends it. Its own state is out of reach in a stripped program.
void read_googletest(std::string_view printed) {
    constexpr std::string_view start = "[ RUN      ] ";
    printed.remove_prefix(printed.rfind('\n', printed.size() - 2) + 1);
    const auto has = [&](std::string_view word) { return printed.find(word) != std::string_view::npos; };
    if (!has(start) && !has("[       OK ] ") && !has("[  FAILED  ] ") && !has("[  SKIPPED ] ")) return;
    std::string_view name = has(start) ? printed.substr(printed.find(start) + start.size()) : "";
    gfxemu::strip(name, "\033[m");
    const Lock lock(lasting<GoogleTest>().mutex);
    lasting<GoogleTest>().name = name.substr(0, name.find('\n'));
}

}  // namespace

EXPORT int wrapped_fflush(std::FILE* stream) __asm__("fflush");
EXPORT int wrapped_fflush(std::FILE* stream) {
    if (stream == stdout) {
        flockfile(stream);
        if (std::fwide(stream, 0) < 0 && __fpending(stream) > 1) read_googletest({stream->_IO_write_base, __fpending(stream)});
        funlockfile(stream);
    }
    return NEXT(int(std::FILE*), fflush)(stream);
}

std::string running_test() {
    // It ends in the phase, such as " (call)".
    if (const std::string test = setting("PYTEST_CURRENT_TEST"); !test.empty()) return test.substr(0, test.rfind(" ("));
    const Lock lock(lasting<GoogleTest>().mutex);
    return lasting<GoogleTest>().name;
}

std::string child_of_ctest() {
    for (Process process(std::to_string(getpid())); !process.parent.empty();) {
        Process parent(process.parent);
        if (parent.is_ctest) return process.identity;
        process = std::move(parent);
    }
    return "";
}

std::string command_line() { return arguments("", ""); }

}  // namespace vgpu
