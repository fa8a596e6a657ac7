// MFMA and WMMA. They ignore EXEC and the MODE register. Sums are fused and go up k; how the hardware groups them is not published.
#include "isa/matrix.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "check/registers.hpp"
#include "isa/narrow_floats.hpp"
#include "run/launch.hpp"
#include "run/workgroup.hpp"

namespace gfxemu {
namespace {

constexpr unsigned most_depth = scaled_depth;
constexpr unsigned most_result_items = 32;

template <class T>
using Lanes = std::array<T, max_lanes>;

// Item `index` of each lane, where items lie `bits` apart from the low end of `rows`.
template <class T>
void unpack(Lanes<T>& to, const Row* rows, unsigned index, unsigned bits, Element element, Generation generation, size_t lanes) {
    const Row* from = rows + index * bits / 32;
    unsigned shift = index * bits % 32;
    // An item of six bits may lie in two registers.
    Row joined;
    if (bits == 6 && shift + bits > 32) {
        each_lane(lanes, [&](size_t lane) { joined[lane] = u32(join(from[0][lane], from[1][lane]) >> shift); });
        from = &joined;
        shift = 0;
    }
    const auto by = [&](auto read) { each_lane(lanes, [&](size_t lane) { to[lane] = T(read(from[0][lane] >> shift)); }); };
    if constexpr (std::is_same_v<T, f64>) {
        each_lane(lanes, [&](size_t lane) { to[lane] = bit_cast<f64>(join(from[0][lane], from[1][lane])); });
    } else if constexpr (std::is_same_v<T, u32>) {
        if (element == Element::I8) return by([](u32 word) { return sign_extend(word, 8); });
        by([mask = u32(low_bits(bits_in(element)))](u32 word) { return word & mask; });
    } else {
        const bool fnuz = generation == Generation::Cdna3;
        // Only CDNA 2 reads 16-bit denormals as zero.
        const u32 denormals = all_or_none(generation != Generation::Cdna2);
        const auto normal = [=](u32 word, u32 exponent) { return word & (denormals | all_or_none((word & exponent) != 0) | 0x8000); };
        switch (element) {
            case Element::F16: return by([=](u32 word) { return from_half(normal(word, 0x7c00)); });
            case Element::Bf16: return by([=](u32 word) { return from_bfloat(normal(word, 0x7f80)); });
            case Element::Fp8: return by([=](u32 word) { return fnuz ? from_fp8_fnuz(word) : from_fp8(word); });
            case Element::Bf8: return by([=](u32 word) { return fnuz ? from_bf8_fnuz(word) : from_bf8(word); });
            case Element::Fp6: return by([](u32 word) { return from_fp6(word); });
            case Element::Bf6: return by([](u32 word) { return from_bf6(word); });
            case Element::Fp4: return by([](u32 word) { return from_fp4(word); });
            case Element::Xf32: return by([](u32 word) { return bit_cast<f32>(word & ~0x1fffU); });
            default: return by([](u32 word) { return bit_cast<f32>(word); });
        }
    }
}

template <class T>
void pack(Row* rows, const Lanes<T>& from, unsigned index, unsigned bits, Element element, size_t lanes) {
    Row* to = rows + index * bits / 32;
    if constexpr (std::is_same_v<T, f64>) {
        each_lane(lanes, [&](size_t lane) {
            to[0][lane] = u32(bits_of(from[lane]));
            to[1][lane] = u32(bits_of(from[lane]) >> 32);
        });
    } else if (bits_in(element) == 32) {
        std::memcpy(to->lane, from.data(), 4 * lanes);
    } else {
        Row narrow;
        std::memcpy(narrow.lane, from.data(), 4 * lanes);
        if (element == Element::F16)
            narrow_to_halves(narrow, lanes, Rounding::Nearest);
        else
            each_lane(lanes, [&](size_t lane) { narrow[lane] = to_bfloat(bit_cast<f32>(narrow[lane])); });
        const unsigned shift = index * bits % 32;
        each_lane(lanes, [&](size_t lane) { to[0][lane] = (to[0][lane] & ~(0xffffU << shift)) | ((narrow[lane] & 0xffff) << shift); });
    }
}

// One item of `side` neighbouring lanes is a row of one block of the result.
struct ResultRow {
    unsigned block;
    unsigned row;
};

template <unsigned side>
ResultRow result_row(const MatrixShape& shape, unsigned item, unsigned group, unsigned groups) {
    // RDNA 3 wants A and B again in each group of 16 lanes, and uses that group's.
    if (shape.order == RowOrder::Rdna3) return {group, item * groups + group};
    if (shape.order == RowOrder::Rdna4) return {0, 8 * group + item};
    if (shape.result == Element::F64) return side == 4 ? ResultRow{group % 4, group / 4} : ResultRow{0, 4 * item + group};
    const unsigned row = item % 4 + 4 * (group + groups * (item / 4));
    return {row / side, row % side};
}

// MFMA's blgp: the lanes of B may come from one half or quarter of the wave, or be rotated.
unsigned lane_of_b(unsigned lane, i32 pattern) {
    if (pattern == 0) return lane;
    if (pattern == 3) return (lane + 16) % 64;
    return pattern < 3 ? lane % 32 + 32 * unsigned(pattern - 1) : lane % 16 + 16 * unsigned(pattern - 4);
}

MatrixShape shape_of(const Instruction& instruction) {
    MatrixShape shape = instruction.meaning->matrix;
    if (!shape.chooses_formats()) return shape;
    shape.a = chosen_formats[field(u32(instruction.immediate[MatrixFlags]), FormatOfA, 3)];
    shape.b = chosen_formats[field(u32(instruction.immediate[MatrixFlags]), FormatOfB, 3)];
    return shape;
}

// The first step of a scaled product. It too ignores EXEC.
void load_scale(Wave& wave, const Instruction& instruction) {
    const Operand& source = instruction.source[0];
    Row& scales = wave.v[instruction.result.reg];
    if (source.place == Place::Vector)
        scales = wave.v[source.reg];
    else
        fill(scales, wave.scalar32(instruction, 0), max_lanes);
    each_lane(max_lanes, [&](size_t lane) { scales[lane] = field(scales[lane], source.shift, source.width); });
    if (wave.checker != nullptr)
        wave.checker->set_undefined(Place::Vector, instruction.result.reg, ~u64{0}, wave.checker->undefined_lanes(source));
}

template <class T>
T multiply_add(T a, T b, T c) {
    if constexpr (std::is_integral_v<T>)
        return a * b + c;
    else
        return std::fma(a, b, c);
}

template <class T, unsigned side>
class Product {
public:
    Product(Wave& wave, const Instruction& instruction)
        : wave_(wave),
          instruction_(instruction),
          shape_(shape_of(instruction)),
          generation_(wave.group->launch().target().generation),
          groups_(wave.lanes / side),
          step_(shape_.order == RowOrder::Rdna3 ? wave.lanes : side * shape_.blocks) {}

    void run() {
        wave_.use(FloatMode::Exact);
        read_factors();
        // All of C is read first, as D may overlap it.
        const unsigned items = shape_.result_items(wave_.lanes);
        std::array<Lanes<T>, most_result_items> sums;
        for (unsigned item = 0; item < items; ++item) {
            read_addend(sums[item], item);
            for (unsigned group = 0; group < groups_; ++group) {
                T* const row = &sums[item][size_t{group} * side];
                if (scaled())
                    accumulate_scaled(row, item, group);
                else
                    accumulate(row, item, group);
            }
            if (instruction_.clamp) saturate_sums(sums[item], item);
        }
        if (wave_.checker != nullptr) follow_undefined(items);
        for (unsigned item = 0; item < items; ++item)
            pack(&wave_.v[instruction_.result.reg], sums[item], index_of(item), bits_in(shape_.result), shape_.result, wave_.lanes);
    }

private:
    bool has(MatrixFlag flag) const { return (instruction_.immediate[MatrixFlags] & flag) != 0; }
    bool scaled() const { return instruction_.source[3].present(); }
    unsigned index_of(unsigned item) const { return item * shape_.result_bits() / bits_in(shape_.result) + unsigned(has(InHighHalves)); }
    void negate_if(MatrixFlag flag, Lanes<T>& values) const {
        if (has(flag)) each_lane(wave_.lanes, [&](size_t lane) { values[lane] = -values[lane]; });
    }

    void read_factors() {
        const i32 pattern = instruction_.immediate[LanePatternOfB];
        for (unsigned item = 0; item < shape_.depth; ++item) {
            unpack(a_[item], &wave_.v[instruction_.source[0].reg], item, bits_in(shape_.a), shape_.a, generation_, wave_.lanes);
            unpack(b_[item], &wave_.v[instruction_.source[1].reg], item, bits_in(shape_.b), shape_.b, generation_, wave_.lanes);
            negate_if(NegateA, a_[item]);
            negate_if(NegateB, b_[item]);
            if (pattern == 0) continue;
            const Lanes<T> unmoved = b_[item];
            for (unsigned lane = 0; lane < max_lanes; ++lane) b_[item][lane] = unmoved[lane_of_b(lane, pattern)];
        }
        if (shape_.chooses_formats() && bits_in(shape_.a) == 8) join_runs(a_);
        if (shape_.chooses_formats() && bits_in(shape_.b) == 8) join_runs(b_);
    }

    // With 8-bit items a lane has 16 from the first half of k and 16 from the second. This gives it 32 neighbours, as with narrower ones.
    void join_runs(std::array<Lanes<T>, most_depth>& items) const {
        constexpr unsigned run = scaled_depth / 2;
        const std::array<Lanes<T>, most_depth> split = items;
        for (unsigned k = 0; k < scaled_depth * groups_; ++k) {
            const Lanes<T>& from = split[k / (run * groups_) * run + k % run];
            std::copy_n(&from[k / run % groups_ * side], side, &items[k % scaled_depth][k / scaled_depth * side]);
        }
    }

    void read_addend(Lanes<T>& sums, unsigned item) const {
        const Operand& addend = instruction_.source[2];
        if (addend.place == Place::Vector)
            unpack(sums, &wave_.v[addend.reg], index_of(item), bits_in(shape_.result), shape_.result, generation_, wave_.lanes);
        else
            sums.fill(read_as<T>(&instruction_.constant[2]));
        negate_if(NegateC, sums);
    }

    // The lanes of A and B for the first step of k.
    std::pair<unsigned, unsigned> first_lanes(unsigned item, unsigned group) const {
        const auto [block, row] = result_row<side>(shape_, item, group, groups_);
        // MFMA's cbsz and abid: several blocks may share one of A.
        const auto broadcast = u32(instruction_.immediate[BroadcastOfA]);
        const u32 shared = u32(low_bits(broadcast >> 4)) & (shape_.blocks - 1U);
        return {row + side * ((block & ~shared) | (broadcast & shared)), side * block};
    }

    __attribute__((always_inline)) void add_products(std::array<T, side>& row, unsigned a_lane, unsigned b_lane) const {
        for (unsigned k = 0; k < shape_.depth; ++k) {
            const T factor = a_[k][a_lane];
            const T* const others = &b_[k][b_lane];
#pragma GCC unroll 1
            for (size_t column = 0; column < side; ++column) row[column] = multiply_add(factor, others[column], row[column]);
        }
    }

    void accumulate(T* sums, unsigned item, unsigned group) const {
        std::array<T, side> row;
        std::memcpy(row.data(), sums, sizeof row);
        for (auto [a_lane, b_lane] = first_lanes(item, group); b_lane < wave_.lanes; a_lane += step_, b_lane += step_)
            add_products(row, a_lane, b_lane);
        std::memcpy(sums, row.data(), sizeof row);
    }

    // Each lane's items have a scale of their own.
    void accumulate_scaled(T* sums, unsigned item, unsigned group) const {
        if constexpr (std::is_same_v<T, f32>) {
            const Row* const scales = &wave_.v[instruction_.source[3].reg];
            for (auto [a_lane, b_lane] = first_lanes(item, group); b_lane < wave_.lanes; a_lane += step_, b_lane += step_) {
                std::array<T, side> row{};
                add_products(row, a_lane, b_lane);
                for (unsigned column = 0; column < side; ++column)
                    sums[column] = f32(sums[column] + row[column] * from_scale(scales[0][a_lane]) * from_scale(scales[1][b_lane + column]));
            }
        }
    }

    // Products of bytes are small, so only adding C can overflow.
    void saturate_sums(Lanes<T>& sums, unsigned item) const {
        Lanes<T> addend;
        read_addend(addend, item);
        if constexpr (std::is_integral_v<T>)
            each_lane(wave_.lanes,
                      [&](size_t lane) { sums[lane] = T(saturate<i32>(i64{i32(sums[lane] - addend[lane])} + i32(addend[lane]))); });
    }

    u64 spoiled_by_factors(unsigned item, u64 in_a, u64 in_b) const {
        u64 spoiled = 0;
        for (unsigned group = 0; group < groups_; ++group) {
            for (auto [a_lane, b_lane] = first_lanes(item, group); b_lane < wave_.lanes; a_lane += step_, b_lane += step_)
                for (unsigned column = 0; column < side; ++column)
                    if (bit(in_a, a_lane) || bit(in_b, lane_of_b(b_lane + column, instruction_.immediate[LanePatternOfB])))
                        spoiled |= u64{1} << (group * side + column);
        }
        return spoiled;
    }

    void follow_undefined(unsigned items) const {
        RegisterChecker& checker = *wave_.checker;
        const auto in_factor = [&](unsigned index) {
            const u64 in_scale = scaled() ? checker.undefined(Place::Vector, instruction_.source[3].reg + index) : 0;
            return checker.undefined_lanes(instruction_.source[index]) | in_scale;
        };
        const u64 in_a = in_factor(0);
        const u64 in_b = in_factor(1);
        const Operand& addend = instruction_.source[2];
        const unsigned registers = instruction_.result.count;
        std::array<u64, most_result_items> spoiled;
        for (unsigned reg = 0; reg < registers; ++reg) {
            spoiled[reg] = addend.place == Place::Vector ? checker.undefined(Place::Vector, addend.reg + reg) : 0;
            if ((in_a | in_b) != 0) spoiled[reg] |= spoiled_by_factors(reg * items / registers, in_a, in_b);
            if (!checker.strict() || bits_in(shape_.result) >= 32) continue;
            // The other half of the register is another item, or is kept.
            spoiled[reg] |= items > registers ? spoiled_by_factors(reg * items / registers + 1, in_a, in_b)
                                              : checker.undefined(Place::Vector, instruction_.result.reg + reg);
        }
        for (unsigned reg = 0; reg < registers; ++reg)
            checker.set_undefined(Place::Vector, instruction_.result.reg + reg, ~u64{0}, spoiled[reg]);
    }

    Wave& wave_;
    const Instruction& instruction_;
    const MatrixShape shape_;
    const Generation generation_;
    const unsigned groups_;  // of `side` lanes
    const unsigned step_;    // from a lane to the one with the next items of k
    alignas(64) std::array<Lanes<T>, most_depth> a_;
    alignas(64) std::array<Lanes<T>, most_depth> b_;
};

template <class T, unsigned side>
void multiply(Wave& wave, const Instruction& instruction) {
    Product<T, side>(wave, instruction).run();
}

template <class T>
Handler handler_for(unsigned side) {
    if (side == 4) return multiply<T, 4>;
    return side == 16 ? multiply<T, 16> : multiply<T, 32>;
}

Meaning product_of(const MatrixShape& shape) {
    Meaning meaning = meaning_of(handler_for<f32>(shape.side), Form::Matrix, Type::F32).flows(Flow::Own);
    if (shape.result == Element::F64) meaning = meaning_of(handler_for<f64>(shape.side), Form::Matrix, Type::F64).flows(Flow::Own);
    if (shape.result == Element::I32) meaning = meaning_of(handler_for<u32>(shape.side), Form::Matrix, Type::I32).flows(Flow::Own);
    meaning.matrix = shape;
    return meaning;
}

struct Factors {
    const char* result_name;
    const char* older_name;  // until CDNA 2
    const char* name;
    Element result;
    Element a;
    Element b;
    u8 depth;
};

constexpr Factors mfma_factors[] = {
    {"f32", "f32", "f32", Element::F32, Element::F32, Element::F32, 1},
    {"f32", nullptr, "xf32", Element::F32, Element::Xf32, Element::Xf32, 2},
    {"f32", "f16", "f16", Element::F32, Element::F16, Element::F16, 4},
    {"f32", "bf16", nullptr, Element::F32, Element::Bf16, Element::Bf16, 2},
    {"f32", "bf16_1k", "bf16", Element::F32, Element::Bf16, Element::Bf16, 4},
    {"f32", nullptr, "fp8_fp8", Element::F32, Element::Fp8, Element::Fp8, 8},
    {"f32", nullptr, "fp8_bf8", Element::F32, Element::Fp8, Element::Bf8, 8},
    {"f32", nullptr, "bf8_fp8", Element::F32, Element::Bf8, Element::Fp8, 8},
    {"f32", nullptr, "bf8_bf8", Element::F32, Element::Bf8, Element::Bf8, 8},
    {"i32", "i8", "i8", Element::I32, Element::I8, Element::I8, 4},
    {"i32", nullptr, "i8", Element::I32, Element::I8, Element::I8, 8},
};

// CDNA 4 has these too, for one block.
constexpr Factors deep_mfma_factors[] = {
    {"f32", nullptr, "f16", Element::F32, Element::F16, Element::F16, 8},
    {"f32", nullptr, "bf16", Element::F32, Element::Bf16, Element::Bf16, 8},
    {"i32", nullptr, "i8", Element::I32, Element::I8, Element::I8, 16},
    {"f32", nullptr, "f8f6f4", Element::F32, Element::Fp8, Element::Fp8, scaled_depth},
    {"scale_f32", nullptr, "f8f6f4", Element::F32, Element::Fp8, Element::Fp8, scaled_depth},
};

void define_mfma(const Factors& factors, u8 side, u8 blocks) {
    const Meaning meaning = product_of({side, blocks, factors.depth, factors.a, factors.b, factors.result, RowOrder::Mfma});
    const std::string start = format("v_mfma_%s_%ux%ux%u", factors.result_name, side, side, factors.depth * max_lanes / (side * blocks));
    if (factors.older_name != nullptr) define(start + factors.older_name, meaning);
    if (factors.name != nullptr) define(start + (blocks == 1 ? "_" : format("_%ub_", blocks)) + factors.name, meaning);
}

constexpr Factors wmma_factors[] = {
    {"f32", nullptr, "f16", Element::F32, Element::F16, Element::F16, 0},
    {"f16", nullptr, "f16", Element::F16, Element::F16, Element::F16, 0},
    {"f32", nullptr, "bf16", Element::F32, Element::Bf16, Element::Bf16, 0},
    {"bf16", nullptr, "bf16", Element::Bf16, Element::Bf16, Element::Bf16, 0},
    {"f32", nullptr, "fp8_fp8", Element::F32, Element::Fp8, Element::Fp8, 0},
    {"f32", nullptr, "fp8_bf8", Element::F32, Element::Fp8, Element::Bf8, 0},
    {"f32", nullptr, "bf8_fp8", Element::F32, Element::Bf8, Element::Fp8, 0},
    {"f32", nullptr, "bf8_bf8", Element::F32, Element::Bf8, Element::Bf8, 0},
    {"i32", nullptr, "iu8 ii", Element::I32, Element::I8, Element::I8, 0},
    {"i32", nullptr, "iu8 iu", Element::I32, Element::I8, Element::U8, 0},
    {"i32", nullptr, "iu8 ui", Element::I32, Element::U8, Element::I8, 0},
    {"i32", nullptr, "iu8 uu", Element::I32, Element::U8, Element::U8, 0},
};

}  // namespace

void define_matrices() {
    for (const Factors& factors : mfma_factors)
        for (const auto& [side, blocks] : {std::pair<u8, u8>{32, 1}, {16, 1}, {32, 2}, {16, 4}, {4, 16}})
            define_mfma(factors, side, blocks);
    for (const Factors& factors : deep_mfma_factors)
        for (const u8 side : {16, 32}) define_mfma(factors, side, 1);
    define("load scale", meaning_of(load_scale, Form::Matrix, Type::U32).flows(Flow::Own));
    constexpr Factors doubles{"f64", "f64", "f64", Element::F64, Element::F64, Element::F64, 1};
    define_mfma(doubles, 16, 1);
    define_mfma(doubles, 4, 4);

    for (const Factors& factors : wmma_factors) {
        const std::string opcode = format("v_wmma_%s_16x16x16_%s", factors.result_name, factors.name);
        define(opcode, product_of({16, 1, 16, factors.a, factors.b, factors.result, RowOrder::Rdna3}).since(Generation::Rdna3));
        define(opcode, product_of({16, 1, 8, factors.a, factors.b, factors.result, RowOrder::Rdna4}).since(Generation::Rdna4));
    }
}

}  // namespace gfxemu
