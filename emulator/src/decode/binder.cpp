#include "decode/binder.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/half.hpp"
#include "base/text.hpp"
#include "check/registers.hpp"
#include "decode/spelling.hpp"
#include "isa/operands.hpp"

namespace gfxemu {
namespace {

u64 constant_as(const Token& token, Type type) {
    if (token.notation == Notation::Float) {
        const f64 value = bit_cast<f64>(token.value);
        if (type == Type::F16 || type == Type::Bits16) return float_to_half(f32(value), Rounding::Nearest);
        return is_64_bit(type) ? token.value : bit_cast<u32>(f32(value));
    }
    // A literal has 32 bits.
    const bool literal = token.notation == Notation::Hexadecimal && token.value >> 32 == 0;
    if (literal && type == Type::F64) return token.value << 32;
    if (literal && type == Type::I64) return u64(i64{i32(token.value)});
    return token.value;
}

FloatMode float_mode_of(const Instruction& instruction) {
    if (instruction.meaning->float_mode) return *instruction.meaning->float_mode;
    const auto single = [](const Operand& operand) { return operand.type == Type::F32; };
    const bool any_single = single(instruction.result) || std::any_of(instruction.source.begin(), instruction.source.end(), single);
    return any_single ? FloatMode::Single : FloatMode::Double;
}

bool reads(const Instruction& instruction, const Operand& written) {
    return std::any_of(instruction.source.begin(), instruction.source.end(),
                       [&](const Operand& source) { return overlaps(source, written); });
}

// In a product of signed or unsigned integers, neg_lo says which each factor is.
std::string take_signs(Statement& statement) {
    std::vector<u32> is_signed = statement.take_list("neg_lo");
    is_signed.resize(2);
    return {' ', is_signed[0] != 0 ? 'i' : 'u', is_signed[1] != 0 ? 'i' : 'u'};
}

}  // namespace

Token register_token(Place place, u16 reg) { return {Operand(place, reg, 1, Type::None)}; }

bool overlaps(const Operand& a, const Operand& b) {
    return a.in_registers() && a.place == b.place && a.reg < b.reg + b.count && b.reg < a.reg + a.count;
}

bool Binder::bind(std::string_view text, u32 first_word, u64 address) {
    first_word_ = first_word;
    address_ = address;
    text = text.substr(0, text.find(';'));
    constexpr std::string_view joint = " :: ";
    if (const size_t at = text.find(joint); at != std::string_view::npos) {
        bind_pair(text.substr(0, at), text.substr(at + joint.size()));
        return true;
    }
    Statement statement(text);
    return bind_statement(statement);
}

bool Binder::bind_statement(Statement& statement) {
    std::string opcode = common_spelling(statement.opcode, target_.generation);
    if (bind_indexing(statement, opcode)) return true;
    if (const std::optional<std::string> twin = vector_twin(opcode)) {
        bind_in_one_lane(statement, *twin);
        statement.require_all_taken();
        return true;
    }
    if (opcode.find("_iu") != std::string::npos) opcode += take_signs(statement);
    const Meaning& meaning = meaning_for(opcode);
    if (!indexed_move_.empty() && meaning.has(EndsBlock)) lacking("register indexing across", opcode);
    switch (meaning.form) {
        case Form::Scalar: bind_scalar(statement, meaning); break;
        case Form::Vector: bind_vector(statement, meaning, opcode); break;
        case Form::Packed: bind_packed(statement, meaning); break;
        case Form::Mixed: bind_mixed(statement, meaning); break;
        case Form::Matrix: bind_matrix(statement, meaning); break;
        case Form::Scaled: bind_scaled(statement, meaning); break;
        case Form::Control: bind_control(statement, meaning); break;
        case Form::Wait: bind_wait(statement, meaning); break;
        case Form::Nothing: statement.drop_modifiers(); break;
        case Form::ScalarMemory: bind_scalar_memory(statement, meaning); break;
        case Form::Lds: bind_lds(statement, meaning); break;
        case Form::Flat:
        case Form::Global:
        case Form::Scratch: bind_flat(statement, meaning); break;
        case Form::Buffer: bind_buffer(statement, meaning); break;
    }
    statement.require_all_taken();
    return !meaning.has(EndsBlock);
}

// Dual issue: both halves read their sources before either writes.
void Binder::bind_pair(std::string_view first, std::string_view second) {
    const size_t start = output_.size();
    for (const std::string_view text : {first, second}) {
        Statement statement(text);
        bind_statement(statement);
    }
    if (output_.size() != start + 2) lacking("pair", first);
    const Operand result = output_[start].result;
    if (!reads(output_[start + 1], result)) return;
    output_[start].result.reg = vgpr::spare;
    RegisterChecker::choose_watched(output_[start]);
    emit_move("v_mov_b32", result, output_[start].result);
}

// Compilers put only moves between s_set_gpr_idx_on and s_set_gpr_idx_off, and those are the relative moves of other generations.
bool Binder::bind_indexing(Statement& statement, std::string& opcode) {
    if (opcode == "s_set_gpr_idx_on") {
        const std::string_view shifted = statement.take("gpr_idx").value_or("");
        if ((shifted != "SRC0" && shifted != "DST") || statement.operands.size() != 1) lacking("register indexing of", shifted);
        indexed_move_ = shifted == "DST" ? "v_movreld_b32" : "v_movrels_b32";
        statement.operands.insert(statement.operands.begin(), register_token(Place::Scalar, sgpr::m0));
        opcode = "s_mov_b32";
    } else if (opcode == "s_set_gpr_idx_off") {
        indexed_move_.clear();
        return true;
    } else if (!indexed_move_.empty() && starts_with(opcode, "v_")) {
        if (opcode != "v_mov_b32") lacking("register indexing in", opcode);
        opcode = indexed_move_;
    }
    return false;
}

void Binder::bind_scalar(Statement& statement, const Meaning& meaning) {
    Instruction instruction = start(meaning);
    const Token scc = register_token(Place::Scalar, sgpr::scc);
    const bool names_result = !meaning.has(ResultIsScc);
    const auto sources = source_tokens(statement, meaning, size_t(names_result));
    instruction.result = destination(names_result ? statement.operands[0] : scc, meaning.result);
    if (meaning.has(WritesScc)) instruction.flag = scc.operand;
    for (unsigned index = 0; index < meaning.source_count(); ++index) {
        set_source(instruction, index, sources[index], meaning.sources[index]);
        u64& constant = instruction.constant[index];
        if (meaning.sources[index] == Type::I16) constant = u64(i64{i16(constant)});
        if (meaning.sources[index] == Type::U16) constant = u16(constant);
        if (sources[index].operand.place == Place::Vector) lacking("operands of", statement.opcode);
    }
    if (instruction.result.place != Place::Scalar) lacking("operands of", statement.opcode);
    emit(instruction);
}

// LLVM has many notations for the 16-bit constant of these, and it is always the low half of the first word.
void Binder::bind_control(Statement& statement, const Meaning& meaning) {
    Instruction instruction = start(meaning);
    instruction.immediate[0] = i32(field(first_word_, 0, 16));
    if (statement.operands.size() < meaning.source_count() + size_t(!meaning.has(NoResult))) lacking("operands of", statement.opcode);
    if (!meaning.has(NoResult)) instruction.result = destination(statement.operands.front(), meaning.result);
    if (meaning.source_count() != 0) set_source(instruction, 0, statement.operands.back(), meaning.sources[0]);
    const bool counts = !meaning.has(Scoped) || statement.take_flag("sc1") || is_wide_scope(statement.take("scope").value_or(""));
    statement.drop_modifiers();
    if (counts) emit(instruction);
}

void Binder::bind_wait(Statement& statement, const Meaning& meaning) {
    constexpr i32 any = 255;
    const std::string_view opcode = statement.opcode;
    const auto constant = i32(field(first_word_, 0, 16));
    auto memory = i32(statement.take_number("vmcnt", any));
    auto lds = i32(statement.take_number("lgkmcnt", any));
    statement.take("expcnt");
    if (opcode == "s_waitcnt_vmcnt" || opcode == "s_wait_loadcnt") memory = constant;
    if (opcode == "s_waitcnt_lgkmcnt") lds = constant;
    i32 scalar = opcode == "s_wait_kmcnt" ? constant : lds;
    if (ends_with(opcode, "_dscnt")) lds = constant & 63;
    if (opcode == "s_wait_loadcnt_dscnt") memory = constant >> 8;
    i32 store = opcode == "s_waitcnt_vscnt" || opcode == "s_wait_storecnt" ? constant : any;
    if (opcode == "s_wait_storecnt_dscnt") store = constant >> 8;
    if (opcode == "s_wait_idle") memory = lds = scalar = store = 0;
    if (!output_.empty() && output_.back().meaning->access.direction == Direction::Store && (target_.rdna() ? store : memory) == 0)
        output_.back().awaited = true;

    Instruction instruction = start(meaning);
    instruction.immediate = {memory, lds, scalar, store};
    if (checked_) emit(instruction);
}

Instruction Binder::start(const Meaning& meaning) const {
    Instruction instruction;
    instruction.run = meaning.run;
    instruction.meaning = &meaning;
    instruction.address = u32(address_);
    return instruction;
}

const Meaning& Binder::meaning_for(const std::string& opcode) const {
    const Meaning* meaning = find_meaning(opcode, target_.generation);
    if (meaning != nullptr) return *meaning;
    if (starts_with(opcode, "image_") || opcode.find("_format_") != std::string::npos)
        fail(GFXEMU_UNSUPPORTED, "textures are not emulated, and %s works on one", opcode.c_str());
    lacking("instruction", opcode);
}

// The type decides the number of registers, as LLVM cannot know the wave's size.
Operand Binder::typed(const Token& token, Type type) const {
    Operand operand = token.operand;
    operand.type = type;
    if (operand.in_registers()) operand.count = u8(type == Type::Mask ? lanes_ / 32 : 1 + unsigned(is_64_bit(type)));
    return operand;
}

Operand Binder::destination(const Token& token, Type type) const {
    if (token.null) return typed(register_token(Place::Scalar, sgpr::discard), type);
    if (!token.operand.in_registers()) lacking("destination", "that is no register");
    return typed(token, type);
}

void Binder::set_source(Instruction& instruction, unsigned index, const Token& token, Type type) const {
    const bool modifies_pair = type == Type::U32 && (token.operand.negate || token.operand.absolute);
    if (instruction.meaning->has(PlainBits) && !is_float(type) && (token.notation == Notation::Float || modifies_pair))
        lacking("inline floats and sign modifiers for", "bf16 and packed floats");
    instruction.source[index] = typed(token, type);
    instruction.constant[index] = constant_as(token, instruction.meaning->has(PackedHalves) && index < 2 ? Type::F16 : type);
}

std::array<Token, max_sources> Binder::source_tokens(const Statement& statement, const Meaning& meaning, size_t first) const {
    std::array<Token, max_sources> tokens;
    size_t count = 0;
    const auto add = [&](const Token& token) {
        if (count < tokens.size()) tokens[count] = token;
        ++count;
    };
    if (statement.operands.size() < first) lacking("operands of", statement.opcode);
    for (size_t index = first; index < statement.operands.size(); ++index) add(statement.operands[index]);
    if (meaning.has(ReadsResult)) add(statement.operands[0]);
    if (meaning.has(ReadsTable)) add({Operand(Place::Constant, 0, 0, Type::None)});
    if (meaning.has(ReadsScc)) add(register_token(Place::Scalar, sgpr::scc));
    if (meaning.has(ReadsM0)) add(register_token(Place::Scalar, sgpr::m0));
    if (meaning.has(ReadsExec)) add(register_token(Place::Scalar, sgpr::exec));
    if (meaning.has(ReadsVcc) && count < meaning.source_count()) add(register_token(Place::Scalar, sgpr::vcc));
    if (count != meaning.source_count()) lacking("operands of", statement.opcode);
    return tokens;
}

void Binder::emit(Instruction instruction) {
    plan_operands(instruction);
    instruction.float_mode = float_mode_of(instruction);
    RegisterChecker::choose_watched(instruction);
    output_.push_back(instruction);
}

void Binder::emit_move(const char* opcode, const Operand& to, const Operand& from) {
    const Meaning& meaning = meaning_for(opcode);
    Instruction move = start(meaning);
    move.result = typed(register_token(to.place, to.reg), meaning.result);
    move.source[0] = typed(register_token(from.place, from.reg), meaning.result);
    emit(move);
}

void Binder::emit_constant(const char* opcode, const Operand& to, u64 value) {
    const Meaning& meaning = meaning_for(opcode);
    Instruction move = start(meaning);
    move.result = typed(register_token(to.place, to.reg), meaning.result);
    move.source[0] = Operand(Place::Constant, 0, 0, meaning.result);
    move.constant[0] = value;
    emit(move);
}

}  // namespace gfxemu
