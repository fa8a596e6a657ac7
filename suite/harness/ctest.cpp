#include "harness/ctest.hpp"

#include <unistd.h>

#include <cstring>

#include "harness/inbox.hpp"

namespace gfx {
namespace {

std::string log_of(const std::string& ctest) {
    constexpr int most_descriptors = 256;
    for (int descriptor = 3; descriptor < most_descriptors; ++descriptor) {
        std::string path = "/proc/" + ctest + "/fd/" + std::to_string(descriptor);
        char target[4096] = {};
        if (readlink(path.c_str(), target, sizeof target - 1) > 0 && std::strstr(target, "/Temporary/LastTest") != nullptr &&
            std::strstr(target, ".log") != nullptr && std::strstr(target, "LastTestsFailed") == nullptr)
            return path;
    }
    return "";
}

}  // namespace

void CtestNames::note_start(const std::string& text) {
    const std::vector<std::string> parts = split(text, 3);
    // A child that replaces its program writes again.
    children_.emplace(parts[0], Child{parts[1], parts[2]});
    if (logs_.count(parts[1]) == 0) logs_[parts[1]].file.open(log_of(parts[1]));
}

// A test's entry has the line `1/2 Test: NAME`, and then `Command: "PROGRAM" "ARGUMENT"`.
void CtestNames::Log::read() {
    const std::string before_name = " Test: ";
    const std::string before_command = "Command: ";
    std::string last;
    for (std::string line; std::getline(file, line); last = line) {
        const std::size_t place = last.find(before_name);
        if (place == std::string::npos || line.compare(0, before_command.size(), before_command) != 0) continue;
        const std::string name = last.substr(place + before_name.size());
        std::string& known = names[line.substr(before_command.size())];
        if (known != name) known += (known.empty() ? "" : " or ") + name;
    }
}

std::string CtestNames::name_of(const std::string& child) {
    const auto found = children_.find(child);
    if (found == children_.end()) return "";
    Log& log = logs_[found->second.ctest];
    log.read();
    // A script's command starts with its interpreter, and perhaps with an option for that.
    std::string command = found->second.command;
    for (int dropped = 0; dropped <= 2; ++dropped) {
        if (log.names.count(command) != 0) return log.names[command];
        const std::size_t gap = command.find("\" \"");
        if (gap != std::string::npos) command.erase(0, gap + 2);
    }
    return found->second.command;
}

}  // namespace gfx
