#include "findings/finding.hpp"

#include <algorithm>
#include <cstdio>

#include "common/report.hpp"
#include "harness/journal.hpp"

namespace vgpu {
namespace {

// Debug information is read by one thread at a time.
struct Reading {
    std::mutex mutex;
};

// Lines of NAME=VALUE with tabs between, as suite/harness/findings.cpp reads them. Dots in a name nest it.
class Fields {
public:
    void add(const std::string& name, std::string value) {
        constexpr size_t longest = 8000;
        if (value.empty()) return;
        std::replace(value.begin(), value.end(), '\t', ' ');
        text_ += (text_.empty() ? "" : "\t") + name + '=' + value.substr(0, longest);
    }
    void add(const std::string& name, u64 value) { add(name, std::to_string(value)); }
    void add(const std::string& name, const std::optional<Index>& index) {
        for (size_t axis = 0; index && axis < index->size(); ++axis) add(name + '.' + std::to_string(axis), (*index)[axis]);
    }

    const std::string& text() const { return text_; }

private:
    std::string text_;
};

std::string own_line(const std::shared_ptr<Origin>& origin) {
    const std::optional<Line> line = origin != nullptr ? own_line_of(origin->trace) : std::nullopt;
    return line ? line->text() : "";
}

// From the first that the program's authors wrote, if there is one. Code that serves several lines has the line 0.
std::vector<Line> lines_of(const Side& side, bool reads_host) {
    if (side.symbol.empty()) {
        const std::optional<Line> line = side.origin != nullptr && reads_host ? own_line_of(side.origin->trace) : std::nullopt;
        return line ? std::vector{*line} : std::vector<Line>();
    }
    std::vector<Line> lines = side.library != nullptr && side.address ? side.library->lines.at(*side.address) : std::vector<Line>();
    const auto own = std::find_if(lines.begin(), lines.end(), [](const Line& line) { return !line.is_borrowed(); });
    if (own != lines.end()) lines.erase(lines.begin(), own);
    return lines;
}

// Returns what tells its place from others. A line that a loop's unrolling has repeated is one place.
std::string add_side(Fields& fields, const std::string& start, const Side& side, bool reads_host) {
    constexpr size_t most_callers = 8;
    const std::string library = side.library != nullptr ? side.library->file : "";
    fields.add(start + "operation", side.symbol.empty() ? side.operation : "a kernel");
    fields.add(start + "kernel", demangled(side.symbol));
    fields.add(start + "symbol", side.symbol);
    fields.add(start + "library", library);
    if (side.address) fields.add(start + "address", *side.address);
    fields.add(start + "instruction", side.instruction);
    fields.add(start + "block", side.block);
    if (side.wave) fields.add(start + "wave", *side.wave);
    fields.add(start + "thread", side.thread);
    if (side.origin != nullptr) {
        fields.add(start + "call", side.origin->call);
        fields.add(start + "stream", side.origin->stream);
        if (reads_host && !side.symbol.empty()) fields.add(start + "launched_at", own_line(side.origin));
    }

    const std::vector<Line> lines = lines_of(side, reads_host);
    std::string place = side.title() + ' ' + library + ' ';
    if (!lines.empty()) fields.add(start + "file", lines[0].file);
    if (lines.empty() || lines[0].number == 0) return place + std::to_string(side.address.value_or(0));
    fields.add(start + "line", lines[0].number);
    fields.add(start + "column", lines[0].column);
    for (size_t index = 1; index < std::min(lines.size(), most_callers + 1); ++index)
        fields.add(start + "inlined_at." + std::to_string(index - 1), lines[index].text());
    for (const Line& line : lines) place += format("%s:%lu ", line.text().c_str(), line.column);
    return place;
}

std::string summary_of(const Finding& finding) {
    const Side& side = finding.side;
    const std::string at = side.address ? format(" at %#lx, `%s`", *side.address, side.instruction.c_str()) : "";
    return finding.kind + (side.operation == the_host ? " on " : " in ") + side.title() + at + ": " + finding.message;
}

std::string described(const Finding& finding, const std::string& summary, bool reads_host) {
    constexpr size_t longest_command = 500;
    const Lock lock(of_this_process<Reading>().mutex);
    Fields fields;
    fields.add("kind", finding.kind);
    fields.add("message", finding.message);
    fields.add("summary", summary);
    fields.add("test", finding.side.origin != nullptr ? finding.side.origin->test : running_test());
    fields.add("ctest", child_of_ctest());
    fields.add("process", command_line().substr(0, longest_command));
    const std::string place = add_side(fields, "", finding.side, reads_host);
    const std::string other = finding.other ? add_side(fields, "other.", *finding.other, reads_host) : finding.side.address ? "" : summary;
    // A race is the same whichever side came first.
    const std::string key = finding.kind + std::min(place, other) + std::max(place, other);
    fields.add("key", std::to_string(std::hash<std::string>()(key)));
    if (const std::optional<Allocation>& allocation = finding.allocation) {
        fields.add("allocation.address", allocation->address);
        fields.add("allocation.size", allocation->size);
        const char* const kinds[] = {"device", "pinned", "registered", "managed", "imported", "freed"};
        fields.add("allocation.memory", kinds[int(allocation->kind)]);
        fields.add("allocation.made_at", own_line(allocation->origin));
    }
    return fields.text();
}

// Quick to find, for the kernel that has one fault in each of a thousand launches.
std::string identity_of(const Side& side) {
    std::string identity = format("%s %p %lu", side.title().c_str(), side.library.get(), side.address.value_or(0));
    if (side.symbol.empty() && side.origin != nullptr)
        for (const u64 address : side.origin->trace) identity += format(" %lx", address);
    return identity;
}

bool is_new(const Finding& finding) {
    const std::string test = finding.side.origin != nullptr ? finding.side.origin->test : running_test();
    return is_first(finding.kind + ' ' + test + ' ' + identity_of(finding.side) + (finding.other ? identity_of(*finding.other) : ""));
}

void tell(const char* outcome, const Finding& finding, const std::string& summary, bool is_printed) {
    if (!journal::write(outcome, described(finding, summary, true)) || is_printed) say(summary);
}

}  // namespace

void report_hazard(const Finding& finding) {
    // It shows where in the program's output that was. But only the supervisor knows what is suppressed.
    static const bool is_printed = setting("GFXFORGE_EMULATOR_QUIET") != "1";
    if (is_new(finding)) tell("hazard", finding, summary_of(finding), is_printed);
}

void report_assertion(const Finding& finding) {
    if (is_new(finding)) tell("assertion", finding, finding.message, false);
}

void report_refused(const Finding& finding) { tell("refusal", finding, finding.message, false); }

void report_stuck(const Finding& finding) { report("stuck", described(finding, summary_of(finding), true)); }

// Most of these come to nothing, so they are not worth the reading of debug information.
void report_pending(const Finding& finding) { report("pending", described(finding, summary_of(finding), false)); }

}  // namespace vgpu
