#include "support/project.hpp"

#include <glob.h>
#include <sys/wait.h>

#include <cstdio>
#include <cstdlib>
#include <sstream>

namespace gfx {
namespace {

const int highest_soname = 12;

std::string quoted(const std::string& word) {
    std::string text = "'";
    for (char character : word) text += character == '\'' ? "'\\''" : std::string(1, character);
    return text + "'";
}

}  // namespace

std::string environment(const char* variable, const std::string& otherwise) {
    const char* value = std::getenv(variable);
    return value && *value ? value : otherwise;
}

std::vector<std::string> paths_matching(const std::string& pattern) {
    glob_t found = {};
    glob(pattern.c_str(), 0, nullptr, &found);
    const std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
    return paths;
}

bool holds(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

std::string line_with(const std::string& text, const char* part) {
    std::istringstream lines(text);
    std::string last;
    for (std::string line; !holds(last, part) && std::getline(lines, line);)
        if (!line.empty()) last = line;
    return last.substr(0, 400);
}

void* open_library(const std::string& stem) {
    for (const std::string& directory : {std::string(), environment("ROCM_PATH", "/opt/rocm") + "/lib/"})
        for (int version = highest_soname + 1; version >= 0; --version) {
            const std::string path = directory + "lib" + stem + ".so" + (version > highest_soname ? "" : format(".%d", version));
            if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL)) return library;
            const std::string error = dlerror();
            if (error.find(path + ": cannot open") != 0) failed(path + " does not load: " + error);
        }
    return nullptr;
}

Program run_program(const std::vector<std::string>& command) {
    std::string script = "exec 2>&1; cd \"$(mktemp -d)\" &&";
    for (const std::string& word : command) script += ' ' + quoted(word);
    std::FILE* pipe = popen(script.c_str(), "r");
    if (!pipe) failed("cannot start " + command[0]);
    std::string output;
    for (char line[4096]; std::fgets(line, sizeof line, pipe); output += line) std::fputs(line, stderr);
    const int status = pclose(pipe);
    return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), output};
}

std::string python_package(const std::string& name) {
    std::istringstream directories(environment("PYTHONPATH"));
    for (std::string directory; std::getline(directories, directory, ':');)
        if (!paths_matching(directory + '/' + name + "/__init__.py").empty()) return directory + '/' + name;
    const char* const find = "import importlib.util, sys; s = importlib.util.find_spec(sys.argv[1]); s and print('at', s.submodule_search_locations[0])";
    const Program search = run_program({"sh", "-c", "! command -v python3 >/dev/null || python3 -c \"$0\" \"$1\"", find, name});
    const std::string line = line_with(search.output, "at /");
    return line.find("at /") == 0 ? line.substr(3) : "";
}

}  // namespace gfx
