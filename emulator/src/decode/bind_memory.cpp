// The operands and modifiers of memory instructions. memory/addressing.hpp gives the order of their sources.
#include "decode/binder.hpp"
#include "decode/lane_patterns.hpp"
#include "memory/addressing.hpp"

namespace gfxemu {
namespace {

// Hands out a statement's operands in order.
class Operands {
public:
    explicit Operands(const Statement& statement) : statement_(statement) {}

    size_t left() const { return statement_.operands.size() - next_; }

    const Token& next() {
        if (left() == 0) lacking("operands of", statement_.opcode);
        return statement_.operands[next_++];
    }

    const Token& next_in(Place place, bool may_be_off = false) {
        const Token& token = next();
        if (token.operand.place != place && (token.operand.present() || !may_be_off)) lacking("operands of", statement_.opcode);
        return token;
    }

    void finish() const {
        if (left() != 0) lacking("operands of", statement_.opcode);
    }

private:
    const Statement& statement_;
    size_t next_ = 0;
};

struct CachePolicy {
    bool returns;   // of an atomic
    bool coherent;  // with other workgroups
};

// Within a launch memory is coherent, so these mostly tell what the kernel expects.
CachePolicy take_cache_policy(Statement& statement) {
    const bool glc = statement.take_flag("glc");
    const bool slc = statement.take_flag("slc");
    const bool sc0 = statement.take_flag("sc0");
    const bool sc1 = statement.take_flag("sc1");
    const bool nt = statement.take_flag("nt");
    const std::string_view scope = statement.take("scope").value_or("");
    const std::string_view hint = statement.take("th").value_or("");
    statement.take("dlc");
    statement.take("scc");
    return {glc || sc0 || hint.find("RETURN") != std::string_view::npos, (glc && !slc) || (sc1 && !nt) || is_wide_scope(scope)};
}

}  // namespace

void Binder::set_loaded(Instruction& instruction, const Token& token) const {
    const Access& access = instruction.meaning->access;
    instruction.result = token.operand;
    instruction.result.count = u8(access.words * (access.pair_stride != 0 ? 2 : 1));
    instruction.result.preserve = access.half != Half::Whole && !target_.sram_ecc;
}

void Binder::bind_scalar_memory(Statement& statement, const Meaning& meaning) {
    Instruction instruction = start(meaning);
    Operands operands(statement);
    const Token& data = operands.next_in(Place::Scalar);
    const CachePolicy policy = take_cache_policy(statement);
    const bool loads = meaning.access.direction == Direction::Load;
    if (loads || (policy.returns && !meaning.has(NoResult))) set_loaded(instruction, data);
    if (!loads) instruction.source[1] = data.operand;
    instruction.source[0] = operands.next_in(Place::Scalar).operand;
    instruction.immediate[0] = i32(statement.take_number("offset", 0));
    if (const Token& offset = operands.next(); offset.operand.place == Place::Scalar)
        instruction.source[3] = offset.operand;
    else
        instruction.immediate[0] += i32(offset.value);
    operands.finish();
    instruction.coherent = policy.coherent;
    emit(instruction);
}

void Binder::bind_lds(Statement& statement, const Meaning& meaning) {
    Instruction instruction = start(meaning);
    Operands operands(statement);
    if (meaning.result != Type::None) set_loaded(instruction, operands.next_in(Place::Vector));
    for (unsigned index = 0; index < 3 && operands.left() != 0; ++index)
        instruction.source[index] = operands.next_in(Place::Vector).operand;
    operands.finish();
    if (target_.generation == Generation::Gcn3 && !meaning.has(SkipsLds))
        instruction.source[3] = register_token(Place::Scalar, sgpr::m0).operand;

    if (statement.opcode == "ds_swizzle_b32") {
        statement.take("offset");
        instruction.lane_sources = swizzle_pattern(field(first_word_, 0, 16));
    } else if (const i32 stride = meaning.access.pair_stride; stride != 0) {
        instruction.immediate = {i32(statement.take_number("offset0", 0)) * stride, i32(statement.take_number("offset1", 0)) * stride};
    } else {
        instruction.immediate[0] = i32(statement.take_number("offset", 0));
    }
    emit(instruction);
}

void Binder::bind_flat(Statement& statement, const Meaning& meaning) {
    Instruction instruction = start(meaning);
    Operands operands(statement);
    const Direction direction = meaning.access.direction;
    const CachePolicy policy = take_cache_policy(statement);
    if (direction == Direction::Load || (direction == Direction::Atomic && policy.returns))
        set_loaded(instruction, meaning.has(IntoLds) ? register_token(Place::Vector, vgpr::spare) : operands.next_in(Place::Vector));
    instruction.source[0] = operands.next_in(Place::Vector, meaning.form == Form::Scratch).operand;
    if (direction != Direction::Load) instruction.source[1] = operands.next_in(Place::Vector).operand;
    if (meaning.form != Form::Flat) instruction.source[2] = operands.next_in(Place::Scalar, true).operand;
    operands.finish();
    instruction.immediate[0] = i32(statement.take_number("offset", 0));
    instruction.coherent = policy.coherent;
    emit(instruction);
    if (meaning.has(IntoLds)) emit_store_into_lds(instruction, 0x3fffc);
}

void Binder::bind_buffer(Statement& statement, const Meaning& meaning) {
    Instruction instruction = start(meaning);
    Operands operands(statement);
    const Direction direction = meaning.access.direction;
    const CachePolicy policy = take_cache_policy(statement);
    // Older LLVMs name a register that a load into LDS does not write.
    const bool into_lds = statement.take_flag("lds");
    if (into_lds && direction != Direction::Load) lacking("LDS form of", statement.opcode);
    if (into_lds && operands.left() == 4) operands.next();
    const Token data = into_lds ? register_token(Place::Vector, vgpr::spare) : operands.next_in(Place::Vector);
    if (direction == Direction::Load || (direction == Direction::Atomic && policy.returns)) set_loaded(instruction, data);
    if (direction != Direction::Load) instruction.source[1] = data.operand;
    instruction.source[0] = operands.next_in(Place::Vector, true).operand;
    instruction.source[2] = operands.next_in(Place::Scalar).operand;
    set_source(instruction, 3, operands.next(), Type::U32);
    operands.finish();
    instruction.immediate[0] = i32(statement.take_number("offset", 0));
    instruction.immediate[1] = (statement.take_flag("offen") ? HasOffset : 0) | (statement.take_flag("idxen") ? HasIndex : 0);
    instruction.coherent = policy.coherent;
    emit(instruction);
    if (into_lds) emit_store_into_lds(instruction, target_.generation == Generation::Cdna4 ? 0x3ffff : 0xffff);
}

// A load into LDS goes by way of spare registers.
void Binder::emit_store_into_lds(const Instruction& load, u32 m0_bits) {
    if (load.result.count != 1 && target_.generation != Generation::Cdna4) lacking("load into LDS of", "several words");
    Instruction store = start(meaning_for("store into lds x" + std::to_string(load.result.count)));
    store.source[1] = load.result;
    store.source[3] = register_token(Place::Scalar, sgpr::m0).operand;
    store.immediate = {load.immediate[0], i32(m0_bits)};
    emit(store);
}

}  // namespace gfxemu
