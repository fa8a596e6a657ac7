// The report of one check: one line of JSON.
#include <algorithm>

#include "harness/inbox.hpp"
#include "harness/run.hpp"

namespace gfx {
namespace {

const int report_format = 1;

// Bytes above ASCII go out as they are; the reader replaces any that are not UTF-8.
std::string quoted(const std::string& text) {
    std::string json = "\"";
    for (unsigned char character : text) {
        if (character == '"' || character == '\\') json += '\\';
        if (character < 0x20) json += format("\\u%04x", character);
        else json += static_cast<char>(character);
    }
    return json + '"';
}

std::string quoted_or_null(const std::string& text) { return text.empty() ? "null" : quoted(text); }

template <typename Item, typename Render>
std::string array(const std::vector<Item>& items, Render render) {
    std::string json;
    for (const Item& item : items) json += (json.empty() ? "" : ",") + render(item);
    return '[' + json + ']';
}

std::string metric_json(const std::vector<std::string>& metric) {
    return format(R"({"name":%s,"value":%s,"unit":%s})", quoted(metric[0]).c_str(), metric[1].c_str(), quoted(metric[2]).c_str());
}

std::string cover_json(const std::string& cover) { return '[' + quoted(split(cover, 2)[0]) + ',' + split(cover, 2)[1] + ']'; }

// virtual-gpu/src/processor/tallies.cpp writes `kernel`: seven numbers, its symbol, its name and its library.
std::string tally_json(const std::string& kernel, const std::vector<std::uint64_t>& indices) {
    const std::vector<std::string> parts = split(kernel, 10);
    std::vector<std::uint64_t> facts, counts(sizeof(activity::Tally::counts) / sizeof(std::uint64_t));
    for (std::size_t part = 0; part < 7; ++part) facts.push_back(std::strtoull(parts[part].c_str(), nullptr, 10));
    std::uint64_t launches = 0;
    for (const std::uint64_t index : indices) {
        const activity::Tally& tally = activity::shared().tallies[std::min(index, activity::overflow)];
        launches += tally.launches;
        for (std::size_t kind = 0; kind < counts.size(); ++kind) counts[kind] += tally.counts[kind];
    }
    const auto number = [](std::uint64_t value) { return std::to_string(value); };
    return R"({"symbol":)" + quoted(parts[7]) + R"(,"kernel":)" + quoted(parts[8]) + R"(,"library":)" + quoted(parts[9]) +
           R"(,"launches":)" + number(launches) + R"(,"facts":)" + array(facts, number) + R"(,"counts":)" + array(counts, number) + '}';
}

std::string tallies_json(const Result& result) {
    std::string list;
    for (const auto& each : result.tallies) list += (list.empty() ? "" : ",") + tally_json(each.first, each.second);
    if (activity::shared().tallies_used > activity::overflow)
        list += (list.empty() ? "" : ",") + tally_json("0\t0\t0\t0\t0\t0\t0\t(others)\t(others)", {activity::overflow});
    return '[' + list + ']';
}

// Gives how many did not fit. Those that count come first, so that suppressed ones cannot push them out.
std::size_t add_findings(std::string& json, const std::vector<Finding>& findings) {
    const std::size_t room = 24 << 20;  // The reader keeps 32 MiB.
    std::string list;
    std::size_t left = findings.size();
    for (const bool suppressed : {false, true})
        for (const Finding& finding : findings) {
            if (finding.is_suppressed() != suppressed || list.size() > room) continue;
            list += (list.empty() ? "{\"tests\":" : ",{\"tests\":") + array(finding.tests, quoted);
            for (const auto& field : finding.fields) list += ',' + quoted(field.first) + ':' + quoted(field.second);
            list += '}';
            --left;
        }
    json += ",\"findings\":[" + list + ']';
    return left;
}

}  // namespace

std::string to_json(const Result& result, const Options& options) {
    const auto shared_fields = [&](const std::string& name, const std::string& status, const std::string& detail, const Step& step) {
        return format(R"("name":%s,"status":"%s","detail":%s,"kernels":%s,"covers":%s,"missing_files":%s)", quoted(name).c_str(),
                      status.c_str(), quoted(detail).c_str(),
                      array(step.kernels, quoted).c_str(), array(step.covers, cover_json).c_str(), array(step.missing_files, quoted).c_str());
    };
    const auto step_json = [&](const Step& step) { return '{' + shared_fields(step.name, step.status, step.detail, step) + '}'; };

    std::string json = format(R"({"format":%d,)", report_format);
    const auto field = [&](const char* name, const std::string& value) { json += format(",\"%s\":", name) + value; };
    json += shared_fields(options.check, result.status, result.detail, result.outside);
    field("steps", array(result.steps, step_json));
    field("metrics", array(result.metrics, metric_json));
    std::vector<std::string> notes = result.notes;
    if (const std::size_t left = add_findings(json, result.findings)) notes.push_back(format("%zu more findings did not fit the report", left));
    field("notes", array(notes, quoted));
    field("seed", std::to_string(options.seed));
    field("seconds", format("%.3f", result.seconds));
    field("tallies", tallies_json(result));
    field("card", result.device.empty() ? "null" : quoted(result.device[0]));
    field("target", result.device.empty() ? "null" : quoted(result.device[1]));
    field("stand_in", quoted_or_null(result.stand_in));
    field("runtime", quoted_or_null(result.runtime));
    field("absent", quoted_or_null(result.absent));
    field("stopped", quoted_or_null(result.stopped));
    field("applies", result.applies ? "true" : "false");
    field("kfd", result.kfd ? "true" : "false");
    field("unkillable", result.unkillable ? "true" : "false");
    field("output", quoted(result.output));
    return json + '}';
}

}  // namespace gfx
