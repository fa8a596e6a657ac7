// CDNA 4's conversions to and from floats of 8 bits and fewer. They divide or multiply by the power of two in a float's exponent.
#include <algorithm>

#include "base/error.hpp"
#include "isa/narrow_floats.hpp"
#include "isa/operands.hpp"

namespace gfxemu {
namespace {

struct Format {
    const char* name;
    Element element;
    f32 (*widen)(u32);
    u32 (*narrow)(f32);
};

constexpr Format single{"f32", Element::F32, bit_cast<f32, u32>, bit_cast<u32, f32>};
constexpr Format half{"f16", Element::F16, from_half, [](f32 value) { return float_to_half(value, Rounding::Nearest); }};
constexpr Format bfloat{"bf16", Element::Bf16, from_bfloat, to_bfloat};
constexpr Format fp8{"fp8", Element::Fp8, from_fp8, to_fp8};
constexpr Format bf8{"bf8", Element::Bf8, from_bf8, to_bf8};
constexpr Format fp6{"fp6", Element::Fp6, from_fp6, to_fp6};
constexpr Format bf6{"bf6", Element::Bf6, from_bf6, to_bf6};
constexpr Format fp4{"fp4", Element::Fp4, from_fp4, to_fp4};
constexpr unsigned most_items = 32;

const Format& format_of(Element element) {
    for (const Format* format : {&single, &half, &bfloat, &fp8, &bf8, &fp6, &bf6})
        if (format->element == element) return *format;
    return fp4;
}

u32 item_at(const Row* rows, unsigned lane, unsigned index, unsigned bits) {
    const Row* const first = rows + index * bits / 32;
    const unsigned shift = index * bits % 32;
    return field(join(first[0][lane], shift + bits > 32 ? first[1][lane] : 0), shift, bits);
}

void add_item(Row* rows, unsigned lane, unsigned index, unsigned bits, u32 item) {
    Row* const first = rows + index * bits / 32;
    const unsigned shift = index * bits % 32;
    first[0][lane] |= item << shift;
    if (shift + bits > 32) first[1][lane] |= item >> (32 - shift);
}

void convert(Wave& wave, const Instruction& instruction) {
    const Conversion& conversion = instruction.meaning->conversion;
    const Format& from = format_of(conversion.from);
    const Format& to = format_of(conversion.to);
    const unsigned sources = conversion.data_sources();
    wave.use(conversion.narrows() ? FloatMode::SingleNearest : FloatMode::Exact);
    Row room[3][2];
    const Row* rows[3] = {};
    for (unsigned index = 0; index <= sources; ++index) rows[index] = source_rows(wave, instruction, index, room[index]);

    // The result may overlap the sources.
    std::array<Row, most_items> words;
    std::fill_n(words.begin(), instruction.result.count, zeros);
    each_bit(wave.exec(), [&](unsigned lane) {
        const f64 scale = from_scale(field(rows[sources][0][lane], 23, 8));
        if (is_nan(scale) && bits_in(to.element) == 6) fail(GFXEMU_UNSUPPORTED, "the emulator lacks 6-bit results with a NaN for a scale");
        for (unsigned item = 0; item < conversion.count; ++item) {
            const f64 value = from.widen(item_at(rows[item % sources], lane, item / sources, bits_in(from.element)));
            const f64 scaled = conversion.narrows() ? std::copysign(value / scale, value) : value * scale;
            add_item(words.data(), lane, item, bits_in(to.element), to.narrow(f32(scaled)));
        }
    });
    if (!instruction.result.direct) return write_modified(wave, instruction, words.data());
    for (unsigned word = 0; word < instruction.result.count; ++word) blend(wave.v[instruction.result.reg + word], words[word], wave.exec());
}

void define_conversion(const char* packing, u8 count, const Format& from, const Format& to) {
    const Meaning plain = meaning_of(convert, Form::Scaled, Type::U32).with(PlainBits);
    Meaning meaning = from.element == Element::F32 ? plain.takes(Type::F32, Type::F32, Type::F32) : plain.takes(Type::U32, Type::F32);
    meaning.conversion = {from.element, to.element, count};
    // One of two items may be padding.
    if (from.element == Element::F32) meaning.flow = Flow::All;
    define(std::string("v_cvt_scalef32_") + packing + to.name + "_" + from.name, meaning);
}

}  // namespace

void define_scaled_conversions() {
    for (const Format& wide : {single, half, bfloat}) {
        for (const Format& narrow : {fp8, bf8, fp4}) {
            define_conversion("pk_", 2, narrow, wide);
            define_conversion("pk_", 2, wide, narrow);
        }
        for (const Format& narrow : {fp8, bf8}) define_conversion("", 1, narrow, wide);
        for (const Format& narrow : {fp6, bf6}) {
            define_conversion("pk32_", most_items, narrow, wide);
            define_conversion(wide.element == Element::F32 ? "2xpk16_" : "pk32_", most_items, wide, narrow);
        }
    }
}

}  // namespace gfxemu
