// In place of the suite's journal, which a supervisor reads: prints what goes wrong, and keeps the exit code.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace journal {

inline int& exit_code() {
    static int code = 0;
    return code;
}

inline bool write(const std::string& kind, const std::string& text) {
    static std::string step;
    if (kind == "step") step = text + ": ";
    if (kind != "end" && kind != "done") return true;
    const std::string status = text.substr(0, text.find('\t'));
    const bool idle = status == "skipped" || status == "unsupported" || status == "out-of-memory";
    if (status != "ok" && !(kind == "end" && status == "skipped")) {
        const char* word = status == "wrong" ? "WRONG" : idle ? "not run" : "FAILED";
        std::printf("%s: %s%s\n", word, step.c_str(), text.substr(status.size() + 1).c_str());
        std::fflush(stdout);
        if (!exit_code() && !(idle && kind == "end")) exit_code() = status == "wrong" ? 1 : idle ? 3 : 2;
    }
    step.clear();
    return true;
}

}  // namespace journal
