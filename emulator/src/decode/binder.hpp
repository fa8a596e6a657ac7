// Turns lines of assembly into instructions that can run: finds each opcode's meaning, and binds its operands and modifiers.
#pragma once

#include "decode/statement.hpp"
#include "isa/meaning.hpp"

namespace gfxemu {

// For a run of consecutive instructions. What it cannot bind is GFXEMU_UNSUPPORTED.
class Binder {
public:
    Binder(const Target& target, unsigned lanes, bool checked, std::vector<Instruction>& output)
        : target_(target), lanes_(lanes), checked_(checked), output_(output) {}

    // Appends to the output, and says whether the next instruction is sure to follow at once.
    bool bind(std::string_view text, u32 first_word, u64 address);
    bool indexes_registers() const { return !indexed_move_.empty(); }

private:
    bool bind_statement(Statement& statement);
    void bind_pair(std::string_view first, std::string_view second);
    bool bind_indexing(Statement& statement, std::string& opcode);
    void bind_scalar(Statement& statement, const Meaning& meaning);
    void bind_control(Statement& statement, const Meaning& meaning);
    void bind_wait(Statement& statement, const Meaning& meaning);

    // bind_vector.cpp
    Instruction vector_operands(Statement& statement, const Meaning& meaning, std::array<Token, max_sources>& sources) const;
    void bind_vector(Statement& statement, const Meaning& meaning, const std::string& opcode);
    void bind_packed(Statement& statement, const Meaning& meaning);
    void bind_mixed(Statement& statement, const Meaning& meaning);
    void bind_scaled(Statement& statement, const Meaning& meaning);
    void emit_across_lanes(Statement& statement, Instruction instruction);

    // bind_matrix.cpp and bind_one_lane.cpp
    void bind_matrix(Statement& statement, const Meaning& meaning);
    void bind_formats_and_scales(Statement& statement, Instruction& instruction);
    void bind_in_one_lane(Statement& statement, std::string twin);

    // bind_memory.cpp
    void bind_scalar_memory(Statement& statement, const Meaning& meaning);
    void bind_lds(Statement& statement, const Meaning& meaning);
    void bind_flat(Statement& statement, const Meaning& meaning);
    void bind_buffer(Statement& statement, const Meaning& meaning);
    void emit_store_into_lds(const Instruction& load, u32 m0_bits);
    void set_loaded(Instruction& instruction, const Token& token) const;

    Instruction start(const Meaning& meaning) const;
    const Meaning& meaning_for(const std::string& opcode) const;
    Operand typed(const Token& token, Type type) const;
    Operand destination(const Token& token, Type type) const;
    void set_source(Instruction& instruction, unsigned index, const Token& token, Type type) const;
    // The sources that the text names from `first` on, and then those that it leaves unsaid.
    std::array<Token, max_sources> source_tokens(const Statement& statement, const Meaning& meaning, size_t first) const;
    void emit(Instruction instruction);
    void emit_move(const char* opcode, const Operand& to, const Operand& from);
    void emit_constant(const char* opcode, const Operand& to, u64 value);

    const Target& target_;
    unsigned lanes_;
    bool checked_;
    std::vector<Instruction>& output_;
    u32 first_word_ = 0;
    u64 address_ = 0;
    std::string indexed_move_;  // what v_mov_b32 stands for after s_set_gpr_idx_on
};

Token register_token(Place place, u16 reg);
// The vector opcode that a scalar one on floats runs as.
std::optional<std::string> vector_twin(std::string_view opcode);
inline bool is_wide_scope(std::string_view scope) { return scope == "SCOPE_DEV" || scope == "SCOPE_SYS"; }
bool overlaps(const Operand& a, const Operand& b);

}  // namespace gfxemu
