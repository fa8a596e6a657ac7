// Turns a journal, and the way its process ended, into the outcome of each step and of the check.
#include <fnmatch.h>
#include <signal.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>

#include "harness/inbox.hpp"
#include "harness/run.hpp"

namespace gfx {
namespace {

bool contains(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

void add_once(std::vector<std::string>& list, const std::string& item) {
    if (std::find(list.begin(), list.end(), item) == list.end()) list.push_back(item);
}

void remove_last(std::vector<std::string>& list, const std::string& item) {
    const auto found = std::find(list.rbegin(), list.rend(), item);
    if (found != list.rend()) list.erase(std::next(found).base());
}

void charge(Result& result, Step& step, const std::string& kind, const Finding& finding) {
    result.findings.push_back(finding);
    if (finding.is_suppressed()) return;
    if (kind == "refusal") step.refusals.push_back(finding["summary"]);
    if (kind == "hazard" && step.hazard.empty()) step.hazard = finding["summary"];
    if (kind == "assertion" && step.assertion.empty()) step.assertion = finding["summary"];
}

// The last refusal of that process with this text.
void withdraw(Result& result, Step& step, const Entry& heard) {
    const auto found = std::find_if(result.findings.rbegin(), result.findings.rend(), [&](const Finding& finding) {
        return finding.process == heard.process && finding["summary"] == heard.text;
    });
    if (found == result.findings.rend()) return;
    if (!found->is_suppressed()) remove_last(step.refusals, heard.text);
    result.findings.erase(std::next(found).base());
}

// The line that the runtime prints for a kernel whose assertion fails, or nothing.
std::string failed_assertion(const std::string& output) {
    const std::size_t found = output.rfind("Device-side assertion");
    if (found == std::string::npos) return "";
    const std::size_t start = output.rfind('\n', found) + 1;
    return output.substr(start, output.find('\n', found) - start);
}

// The runtime names a compiled-in kernel that its bundle lacks, and aborts.
std::string absent_kernel(const std::string& output) {
    const std::string words = "Cannot find Symbol with name: ";
    const std::size_t found = output.rfind(words);
    if (found == std::string::npos) return "";
    const std::size_t start = found + words.size();
    return output.substr(start, output.find_first_of(" \n", start) - start);
}

void set(Step& step, const std::string& status, const std::string& detail) {
    step.status = status;
    step.detail = detail;
}

// A kernel that never ends is the image's fault. An emulator that is merely slow is ours.
void set_from_deadline(Step& step, const Ending& ending, const Options& options) {
    const activity::Page& page = ending.emulator;
    const double now = seconds_now(), half = options.deadline / 2;
    const std::string silence = format("no answer in %g s", options.deadline);
    if (page.kernel[0] && now - page.advanced_at > half)
        set(step, outcome::timed_out, silence + format(": no workgroup of kernel %.255s has ended for %.0f s", page.kernel, now - page.advanced_at));
    else if (options.emulates() && page.launches + page.workgroups_done > 0 && now - page.advanced_at <= half)
        set(step, outcome::not_emulated, format("the emulator was still at work after %g s; a longer --deadline may do", options.deadline));
    else
        set(step, outcome::timed_out, silence + (ending.unkillable ? ", and the process cannot be killed" : ""));
}

void set_from_ending(Step& step, const Ending& ending, const Options& options) {
    const std::string& output = ending.output;
    const std::string death = ending.signal ? format("killed by signal %d (%s)", ending.signal, strsignal(ending.signal))
                                            : format("exited with status %d", ending.exit_code);
    if (ending.timed_out) set_from_deadline(step, ending, options);
    else if (ending.emulator.kernel[0] && (ending.signal == SIGSEGV || ending.signal == SIGBUS || ending.signal == SIGILL ||
                                           ending.signal == SIGFPE || ending.signal == SIGABRT))
        set(step, outcome::not_emulated, format("the emulator crashed in kernel %.255s; ", ending.emulator.kernel) + death);
    else if (contains(output, "HSA_STATUS_ERROR_EXCEPTION") || contains(output, "code: 0x1016") || contains(output, "Device-side assertion"))
        set(step, outcome::device_assertion, "a kernel hit an assertion or a trap (HSA exception 0x1016); " + death);
    else if (contains(output, "Memory access fault by GPU"))
        set(step, outcome::crashed, "a kernel made a memory access fault; " + death);
    else if (ending.signal == SIGABRT && !absent_kernel(output).empty())
        set(step, outcome::crashed, "the program or a library has no kernel " + absent_kernel(output) + " for this GPU; " + death);
    else if (ending.signal == SIGABRT && contains(output, "std::bad_alloc"))
        set(step, outcome::out_of_memory, "the host ran out of memory (std::bad_alloc); " + death);
    else if (ending.signal == SIGKILL)
        set(step, outcome::crashed, death + ", as happens when the host runs out of memory");
    else
        set(step, ending.signal || options.command.empty() ? outcome::crashed : outcome::failed, death);
}

// A library's word that all went well is not enough.
void doubt(Step& step, const Options& options, bool must_show_work) {
    if (step.fault.empty() && !step.refusals.empty()) step.fault = step.refusals[0];
    // Whatever else the step says may follow from one of these.
    if (!step.assertion.empty()) return set(step, outcome::device_assertion, step.assertion);
    if (!step.hazard.empty()) return set(step, outcome::hazard, step.hazard + (step.detail.empty() ? "" : "; then " + step.detail));
    if (!step.lack.empty() && options.emulates() && step.fault.empty()) return set(step, outcome::not_emulated, step.lack);
    if (step.fault.empty()) step.fault = step.lack;
    if (step.fault.empty() && !step.sought.empty()) step.fault = "no loaded module has the kernel " + step.sought[0];
    // A library that is refused a file goes on to try other names, which never existed.
    if (step.foreign)
        step.missing_files.erase(std::remove_if(step.missing_files.begin(), step.missing_files.end(),
                                                [](const std::string& path) { return !contains(path, ".dat"); }),
                                 step.missing_files.end());
    if (!step.refused.empty() && (!step.fault.empty() || step.status != outcome::ok))
        step.fault = step.refused + (step.fault.empty() ? "" : "; " + step.fault);
    if (!step.fault.empty()) {
        const bool mild = step.status == outcome::ok || step.status == outcome::unsupported || step.status == outcome::skipped;
        set(step, mild ? outcome::failed : step.status, step.fault + (step.detail.empty() ? "" : "; then " + step.detail));
    }
    if (step.status != outcome::ok || !must_show_work) return;
    if (options.sees_launches && step.needs_launch && step.kernels.empty()) set(step, outcome::failed, "no kernel was launched");
    else if (options.emulates() && step.needs_launch && !step.computed) set(step, outcome::not_emulated, "no kernel ran on the emulator");
    else if (options.computes && !step.compared && options.command.empty()) set(step, outcome::failed, "no result was compared");
}

// Right numbers from other kernels say nothing of the kind that a check is named for.
void require_named_kind(Result& result, const Options& options) {
    if (result.named_for.empty() || !options.sees_launches || options.only_steps != "*" || result.outside.status != outcome::ok) return;
    for (const Step& step : result.steps)
        for (const std::string& kernel : step.kernels)
            if (fnmatch(result.named_for[1].c_str(), kernel.c_str(), FNM_EXTMATCH) == 0) return;
    set(result.outside, outcome::unsupported, "the library chose no " + result.named_for[0] + " kernel");
    result.applies = false;
}

// The order in which a step's outcome becomes the check's.
int gravity(const std::string& status) {
    int rank = 0;
    for (const char* known : {outcome::skipped, outcome::unsupported, outcome::ok, outcome::out_of_memory, outcome::not_emulated,
                              outcome::failed, outcome::hazard, outcome::wrong, outcome::crashed, outcome::device_assertion, outcome::timed_out}) {
        if (status == known) break;
        ++rank;
    }
    return rank;
}

std::string summarize(const Result& result, const Step& worst) {
    std::size_t alike = 0, unsupported = 0, skipped = 0;
    for (const Step& step : result.steps) {
        alike += step.status == worst.status;
        unsupported += step.status == outcome::unsupported;
        skipped += step.status == outcome::skipped;
    }
    if (worst.status != outcome::ok)
        return (worst.name.empty() ? "" : worst.name + ": ") + worst.detail +
               (alike > 1 ? format(" (%zu of %zu steps ended so)", alike, result.steps.size()) : "");
    if (result.steps.empty()) return "";
    return format("%zu step%s", alike, alike == 1 ? "" : "s") + (unsupported ? format(", %zu unsupported", unsupported) : "") +
           (skipped ? format(", %zu skipped", skipped) : "");
}

}  // namespace

bool absorb(Result& result, Journal& journal, const Ending& ending, const Options& options) {
    bool in_step = false, done = false;
    std::set<std::string> lacking;
    for (const Entry& entry : journal.entries) {
        const std::string &process = entry.process, &kind = entry.kind, &text = entry.text;
        Step& current = in_step ? result.steps.back() : result.outside;
        // Once the emulator has left something undone, that process's later kernels work on garbage.
        if (kind == "lack") lacking.insert(process);
        const bool is_finding = kind == "refusal" || kind == "hazard" || kind == "assertion";
        if ((is_finding || kind == "fault") && options.emulates() && !current.lack.empty() && lacking.count(process)) continue;
        if (kind == "step") {
            result.steps.emplace_back();
            result.steps.back().name = text;
            in_step = true;
        } else if (kind == "end" || kind == "done") {
            const std::vector<std::string> verdict = split(text, 2);
            set(current, verdict[0], verdict[1]);
            in_step = false;
            done = kind == "done";
        }
        else if (kind == "kernel") add_once(current.kernels, text);
        else if (kind == "tally") result.tallies[split(text, 2)[1]].push_back(std::strtoull(text.c_str(), nullptr, 10));
        else if (kind == "covers") add_once(current.covers, text);
        else if (kind == "missing") add_once(current.missing_files, text);
        else if (kind == "sought") add_once(current.sought, text);
        else if (kind == "found") current.sought.erase(std::remove(current.sought.begin(), current.sought.end(), text), current.sought.end());
        else if (kind == "refused" && !current.foreign) current.refused = text;
        else if (kind == "foreign") current.refused = text, current.foreign = true;
        else if (kind == "fault" && current.fault.empty()) current.fault = text;
        else if (is_finding) charge(result, current, kind, read_finding(entry, current.name, journal, options));
        // A test may expect the error. A library that only passes it on is still at fault.
        else if (kind == "heard" && !options.command.empty()) withdraw(result, current, entry);
        else if (kind == "lack" && current.lack.empty()) current.lack = text;
        else if (kind == "computed") current.computed = true;
        else if (kind == "compared") current.compared = true;
        else if (kind == "launches-nothing") current.needs_launch = false;
        else if (kind == "note") add_once(result.notes, text);
        else if (kind == "metric") result.metrics.push_back(split(text, 3));
        else if (kind == "device") result.device = split(text, 2);
        else if (kind == "stand-in" && result.stand_in.empty()) result.stand_in = text;
        else if (kind == "absent") result.absent = text;
        else if (kind == "runtime") result.runtime = text;
        else if (kind == "named-for") result.named_for = split(text, 2);
        else if (kind == "inapplicable") result.applies = false;
        else if (kind == "kfd") result.kfd = true;
    }

    // For gfx8, the compiler's trap after a failed assertion first reads through a null pointer.
    Step& last = in_step ? result.steps.back() : result.outside;
    const std::string assertion = failed_assertion(ending.output);
    if (!assertion.empty() && (!last.assertion.empty() || contains(last.hazard, "out-of-bounds")))
        last.assertion = assertion + (last.assertion.empty() ? "" : "; " + last.assertion);

    result.unkillable = ending.unkillable;
    if (result.output.empty()) result.output = ending.output;
    if (done) return false;
    result.stopped = ending.stopped;
    const bool clean = !ending.stopped.empty() || (!ending.timed_out && !ending.signal && !ending.exit_code);
    set(result.outside, outcome::ok, "");
    if (!clean || options.command.empty()) set_from_ending(in_step ? result.steps.back() : result.outside, ending, options);
    // The host might yet have freed it, so it only explains the lack of an answer.
    for (const auto& left : journal.stuck)
        if (last.status == outcome::timed_out) charge(result, last, "", read_finding({left.first, "", left.second}, last.name, journal, options));
    // A crash leaves launches behind too. It is then the crash that counts.
    for (const auto& left : journal.pending)
        if (!options.command.empty() && !ending.signal && !ending.timed_out)
            charge(result, result.outside, clean ? "hazard" : "", read_finding({left.first, "", left.second}, "", journal, options));
    return in_step;
}

void conclude(Result& result, const Options& options) {
    if (!options.must_launch) result.outside.needs_launch = false;
    for (Step& step : result.steps) doubt(step, options, true);
    if (result.steps.empty() && options.only_steps != "*" && result.outside.status == outcome::ok && !result.outside.compared &&
        result.outside.kernels.empty())
        set(result.outside, outcome::skipped, "no step matches " + options.only_steps);
    doubt(result.outside, options, result.steps.empty());
    require_named_kind(result, options);
    // A check that gave up half way has not passed, whatever its earlier steps did.
    const Step* worst = result.outside.status == outcome::ok ? nullptr : &result.outside;
    for (const Step& step : result.steps)
        if (!worst || (gravity(step.status) > gravity(worst->status) && (worst != &result.outside || step.status != outcome::ok)))
            worst = &step;
    if (!worst) worst = &result.outside;
    result.status = worst->status;
    result.detail = summarize(result, *worst);
    result.findings = distinct(result.findings);
    if (!result.stand_in.empty()) result.metrics.clear();
}

}  // namespace gfx
