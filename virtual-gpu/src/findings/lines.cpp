#include "findings/lines.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <sstream>

#include "common/mapped_file.hpp"
#include "common/symbols.hpp"

namespace vgpu {
namespace {

// One of comgr's, which holds a copy of the bytes.
class Data {
public:
    enum Kind { Executable = 8, Text = 9 };

    Data(Kind kind, const void* start, u64 size) {
        if (NEXT(int(int, u64*), amd_comgr_create_data)(kind, &handle_) == 0)
            NEXT(int(u64, u64, const void*), amd_comgr_set_data)(handle_, size, start);
    }
    explicit Data(u64 handle) : handle_(handle) {}
    Data(const Data&) = delete;
    Data& operator=(const Data&) = delete;
    ~Data() {
        if (handle_ != 0) NEXT(int(u64), amd_comgr_release_data)(handle_);
    }

    u64 handle() const { return handle_; }
    u64 keep() { return std::exchange(handle_, 0); }

    std::string text() const {
        const auto get = NEXT(int(u64, u64*, char*), amd_comgr_get_data);
        u64 size = 0;
        std::string found(get(handle_, &size, nullptr) == 0 ? size : 0, '\0');
        if (!found.empty()) get(handle_, &size, found.data());
        return found;
    }

private:
    u64 handle_ = 0;
};

bool has_lines(const Bytes& file) {
    try {
        if (!file.begins(ELFMAG)) return false;
        const auto header = file.at<Elf64_Ehdr>(0);
        const auto section = [&](u64 index) { return file.at<Elf64_Shdr>(header.e_shoff + index * sizeof(Elf64_Shdr)); };
        for (u64 index = 0; index < header.e_shnum; ++index)
            if (file.text(section(header.e_shstrndx).sh_offset + section(index).sh_name) == ".debug_line") return true;
    } catch (const Damage&) {
        return false;
    }
    return false;
}

// Each frame is a line: "FUNCTION at FILE:LINE:COLUMN".
void take_frames(const char* text, void* list) {
    std::istringstream frames(text);
    for (std::string frame; std::getline(frames, frame);) {
        const size_t after_function = frame.find(" at ");
        if (after_function == std::string::npos) continue;
        const std::string place = frame.substr(after_function + 4);
        const size_t before_column = place.rfind(':');
        const size_t before_line = place.rfind(':', before_column - 1);
        if (before_line == std::string::npos || starts_with(place, "??")) continue;
        static_cast<std::vector<Line>*>(list)->push_back({frame.substr(0, after_function), place.substr(0, before_line),
                                                          std::strtoull(&place[before_line + 1], nullptr, 10),
                                                          std::strtoull(&place[before_column + 1], nullptr, 10)});
    }
}

std::vector<Line> host_lines_at(u64 address) {
    struct Files {
        std::map<std::string, Lines> by_path;
    };
    Dl_info unused{};
    link_map* library = nullptr;
    if (dladdr1(&at<u8>(address), &unused, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) == 0) return {};
    const std::string path = library->l_name[0] != '\0' ? library->l_name : "/proc/self/exe";
    auto& files = of_this_process<Files>().by_path;
    if (files.count(path) == 0) files.emplace(path, Lines(MappedFile(path).bytes().value_or(Bytes{})));
    return files.at(path).at(address - library->l_addr);
}

}  // namespace

bool Line::is_borrowed() const {
    return starts_with(file, "/usr/") || starts_with(file, "/opt/rocm") || function.find("__device_stub__") != std::string::npos;
}

Lines::Lines(const Bytes& file) {
    constexpr u64 largest = u64{1} << 29;
    if (file.start != nullptr && file.size <= largest && has_lines(file)) file_.assign(file.start, file.start + file.size);
}

std::vector<Line> Lines::at(u64 address) {
    using Take = void(const char*, void*);
    if (const auto create = file_.empty() ? nullptr : OPTIONAL(int(u64, Take*, u64*), amd_comgr_create_symbolizer_info)) {
        // The symbolizer reads from it for as long as it lasts.
        Data data(Data::Executable, file_.data(), file_.size());
        if (create(data.handle(), take_frames, &symbolizer_) == 0) data.keep();
        file_ = std::vector<u8>();
    }
    std::vector<Line> found;
    if (symbolizer_ != 0) NEXT(int(u64, u64, bool, void*), amd_comgr_symbolize)(symbolizer_, address, true, &found);
    return found;
}

// LLVM's demangler is as new as the compiler. Ours is for the images whose comgr has none.
std::string demangled(const std::string& symbol) {
    if (!starts_with(symbol, "_Z")) return symbol;
    if (const auto demangle = OPTIONAL(int(u64, u64*), amd_comgr_demangle_symbol_name)) {
        u64 name = 0;
        if (demangle(Data(Data::Text, symbol.data(), symbol.size()).handle(), &name) == 0) return Data(name).text();
    }
    char* const name = abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr);
    std::string found = name != nullptr ? name : symbol;
    std::free(name);
    return found;
}

Trace trace_here() {
    constexpr size_t deepest = 32;
    Trace trace;
    trace.reserve(deepest);
    const auto add = [](_Unwind_Context* frame, void* list) {
        Trace& found = *static_cast<Trace*>(list);
        int is_interrupted = 0;
        const u64 address = _Unwind_GetIPInfo(frame, &is_interrupted);
        // A return address may lie in the line after the call.
        found.push_back(is_interrupted != 0 ? address : address - 1);
        return found.size() < deepest ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(add, &trace);
    return trace;
}

std::optional<Line> own_line_of(const Trace& trace) {
    for (const u64 address : trace)
        for (const Line& line : host_lines_at(address))
            if (!line.is_borrowed() && line.number != 0) return line;
    return std::nullopt;
}

}  // namespace vgpu
