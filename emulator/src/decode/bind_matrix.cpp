// The operands and modifiers of MFMA and WMMA.
#include "base/text.hpp"
#include "decode/binder.hpp"

namespace gfxemu {

void Binder::bind_matrix(Statement& statement, const Meaning& meaning) {
    const MatrixShape& shape = meaning.matrix;
    const std::vector<Token>& tokens = statement.operands;
    if (shape.order == RowOrder::Rdna4 && lanes_ != 32) lacking("64-wide form of", statement.opcode);
    const bool scaled = starts_with(statement.opcode, "v_mfma_scale_");
    if (tokens.size() != (scaled ? 6 : 4) || tokens[3].operand.place == Place::Scalar) lacking("operands of", statement.opcode);
    const auto registers = [&](const Token& token, unsigned count) {
        if (token.operand.place != Place::Vector) lacking("operands of", statement.opcode);
        return Operand(Place::Vector, token.operand.reg, u8(count), Type::U32);
    };

    Instruction instruction = start(meaning);
    instruction.result = registers(tokens[0], shape.result_items(lanes_) * shape.result_bits() / 32);
    instruction.source[0] = registers(tokens[1], shape.source_registers(shape.a));
    instruction.source[1] = registers(tokens[2], shape.source_registers(shape.b));
    set_source(instruction, 2, tokens[3], meaning.result);
    if (tokens[3].operand.in_registers()) instruction.source[2] = registers(tokens[3], instruction.result.count);
    if (shape.chooses_formats()) {
        bind_formats_and_scales(statement, instruction);
        return emit(instruction);
    }

    instruction.immediate[BroadcastOfA] = i32(16 * (statement.take_number("cbsz", 0) & 7) + (statement.take_number("abid", 0) & 15));
    instruction.immediate[LanePatternOfB] = i32(statement.take_number("blgp", 0) & 7);
    i32& flags = instruction.immediate[MatrixFlags];
    const std::vector<u32> negated = statement.take_list("neg");
    for (size_t index = 0; index < std::min<size_t>(negated.size(), 3); ++index) flags |= i32(negated[index] != 0) << index;
    if (shape.result_bits() != bits_in(shape.result)) {
        const std::vector<u32> high = statement.take_list("op_sel");
        if (high.size() > 2 && high[2] != 0) flags |= InHighHalves;
    }
    if (shape.result == Element::I32) instruction.clamp = statement.take_flag("clamp");
    emit(instruction);
}

// Here cbsz and blgp name formats. The scales of A and B go to two spare registers first, which become the last source.
void Binder::bind_formats_and_scales(Statement& statement, Instruction& instruction) {
    for (unsigned index = 0; index < 2; ++index) {
        const auto format = u64(statement.take_number(index == 0 ? "cbsz" : "blgp", 0));
        if (format >= std::size(chosen_formats)) lacking("format in", statement.opcode);
        instruction.source[index].count = u8(instruction.meaning->matrix.source_registers(chosen_formats[format]));
        instruction.immediate[MatrixFlags] |= i32(format) << (index == 0 ? FormatOfA : FormatOfB);
    }
    if (statement.operands.size() == 4) return;

    std::vector<u32> odd = statement.take_list("op_sel");
    std::vector<u32> high = statement.take_list("op_sel_hi");
    odd.resize(2);
    high.resize(2, 1);
    for (unsigned index = 0; index < 2; ++index) {
        const Token& token = statement.operands[4 + index];
        const bool inline_float = token.notation == Notation::Float;
        if (token.operand.place != Place::Vector && !inline_float)
            lacking("scale that is no vector register or float in", statement.opcode);
        Instruction load = start(meaning_for("load scale"));
        load.result = Operand(Place::Vector, u16(vgpr::spare + index), 1, Type::U32);
        set_source(load, 0, token, Type::U32);
        load.source[0].width = 8;
        load.source[0].shift = u8(inline_float ? 23 : 8 * odd[index] + 16 * high[index]);
        emit(load);
    }
    instruction.source[3] = Operand(Place::Vector, vgpr::spare, 2, Type::U32);
}

}  // namespace gfxemu
