// The operands and modifiers of vector arithmetic: VOP3, SDWA, DPP, packed and mixed.
#include "base/text.hpp"
#include "decode/binder.hpp"
#include "decode/lane_patterns.hpp"

namespace gfxemu {
namespace {

bool is_set(const std::vector<u32>& list, size_t index, bool otherwise = false) {
    return index < list.size() ? list[index] != 0 : otherwise;
}

void select_half(Operand& operand, bool high) {
    operand.width = 16;
    operand.shift = high ? 16 : 0;
    operand.sign_extend = operand.type == Type::I16;
}

// An SDWA selection, such as BYTE_2. Says whether there is one.
bool select_part(Operand& operand, std::optional<std::string_view> selection) {
    if (!selection || *selection == "DWORD") return false;
    std::string_view index = *selection;
    operand.width = strip(index, "BYTE_") ? 8 : 16;
    if (operand.width == 16 && !strip(index, "WORD_")) lacking("selection", *selection);
    if (index.size() != 1 || index[0] < '0' || index[0] - '0' >= 32 / operand.width) lacking("selection", *selection);
    operand.shift = u8(operand.width * (index[0] - '0'));
    return true;
}

void bind_sdwa(Statement& statement, Instruction& instruction, const std::array<Token, max_sources>& tokens) {
    for (unsigned index = 0; index < 2; ++index) {
        Operand& source = instruction.source[index];
        if (select_part(source, statement.take(index == 0 ? "src0_sel" : "src1_sel")))
            source.sign_extend = tokens[index].operand.sign_extend || (source.type == Type::I16 && source.width == 16);
    }
    const bool selected = select_part(instruction.result, statement.take("dst_sel"));
    const std::string_view unused = statement.take("dst_unused").value_or("");
    instruction.result.sign_extend = selected && unused == "UNUSED_SEXT";
    instruction.result.preserve = selected && unused == "UNUSED_PRESERVE";
}

void take_output_modifiers(Statement& statement, Instruction& instruction) {
    const i64 factor = statement.take_number("mul", 1);
    instruction.scale = i8(statement.take_flag("div") ? -1 : factor / 2);
    if (instruction.scale != 0 && !is_float(instruction.result.type)) lacking("output modifier on", statement.opcode);
    // On a comparison, `clamp` only asks for an exception.
    instruction.clamp = statement.take_flag("clamp") && instruction.result.type != Type::Mask;
}

bool clamps_result(const Meaning& meaning) { return is_float(meaning.result) || meaning.has(Saturates); }

}  // namespace

Instruction Binder::vector_operands(Statement& statement, const Meaning& meaning, std::array<Token, max_sources>& sources) const {
    Instruction instruction = start(meaning);
    const Token exec = register_token(Place::Scalar, sgpr::exec);
    const bool only_exec = meaning.has(WritesExec) && target_.rdna();
    sources = source_tokens(statement, meaning, size_t(!only_exec) + size_t(meaning.has(WritesFlag)));
    instruction.result = destination(only_exec ? exec : statement.operands[0], meaning.result);
    if (meaning.has(WritesFlag)) instruction.flag = destination(statement.operands[1], Type::Mask);
    if (meaning.has(WritesExec)) instruction.flag = destination(exec, Type::Mask);
    for (unsigned index = 0; index < meaning.source_count(); ++index)
        set_source(instruction, index, sources[index], meaning.sources[index]);
    if (meaning.flow != Flow::Own && (instruction.result.place == Place::Scalar) != (meaning.result == Type::Mask))
        lacking("operands of", statement.opcode);
    take_output_modifiers(statement, instruction);
    return instruction;
}

void Binder::bind_vector(Statement& statement, const Meaning& meaning, const std::string& opcode) {
    std::array<Token, max_sources> tokens;
    Instruction instruction = vector_operands(statement, meaning, tokens);
    if (instruction.clamp && !clamps_result(meaning)) {
        instruction.meaning = &meaning_for(opcode + " clamp");
        instruction.run = instruction.meaning->run;
        instruction.clamp = false;
    }

    // Its last entry is for the result.
    const std::vector<u32> high = statement.take_list("op_sel");
    const size_t named_sources = statement.operands.size() - 1;
    const bool high_result = (high.size() > named_sources && high.back() != 0) || statement.operands[0].high_half;
    if (meaning.has(ReadsTable)) instruction.constant[3] = u64(statement.take_number("bitop3", 0));
    for (unsigned index = 0; index < meaning.source_count() - unsigned(meaning.has(ReadsTable)); ++index) {
        const bool upper = index < named_sources ? is_set(high, index) || tokens[index].high_half : high_result;
        if (is_16_bit(meaning.sources[index]))
            select_half(instruction.source[index], upper);
        else if (upper && meaning.flow != Flow::Own)
            lacking("op_sel on", opcode);
    }
    // v_permlane keeps its flags there.
    instruction.immediate[0] = i32(is_set(high, 0)) + 2 * i32(is_set(high, 1));
    // These are about inactive lanes, which a swap refuses to read.
    if (starts_with(opcode, "v_permlane") && ends_with(opcode, "_swap_b32"))
        for (const char* flag : {"fi", "bound_ctrl"}) statement.take(flag);

    if (Operand& result = instruction.result; is_16_bit(meaning.result)) {
        select_half(result, high_result);
        result.sign_extend = false;
        result.preserve = high_result || target_.rdna() || (meaning.has(KeepsHalf) && target_.generation >= Generation::Vega);
    }
    // RDNA 4 has no SDWA, and picks an 8-bit float this way.
    if (const auto byte = statement.take("byte_sel")) select_part(instruction.source[0], "BYTE_" + std::string(*byte));
    if (ends_with(statement.opcode, "_sdwa")) bind_sdwa(statement, instruction, tokens);
    if (ends_with(statement.opcode, "_dpp")) return emit_across_lanes(statement, instruction);
    emit(instruction);
}

// DPP becomes: save EXEC; move the source across lanes and narrow EXEC; the plain instruction; restore EXEC.
void Binder::emit_across_lanes(Statement& statement, Instruction instruction) {
    Operand& source = instruction.source[0];
    if (instruction.meaning->has(WritesExec) || source.place != Place::Vector) lacking("DPP form of", statement.opcode);
    Instruction move = start(meaning_for("dpp"));
    move.source[0] = Operand(Place::Vector, source.reg, source.count, Type::U32);
    move.result = Operand(Place::Vector, vgpr::spare, source.count, Type::U32);
    move.lane_sources = dpp_pattern(statement);
    const i64 rows = statement.take_number("row_mask", -1);
    const auto banks = u64(statement.take_number("bank_mask", -1));
    for (unsigned lane = 0; lane < max_lanes; ++lane)
        move.constant[1] |= u64(bit(u64(rows), lane / 16) && bit(banks, lane / 4 % 4)) << lane;
    // Older LLVMs print this flag as bound_ctrl:0. DPP8 has no masks, and always writes.
    move.constant[2] = u64(statement.take_flag("bound_ctrl") || rows < 0);
    move.constant[3] = u64(statement.take_number("fi", 0));
    source.reg = vgpr::spare;

    const char* copy = lanes_ == 64 ? "s_mov_b64" : "s_mov_b32";
    const Operand exec = register_token(Place::Scalar, sgpr::exec).operand;
    const Operand saved = register_token(Place::Scalar, sgpr::spare).operand;
    emit_move(copy, saved, exec);
    emit(move);
    emit(instruction);
    emit_move(copy, exec, saved);
}

// A packed instruction becomes one for each half.
void Binder::bind_packed(Statement& statement, const Meaning& meaning) {
    std::array<Token, max_sources> tokens;
    const Instruction whole = vector_operands(statement, meaning, tokens);
    if (whole.clamp && !clamps_result(meaning)) lacking("clamp on", statement.opcode);
    const std::vector<u32> high[] = {statement.take_list("op_sel"), statement.take_list("op_sel_hi")};
    const std::vector<u32> negate[] = {statement.take_list("neg_lo"), statement.take_list("neg_hi")};
    const bool narrow = is_16_bit(meaning.result);

    Instruction halves[] = {whole, whole};
    for (unsigned half = 0; half < 2; ++half) {
        Instruction& part = halves[half];
        for (unsigned index = 0; index < meaning.source_count(); ++index) {
            Operand& source = part.source[index];
            // v_pk_mov_b32 fills each half from a source of its own.
            const bool upper = meaning.result == Type::U32 ? is_set(high[0], index) : is_set(high[half], index, half == 1);
            source.negate = is_set(negate[half], index);
            if (narrow)
                select_half(source, upper);
            else if (source.in_registers())
                source.reg += u16(upper);
            else if (upper)
                part.constant[index] = tokens[index].notation == Notation::Integer ? tokens[index].value >> 32 : 0;
        }
        if (meaning.result == Type::U32) {
            part.source = {part.source[half]};
            part.constant = {part.constant[half]};
        }
        if (narrow) select_half(part.result, half == 1);
        part.result.sign_extend = false;
        part.result.preserve = narrow;
        if (!narrow) part.result.reg += u16(half);
    }

    bool spoils_source = false;
    for (const Operand& source : halves[1].source) spoils_source |= overlaps(source, halves[0].result) && source.shift == 0;
    if (spoils_source) {
        halves[0].result.reg = vgpr::spare;
        halves[0].result.preserve = false;
        if (narrow) halves[1].result.reg = vgpr::spare;
    }
    emit(halves[0]);
    emit(halves[1]);
    if (spoils_source) emit_move("v_mov_b32", whole.result, halves[0].result);
}

// Each source is a float or a half.
void Binder::bind_mixed(Statement& statement, const Meaning& meaning) {
    std::array<Token, max_sources> tokens;
    Instruction instruction = vector_operands(statement, meaning, tokens);
    const std::vector<u32> high = statement.take_list("op_sel");
    const std::vector<u32> narrow = statement.take_list("op_sel_hi");
    for (unsigned index = 0; index < meaning.source_count(); ++index) {
        if (!is_set(narrow, index)) continue;
        set_source(instruction, index, tokens[index], Type::F16);
        select_half(instruction.source[index], is_set(high, index));
    }
    if (meaning.result == Type::F16) {
        select_half(instruction.result, meaning.has(HighHalf));
        instruction.result.preserve = true;
    }
    if (ends_with(statement.opcode, "_dpp")) return emit_across_lanes(statement, instruction);
    emit(instruction);
}

// The data may fill many registers, or the part of one that op_sel names. The last source is the scale.
void Binder::bind_scaled(Statement& statement, const Meaning& meaning) {
    std::array<Token, max_sources> tokens;
    Instruction instruction = vector_operands(statement, meaning, tokens);
    if (instruction.clamp) lacking("clamp on", statement.opcode);
    const Conversion& conversion = meaning.conversion;
    const std::vector<u32> high = statement.take_list("op_sel");
    const auto fit = [&](Operand& operand, unsigned bits, unsigned part) {
        if (bits > 32 && (operand.place != Place::Vector || operand.negate || operand.absolute)) lacking("operands of", statement.opcode);
        if (part != 0 && (part + 1) * bits > 32) lacking("op_sel on", statement.opcode);
        if (bits > 32) operand.count = u8(bits / 32);
        operand.width = u8(std::min(bits, 32U));
        operand.shift = u8(part * bits);
    };

    const unsigned source_bits = conversion.count * bits_in(conversion.from) / conversion.data_sources();
    for (unsigned index = 0; index < conversion.data_sources(); ++index)
        fit(instruction.source[index], source_bits, unsigned(is_set(high, 0)) + 2 * unsigned(is_set(high, 1)));
    // The last entry is always the result's upper half, and the one before it the upper byte of a half.
    const unsigned result_bits = conversion.count * bits_in(conversion.to);
    const auto upper = unsigned(high.size() > meaning.source_count() && high.back() != 0);
    fit(instruction.result, result_bits, result_bits == 8 ? 2 * upper + unsigned(high.size() == 4 && is_set(high, 2)) : upper);
    instruction.result.preserve = result_bits < 32;
    emit(instruction);
}

}  // namespace gfxemu
