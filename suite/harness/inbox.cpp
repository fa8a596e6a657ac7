#include "harness/inbox.hpp"

#include <cstdio>

#include "harness/journal.hpp"
#include "harness/run.hpp"

namespace gfx {

Inbox::Inbox() : socket_(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)), buffer_(journal::longest_entry) {
    // Containers may share a network, and with it the names of such sockets.
    const std::string name = format("gfxcheck-%d-%.9f", getpid(), seconds_now());
    const sockaddr_un address = journal::address_named(name.c_str());
    if (socket_ < 0 || bind(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        std::perror("gfxcheck: cannot open the journal");
        std::exit(3);
    }
    setenv(journal::variable, name.c_str(), 1);
}

void Inbox::receive(Journal& journal) {
    // The deadline must be kept even if the writers never pause.
    constexpr int most_at_once = 4096;
    for (int count = 0; count < most_at_once; ++count) {
        const ssize_t size = read(socket_, buffer_.data(), buffer_.size());
        if (size < 0) return;
        const std::vector<std::string> parts = split(std::string(buffer_.data(), size), 3);
        const Entry entry = {parts[0], parts[1], parts[2]};
        if (entry.kind == "pending")
            journal.pending[entry.process] = entry.text;
        else if (entry.kind == "settled")
            journal.pending.erase(entry.process);
        else if (entry.kind == "stuck")
            journal.stuck[entry.process] = entry.text;
        else if (entry.kind == "unstuck")
            journal.stuck.erase(entry.process);
        else if (entry.kind == "ctest")
            journal.ctest.note_start(entry.text);
        else
            journal.entries.push_back(entry);
    }
}

std::vector<std::string> split(const std::string& text, std::size_t fields) {
    std::vector<std::string> parts;
    std::size_t start = 0;
    for (std::size_t tab = text.find('\t'); parts.size() + 1 < fields && tab != std::string::npos; tab = text.find('\t', start)) {
        parts.push_back(text.substr(start, tab - start));
        start = tab + 1;
    }
    parts.push_back(text.substr(start));
    parts.resize(fields);
    return parts;
}

}  // namespace gfx
