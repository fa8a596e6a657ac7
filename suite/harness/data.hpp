// Element types, seeded data and error bounds. The host holds every number as a double,
// and a complex element as two of them, the real part first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace gfx {

using Values = std::vector<double>;

enum class Type { F16, BF16, F32, F64, C32, C64, I8, U8, I32, I64 };

const char* name_of(Type type);
Type type_named(const std::string& name);
std::size_t size_of(Type type);
// Numbers per element: 2 for the complex types, else 1.
std::size_t parts_of(Type type);
bool is_integer(Type type);

// One number to and from its bytes on the device. Floating types round to nearest even.
void encode(Type type, double value, void* bytes);
double decode(Type type, const void* bytes);
double rounded(Type type, double value);

// Each call draws fresh data from the step's seeded generator.
std::uint64_t random_bits();
// `count` elements in [-1, 1] that the type holds exactly; for an integer type, in [-100, 100] or [0, 200].
Values random_values(Type type, std::size_t count);
// Integers in [-limit, limit] other than 0. Sums of their products are exact while they stay within exact_limit().
Values small_integers(Type type, std::size_t count, int limit = 2);
// 1, -1 and enough zeros that `terms` of them hold about `nonzero` others: for long sums in narrow types.
Values sparse_units(Type type, std::size_t count, std::size_t terms, double nonzero);
// Up to this size the type holds every integer.
double exact_limit(Type type);

// How far a right answer may lie from `exact`: a sum of `terms` products whose sizes add up to `magnitude`,
// accumulated as `compute` in any order and stored as `output`.
double error_bound(Type output, Type compute, std::size_t terms, double magnitude, double exact);

// What a buffer should hold. Without bounds it must match exactly; a single bound serves every value.
struct Expected {
    Values values;
    Values bounds;
};

void reseed(std::uint64_t seed);

}  // namespace gfx
