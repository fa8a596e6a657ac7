// The virtual GPU's findings: which test each belongs to, which are suppressed, and which are the same.
#include <fnmatch.h>

#include <algorithm>

#include "harness/inbox.hpp"
#include "harness/run.hpp"

namespace gfx {
namespace {

bool fits(const std::string& pattern, const std::string& text) {
    return !text.empty() && (pattern == text || fnmatch(pattern.c_str(), text.c_str(), FNM_NOESCAPE) == 0);
}

// `int ns::scale<float>(float*)` gives `ns::scale`.
std::string bare_name(std::string name) {
    const std::string nameless = "(anonymous namespace)::";
    for (std::size_t place = name.find(nameless); place != std::string::npos; place = name.find(nameless))
        name.erase(place, nameless.size());
    name = name.substr(0, name.find_first_of("<("));
    return name.substr(name.rfind(' ') + 1);
}

bool fits_kernel(const std::string& pattern, const Finding& finding, const std::string& side) {
    const std::string name = finding[side + "kernel"];
    const std::string bare = bare_name(name);
    return fits(pattern, name) || fits(pattern, bare) || fits(pattern, bare.substr(bare.rfind(':') + 1)) ||
           fits(pattern, finding[side + "symbol"]);
}

// A race between a library's kernel and somebody else's is not the library's alone.
bool fits_library(const std::string& pattern, const Finding& finding) {
    bool any = false;
    for (const std::string& path : {finding["library"], finding["other.library"]}) {
        if (path.empty()) continue;
        if (!fits(pattern, path) && !fits(pattern, path.substr(path.rfind('/') + 1))) return false;
        any = true;
    }
    return any;
}

bool suppresses(const std::string& suppression, const Finding& finding, const std::vector<std::string>& tests) {
    const std::vector<std::string> parts = split(suppression, 4);
    const std::string& kernel = parts[1];
    const std::string& library = parts[2];
    const std::string& test = parts[3];
    return parts[0] == finding["kind"] && (kernel.empty() || fits_kernel(kernel, finding, "") || fits_kernel(kernel, finding, "other.")) &&
           (library.empty() || fits_library(library, finding)) &&
           (test.empty() || std::any_of(tests.begin(), tests.end(), [&](const std::string& name) { return fits(test, name); }));
}

}  // namespace

std::string Finding::operator[](const std::string& name) const {
    const auto found = fields.find(name);
    return found != fields.end() ? found->second : "";
}

Finding read_finding(const Entry& entry, const std::string& step, Journal& journal, const Options& options) {
    Finding finding;
    finding.process = entry.process;
    for (const std::string& field : split(entry.text, std::count(entry.text.begin(), entry.text.end(), '\t') + 1))
        finding.fields[field.substr(0, field.find('='))] = field.substr(field.find('=') + 1);

    const std::string inner = step.empty() ? finding["test"] : step;
    const std::string outer = journal.ctest.name_of(finding["ctest"]);
    const std::string test = outer.empty() || outer == inner ? inner : inner.empty() ? outer : outer + ": " + inner;
    if (!test.empty()) finding.tests.push_back(test);
    finding.fields.erase("test");
    finding.fields.erase("ctest");

    const auto& all = options.suppressions;
    const auto found =
        std::find_if(all.begin(), all.end(), [&](const std::string& each) { return suppresses(each, finding, {test, inner, outer}); });
    if (found != all.end()) finding.fields["suppression"] = std::to_string(found - all.begin());
    return finding;
}

std::vector<Finding> distinct(const std::vector<Finding>& findings) {
    std::vector<Finding> kept;
    std::map<std::string, std::size_t> places;
    for (const Finding& finding : findings) {
        const auto place = places.emplace(finding["key"] + '\t' + finding["suppression"], kept.size());
        if (place.second) {
            kept.push_back(finding);
            kept.back().fields.erase("key");
        }
        std::vector<std::string>& tests = kept[place.first->second].tests;
        for (const std::string& test : finding.tests)
            if (std::find(tests.begin(), tests.end(), test) == tests.end()) tests.push_back(test);
    }
    return kept;
}

}  // namespace gfx
