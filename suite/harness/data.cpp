#include "harness/data.hpp"

#include <atomic>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace gfx {
namespace {

struct Traits {
    const char* name;
    std::size_t size;
    std::size_t parts;
    int precision;     // significant bits; 0 for an integer
    int min_exponent;  // of the smallest normal number
};

const Traits& traits(Type type) {
    static const Traits table[] = {
        {"f16", 2, 1, 11, -14},    {"bf16", 2, 1, 8, -126}, {"f32", 4, 1, 24, -126}, {"f64", 8, 1, 53, -1022},
        {"c32", 8, 2, 24, -126},   {"c64", 16, 2, 53, -1022}, {"i8", 1, 1, 0, 0},    {"u8", 1, 1, 0, 0},
        {"i32", 4, 1, 0, 0},       {"i64", 8, 1, 0, 0},
    };
    return table[static_cast<int>(type)];
}

template <typename T>
void store(void* bytes, T value) {
    std::memcpy(bytes, &value, sizeof value);
}

template <typename T>
T load(const void* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

// f16 and bf16 differ only in where the exponent ends.
std::uint16_t to_16_bits(const Traits& type, double value) {
    const int fraction_bits = type.precision - 1;
    const int infinity = 0x7fff >> fraction_bits << fraction_bits;
    const int sign = std::signbit(value) ? 0x8000 : 0;
    if (std::isnan(value)) return static_cast<std::uint16_t>(infinity | 1 << (fraction_bits - 1));
    if (std::isinf(value)) return static_cast<std::uint16_t>(sign | infinity);
    const double size = std::fabs(value);
    const int exponent = size < std::ldexp(1.0, type.min_exponent) ? type.min_exponent : std::ilogb(size);
    // The hidden bit, and a carry out of the fraction, both add to the exponent field.
    const long bits = (static_cast<long>(exponent - type.min_exponent) << fraction_bits) +
                      std::lrint(std::ldexp(size, fraction_bits - exponent));
    return static_cast<std::uint16_t>(sign | (bits < infinity ? bits : infinity));
}

double from_16_bits(const Traits& type, std::uint16_t bits) {
    const int fraction_bits = type.precision - 1;
    const int field = (bits & 0x7fff) >> fraction_bits;
    const int fraction = bits & ((1 << fraction_bits) - 1);
    double size;
    if (field == 0x7fff >> fraction_bits) size = fraction ? NAN : INFINITY;
    else if (field == 0) size = std::ldexp(fraction, type.min_exponent - fraction_bits);
    else size = std::ldexp(fraction + (1 << fraction_bits), field - 1 + type.min_exponent - fraction_bits);
    return bits & 0x8000 ? -size : size;
}

// A whole unit in the last place, not half: some kernels truncate.
double last_place(Type type) { return is_integer(type) ? 0 : std::ldexp(1.0, 1 - traits(type).precision); }

std::atomic<std::uint64_t> generator{0};

}  // namespace

const char* name_of(Type type) { return traits(type).name; }

Type type_named(const std::string& name) {
    for (int number = 0; number <= static_cast<int>(Type::I64); ++number)
        if (name == name_of(static_cast<Type>(number))) return static_cast<Type>(number);
    throw std::invalid_argument("there is no type " + name);
}

std::size_t size_of(Type type) { return traits(type).size; }
std::size_t parts_of(Type type) { return traits(type).parts; }
bool is_integer(Type type) { return traits(type).precision == 0; }

void encode(Type type, double value, void* bytes) {
    switch (type) {
        case Type::F16:
        case Type::BF16: return store(bytes, to_16_bits(traits(type), value));
        case Type::F32:
        case Type::C32: return store(bytes, static_cast<float>(value));
        case Type::F64:
        case Type::C64: return store(bytes, value);
        case Type::I8:
        case Type::U8: return store(bytes, static_cast<std::uint8_t>(std::llrint(value)));
        case Type::I32: return store(bytes, static_cast<std::uint32_t>(std::llrint(value)));
        case Type::I64: return store(bytes, static_cast<std::int64_t>(std::llrint(value)));
    }
}

double decode(Type type, const void* bytes) {
    switch (type) {
        case Type::F16:
        case Type::BF16: return from_16_bits(traits(type), load<std::uint16_t>(bytes));
        case Type::F32:
        case Type::C32: return load<float>(bytes);
        case Type::F64:
        case Type::C64: return load<double>(bytes);
        case Type::I8: return load<std::int8_t>(bytes);
        case Type::U8: return load<std::uint8_t>(bytes);
        case Type::I32: return load<std::int32_t>(bytes);
        case Type::I64: return static_cast<double>(load<std::int64_t>(bytes));
    }
    return NAN;
}

double rounded(Type type, double value) {
    unsigned char bytes[8];
    encode(type, value, bytes);
    return decode(type, bytes);
}

void reseed(std::uint64_t seed) { generator = seed; }

// SplitMix64: unlike <random>'s distributions it gives the same data with every C++ library.
std::uint64_t random_bits() {
    std::uint64_t bits = generator += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

Values random_values(Type type, std::size_t count) {
    Values values(count * parts_of(type));
    for (double& value : values) {
        if (is_integer(type)) {
            value = static_cast<double>(random_bits() % 201) - (type == Type::U8 ? 0 : 100);
            continue;
        }
        value = rounded(type, static_cast<double>(random_bits() >> 11) / 4503599627370496.0 - 1);
        // Matrix units flush subnormal f16 inputs, and are right to.
        if (type == Type::F16 && std::fabs(value) < 1.0 / 16384) value = 0;
    }
    return values;
}

Values small_integers(Type type, std::size_t count, int limit) {
    Values values(count * parts_of(type));
    for (double& value : values) {
        const std::uint64_t bits = random_bits();
        value = static_cast<double>(1 + (bits >> 1) % limit) * (bits & 1 && type != Type::U8 ? -1 : 1);
    }
    return values;
}

Values sparse_units(Type type, std::size_t count, std::size_t terms, double nonzero) {
    Values values = small_integers(type, count, 1);
    for (double& value : values)
        if (static_cast<double>(random_bits() % (terms + 1)) >= nonzero) value = 0;
    return values;
}

double exact_limit(Type type) {
    if (!is_integer(type)) return std::ldexp(1.0, traits(type).precision);
    return type == Type::I64 ? exact_limit(Type::F64) : std::ldexp(1.0, 8 * static_cast<int>(size_of(type)) - 1) - 1;
}

double error_bound(Type output, Type compute, std::size_t terms, double magnitude, double exact) {
    if (is_integer(output)) return 0;
    // The worst case of recursive summation, with room for the scaling by alpha and beta. Rounding errors
    // mostly cancel, so long sums get the probabilistic bound, which grows with the root of their length.
    const double count = static_cast<double>(terms) + 4;
    const double summing = std::fmin(count, 8 * std::sqrt(count)) * last_place(compute) * magnitude;
    const double flushed_to_zero = std::ldexp(1.0, traits(output).min_exponent);
    return summing + last_place(output) * (std::fabs(exact) + summing) + flushed_to_zero;
}

}  // namespace gfx
