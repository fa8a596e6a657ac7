// The supervisor's end of the journal.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/ctest.hpp"

namespace gfx {

struct Entry {
    std::string process, kind, text;
};

// What the processes of one run have written.
struct Journal {
    std::vector<Entry> entries;
    // For each process, a launch that has not begun.
    std::map<std::string, std::string> pending;
    // For each process, a kernel that only a write by the host can end.
    std::map<std::string, std::string> stuck;
    CtestNames ctest;
};

class Inbox {
public:
    // Tells later children where it is.
    Inbox();

    int descriptor() const { return socket_; }
    // Takes in what has come, and does not wait. Writers do, once a few entries are unread.
    void receive(Journal& journal);

private:
    int socket_;
    std::vector<char> buffer_;
};

// At tabs, into just that many. The last takes the rest.
std::vector<std::string> split(const std::string& text, std::size_t fields);

}  // namespace gfx
