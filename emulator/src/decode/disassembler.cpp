#include "decode/disassembler.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gfxemu {
namespace {

constexpr size_t longest_instruction = 20;

// Opened late, and never linked: preloaded into the clang that MIOpen starts, a second LLVM would abort it.
void* open_library(const char* preferred) {
    std::vector<std::string> names;
    if (const char* chosen = std::getenv("GFXEMU_DECODER")) {
        names = {chosen};
    } else {
        if (preferred != nullptr) names = {preferred};
        for (const char* directory : {"", "/opt/rocm/lib/", "/opt/rocm/lib64/"})
            for (const char* version : {".3", ".2", ".1", ""}) names.push_back(format("%slibamd_comgr.so%s", directory, version));
    }
    for (const std::string& name : names)
        if (void* library = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) return library;
    fail(GFXEMU_UNSUPPORTED,
         "the emulator needs %s to decode instructions, and cannot open it. Set GFXEMU_DECODER to a comgr or LLVM library.",
         names.front().c_str());
}

template <class Function>
Function* function_in(void* library, const char* name) {
    void* address = dlsym(library, name);
    if (address == nullptr) fail(GFXEMU_UNSUPPORTED, "the library that should decode instructions lacks %s", name);
    return reinterpret_cast<Function*>(address);
}

class Comgr final : public Disassembler {
public:
    Comgr(void* library, const Target& target)
        : Disassembler(target.generation),
          disassemble_(function_in<int(u64, u64, void*, u64*)>(library, "amd_comgr_disassemble_instruction")),
          destroy_(function_in<int(u64)>(library, "amd_comgr_destroy_disassembly_info")) {
        const auto create = function_in<int(const char*, decltype(read)*, decltype(print)*, decltype(annotate)*, u64*)>(
            library, "amd_comgr_create_disassembly_info");
        if (create(("amdgcn-amd-amdhsa--" + target.processor).c_str(), read, print, annotate, &handle_) != 0)
            fail(GFXEMU_UNSUPPORTED, "this ROCm's comgr cannot decode %s", target.processor.c_str());
    }
    ~Comgr() override { destroy_(handle_); }

private:
    struct Request {
        std::string_view code;
        std::string text;
    };

    static u64 read(u64 from, char* to, u64 size, void* request) {
        const std::string_view code = static_cast<Request*>(request)->code;
        return code.copy(to, size, std::min<size_t>(from, code.size()));
    }
    static void print(const char* text, void* request) { static_cast<Request*>(request)->text = text; }
    static void annotate(u64, void*) {}

    std::optional<Disassembly> ask_llvm(std::string_view code) override {
        Request request{code, {}};
        u64 size = 0;
        if (disassemble_(handle_, 0, &request, &size) != 0) return std::nullopt;
        return Disassembly{std::move(request.text), unsigned(size)};
    }

    int (*disassemble_)(u64, u64, void*, u64*);
    int (*destroy_)(u64);
    u64 handle_ = 0;
};

class Llvm final : public Disassembler {
public:
    Llvm(void* library, const Target& target)
        : Disassembler(target.generation),
          disassemble_(function_in<size_t(void*, const char*, u64, u64, char*, size_t)>(library, "LLVMDisasmInstruction")),
          destroy_(function_in<void(void*)>(library, "LLVMDisasmDispose")) {
        for (const char* part : {"TargetInfo", "TargetMC", "Disassembler"})
            function_in<void()>(library, format("LLVMInitializeAMDGPU%s", part).c_str())();
        const auto create = function_in<void*(const char*, const char*, void*, int, void*, void*)>(library, "LLVMCreateDisasmCPU");
        context_ = create("amdgcn-amd-amdhsa", target.processor.c_str(), nullptr, 0, nullptr, nullptr);
        if (context_ == nullptr) fail(GFXEMU_UNSUPPORTED, "this LLVM cannot decode %s", target.processor.c_str());
    }
    ~Llvm() override { destroy_(context_); }

private:
    std::optional<Disassembly> ask_llvm(std::string_view code) override {
        char text[512];
        const size_t size = disassemble_(context_, code.data(), code.size(), 0, text, sizeof text);
        if (size == 0) return std::nullopt;
        return Disassembly{text, unsigned(size)};
    }

    size_t (*disassemble_)(void*, const char*, u64, u64, char*, size_t);
    void (*destroy_)(void*);
    void* context_ = nullptr;
};

std::unique_ptr<Disassembler> open_in(void* library, const Target& target) {
    if (dlsym(library, "amd_comgr_create_disassembly_info") != nullptr) return std::make_unique<Comgr>(library, target);
    return std::make_unique<Llvm>(library, target);
}

}  // namespace

std::unique_ptr<Disassembler> Disassembler::open(const Target& target, const char* preferred_library) {
    void* library = open_library(preferred_library);
    std::unique_ptr<Disassembler> disassembler = open_in(library, target);
    if (starts_with(target.processor, "gfx115")) disassembler->rdna3_ = open_in(library, {"gfx1100", Generation::Rdna3});
    return disassembler;
}

std::optional<Disassembly> Disassembler::disassemble(std::string_view code) {
    code = code.substr(0, longest_instruction);
    if (code.size() < 4) return std::nullopt;
    std::optional<Disassembly> found = disassemble_as_given(code);
    if (!found) found = disassemble_without_unused(code);
    if (!found || found->size % 4 != 0 || found->size == 0 || found->size > code.size()) return std::nullopt;
    found->text.erase(0, found->text.find_first_not_of(" \t"));
    return found;
}

std::optional<Disassembly> Disassembler::disassemble_as_given(std::string_view code) {
    std::optional<Disassembly> found = disassemble_halves(code);
    if (!found) found = ask_llvm(code);
    return found ? found : disassemble_cmpx(code);
}

// VOP3 and VOP3P always have fields for three sources. Newer LLVMs put the constant 0 in the unused ones, and older ones demand s0.
std::optional<Disassembly> Disassembler::disassemble_without_unused(std::string_view code) {
    constexpr u32 constant_zero = 0x80;
    constexpr u32 another_register = 4;
    constexpr unsigned source_bits = 9;
    const u32 encoding = read_as<u32>(code.data()) >> 24;
    const bool has_fields = generation_ >= Generation::Rdna1 ? encoding >> 2 == 0x35 || encoding == 0xcc : encoding >> 2 == 0x34;
    if (!has_fields || code.size() < 8) return std::nullopt;

    std::string changed(code);
    const auto ask_with = [&](u32 sources) {
        write_as(changed.data() + 4, sources);
        return disassemble_as_given(changed);
    };
    auto sources = read_as<u32>(code.data() + 4);
    for (const unsigned first : {2 * source_bits, source_bits, 0U}) {
        if (field(sources, first, source_bits) != constant_zero && field(sources, first, source_bits) != 0) break;
        sources &= ~(constant_zero << first);
        std::optional<Disassembly> found = ask_with(sources);
        if (!found) continue;
        // A field that can name another register is in use, and we would have made s0 of its 0.
        const std::optional<Disassembly> other = ask_with(sources | (another_register << first));
        return other && other->text != found->text ? std::nullopt : found;
    }
    return std::nullopt;
}

// RDNA 3.5 names a register's halves as RDNA 3 does, and relabelled kernels use that. LLVM 21 reads them only for RDNA 3.
std::optional<Disassembly> Disassembler::disassemble_halves(std::string_view code) {
    if (!rdna3_) return std::nullopt;
    std::optional<Disassembly> found = rdna3_->ask_llvm(code);
    const auto has = [&](const char* part) { return found && found->text.find(part) != std::string::npos; };
    // A comment marks an operand that only RDNA 3.5 allows.
    return (has(".l") || has(".h")) && !has("/*") ? found : std::nullopt;
}

// LLVM calls a v_cmpx with a destination other than EXEC "potentially undefined", and its C interfaces then refuse it.
// The hardware runs it, and Tensile uses it. So we ask for the v_cmp that differs from it in one bit.
std::optional<Disassembly> Disassembler::disassemble_cmpx(std::string_view code) {
    constexpr u32 vop3_comparison = 0xd0;
    constexpr u32 writes_exec = 1 << 20;
    const auto word = read_as<u32>(code.data());
    if (generation_ >= Generation::Rdna1 || word >> 24 != vop3_comparison) return std::nullopt;
    std::string changed(code);
    write_as(changed.data(), word & ~writes_exec);
    std::optional<Disassembly> found = ask_llvm(changed);
    if (!found) return std::nullopt;
    const size_t at = found->text.find("v_cmp_");
    if (at == std::string::npos) return std::nullopt;
    found->text.insert(at + std::strlen("v_cmp"), "x");
    return found;
}

}  // namespace gfxemu
