// ctest tells a test nothing of its name. But its log gives the name of each command, and each child says what its command was.
#pragma once

#include <fstream>
#include <map>
#include <string>

namespace gfx {

class CtestNames {
public:
    // Takes "child<TAB>ctest's process<TAB>command", while that ctest runs.
    void note_start(const std::string& text);
    // Once ctest has ended. The command, if the log does not have it. Empty if that is no child of ctest.
    std::string name_of(const std::string& child);

private:
    struct Child {
        std::string ctest, command;
    };

    // It is held open, since a script may remove it.
    struct Log {
        std::ifstream file;
        std::map<std::string, std::string> names;  // by command

        void read();
    };

    std::map<std::string, Child> children_;
    std::map<std::string, Log> logs_;
};

}  // namespace gfx
