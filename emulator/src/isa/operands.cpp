#include "isa/operands.hpp"

#include <algorithm>
#include <map>
#include <mutex>

namespace gfxemu {
namespace {

void flush_half_denormals(Row& row, size_t lanes) {
    each_lane(lanes, [&](size_t lane) { row[lane] &= (row[lane] & 0x7c00) == 0 ? 0x8000U : 0xffffU; });
}

// Takes the operand's part of each word, and applies `abs` and `neg`.
inline void extract(Row& to, const Row& from, const Operand& operand, size_t lanes) {
    const bool narrow = is_16_bit(operand.type);
    const u32 sign = narrow ? 0x8000 : 0x80000000;
    const u32 keep = (narrow && operand.type != Type::I16 ? 0xffff : ~0U) & ~(operand.absolute ? sign : 0) &
                     (operand.sign_extend ? ~0U : u32(low_bits(operand.width)));
    const u32 flip = operand.negate ? sign : 0;
    const unsigned down = 32 - operand.width;
    const unsigned up = down - operand.shift;
    each_lane(lanes, [&](size_t lane) { to[lane] = (u32(i32(from[lane] << up) >> down) & keep) ^ flip; });
}

const Row* fetch_wide(const Wave& wave, const Instruction& instruction, unsigned index, Row* room) {
    const Operand& operand = instruction.source[index];
    if (operand.place == Place::Vector) {
        room[0] = wave.v[operand.reg];
        extract(room[1], wave.v[operand.reg + 1], operand, wave.reach());
        return room;
    }
    const u64 value = wave.scalar64(instruction, index);
    fill(room[0], u32(value), wave.reach());
    fill(room[1], u32(value >> 32), wave.reach());
    if (operand.absolute || operand.negate) extract(room[1], room[1], operand, wave.reach());
    return room;
}

template <class T>
T scaled_and_clamped(T value, T factor, bool clamp, bool nan_to_zero) {
    const T scaled = factor == 1 ? value : value * factor + T(0);
    if (!clamp || (scaled != scaled && !nan_to_zero)) return scaled;
    return scaled > 0 ? std::min(scaled, T(1)) : T(0);
}

__attribute__((noinline)) void apply_output_modifiers(const Wave& wave, const Instruction& instruction, Row* rows) {
    const bool clamp = instruction.clamp;
    const bool nan_to_zero = wave.clamps_nan_to_zero();
    const Type type = instruction.result.type;
    const f32 factor = !wave.scales_results(type) ? 1 : instruction.scale < 0 ? 0.5F : f32(1 << instruction.scale);
    for (size_t lane = 0, lanes = wave.reach(); lane < lanes; ++lane) {
        u32& word = rows[0][lane];
        if (type == Type::F64) {
            const f64 value = bit_cast<f64>(join(word, rows[1][lane]));
            const u64 bits = bit_cast<u64>(scaled_and_clamped<f64>(value, factor, clamp, nan_to_zero));
            word = u32(bits);
            rows[1][lane] = u32(bits >> 32);
        } else if (is_float(type)) {
            word = bit_cast<u32>(scaled_and_clamped(bit_cast<f32>(word), factor, clamp, nan_to_zero));
        } else {
            word = u32(type == Type::I16 ? std::clamp(i32(word), -0x8000, 0x7fff) : std::clamp(i32(word), 0, 0xffff));
        }
    }
}

// Moves each word to the operand's part of the register.
void insert(Row& to, const Row& row, const Row& old, const Operand& operand, size_t lanes) {
    const unsigned shift = operand.shift;
    const unsigned unused = 32 - operand.width;
    const u32 part = u32(low_bits(operand.width) << shift);
    const u32 written = operand.sign_extend ? ~0U : part;
    const u32 kept = operand.preserve ? ~part : 0;
    each_lane(lanes, [&](size_t lane) { to[lane] = ((u32(i32(row[lane] << unused) >> unused) << shift) & written) | (old[lane] & kept); });
}

// Kept for good, as there are few.
const Row* spread_rows(u64 value) {
    static std::mutex mutex;
    static auto* known = new std::map<u64, std::array<Row, 2>>;
    const std::lock_guard<std::mutex> lock(mutex);
    const auto [entry, fresh] = known->try_emplace(value);
    for (unsigned word = 0; fresh && word < 2; ++word) fill(entry->second[word], u32(value >> (32 * word)), max_lanes);
    return entry->second.data();
}

// What each lane reads from a constant, unless that depends on the wave's mode.
std::optional<u64> constant_value(const Operand& operand, u64 constant) {
    const bool wide = is_64_bit(operand.type);
    Row word;
    fill(word, u32(wide ? constant >> 32 : constant), lane_step);
    extract(word, word, operand, lane_step);
    if (wide) return join(u32(constant), word[0]);
    if (operand.type != Type::F16) return word[0];
    if ((word[0] & 0x7c00) == 0 && (word[0] & 0x3ff) != 0) return std::nullopt;
    return bit_cast<u32>(half_to_float(word[0]));
}

}  // namespace

void plan_operands(Instruction& instruction) {
    const Form form = instruction.meaning->form;
    const bool in_rows = form == Form::Vector || form == Form::Packed || form == Form::Mixed;
    for (unsigned index = 0; index < max_sources; ++index) {
        Operand& source = instruction.source[index];
        const bool unmodified = source.width == 32 && !source.negate && !source.absolute;
        source.direct = source.place == Place::Vector && unmodified;
        source.broadcast = source.place == Place::Scalar && unmodified;
        const bool constant = in_rows && source.place == Place::Constant && index < instruction.constant_rows.size();
        const std::optional<u64> value = constant ? constant_value(source, instruction.constant[index]) : std::nullopt;
        source.spread = value.has_value();
        if (value) instruction.constant_rows[index] = spread_rows(*value);
    }
    Operand& result = instruction.result;
    result.direct = result.place == Place::Vector && result.width == 32 && !instruction.clamp && instruction.scale == 0;

    const auto ready = [](const Operand& source) { return source.direct || source.spread || !source.present(); };
    if (instruction.meaning->run_ready != nullptr && result.direct &&
        std::all_of(instruction.source.begin(), instruction.source.end(), ready))
        instruction.run = instruction.meaning->run_ready;
}

const Row* fetch_modified(const Wave& wave, const Instruction& instruction, unsigned index, Row* room) {
    const Operand& operand = instruction.source[index];
    if (is_64_bit(operand.type)) return fetch_wide(wave, instruction, index, room);

    const Row* words = &wave.v[operand.reg];
    if (operand.place != Place::Vector) {
        fill(*room, wave.scalar32(instruction, index), wave.reach());
        words = room;
    }
    extract(*room, *words, operand, wave.reach());
    if (operand.type == Type::F16) {
        if (!wave.reads_half_denormals()) flush_half_denormals(*room, wave.reach());
        widen_halves(*room, wave.reach());
    }
    return room;
}

void write_modified(Wave& wave, const Instruction& instruction, Row* rows) {
    const Operand& result = instruction.result;
    const unsigned lanes = wave.reach();
    if (instruction.clamp || instruction.scale != 0) apply_output_modifiers(wave, instruction, rows);
    if (result.type == Type::F16) {
        narrow_to_halves(rows[0], lanes, wave.half_rounding());
        if (!wave.writes_half_denormals()) flush_half_denormals(rows[0], lanes);
    }
    if (result.width < 32) {
        const bool in_place = wave.exec() == low_bits(lanes);
        insert(in_place ? wave.v[result.reg] : rows[0], rows[0], wave.v[result.reg], result, lanes);
        if (in_place) return;
    }
    blend(wave.v[result.reg], rows[0], wave.exec());
    if (is_64_bit(result.type)) blend(wave.v[result.reg + 1], rows[1], wave.exec());
}

}  // namespace gfxemu
