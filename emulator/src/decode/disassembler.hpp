// LLVM's disassembler, from the comgr library that every ROCm has, or from LLVM's own library.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/target.hpp"

namespace gfxemu {

struct Disassembly {
    std::string text;
    unsigned size = 0;
};

// For one thread at a time.
class Disassembler {
public:
    static std::unique_ptr<Disassembler> open(const Target& target, const char* preferred_library);
    virtual ~Disassembler() = default;

    // The first instruction of `code`, unless LLVM knows none with that encoding.
    std::optional<Disassembly> disassemble(std::string_view code);

protected:
    explicit Disassembler(Generation generation) : generation_(generation) {}

private:
    virtual std::optional<Disassembly> ask_llvm(std::string_view code) = 0;
    std::optional<Disassembly> disassemble_as_given(std::string_view code);
    std::optional<Disassembly> disassemble_without_unused(std::string_view code);
    std::optional<Disassembly> disassemble_cmpx(std::string_view code);
    std::optional<Disassembly> disassemble_halves(std::string_view code);

    Generation generation_;
    std::unique_ptr<Disassembler> rdna3_;
};

}  // namespace gfxemu
