// Short names for the machine's types, and bit tricks on them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace gfxemu {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using f32 = float;
using f64 = double;
using std::size_t;

template <class To, class From>
inline To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    std::memcpy(&to, &from, sizeof to);
    return to;
}

template <class T>
inline T read_as(const void* address) {
    T value;
    std::memcpy(&value, address, sizeof value);
    return value;
}

template <class T>
inline void write_as(void* address, T value) {
    std::memcpy(address, &value, sizeof value);
}

constexpr u64 low_bits(unsigned count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }
constexpr u32 field(u64 word, unsigned first, unsigned count) { return u32((word >> first) & low_bits(count)); }
constexpr bool bit(u64 word, unsigned index) { return ((word >> index) & 1) != 0; }
constexpr u64 join(u32 low, u32 high) { return low | (u64{high} << 32); }
constexpr i32 sign_extend(u32 value, unsigned bits) { return i32(value << (32 - bits)) >> (32 - bits); }
constexpr u64 round_up(u64 value, u64 step) { return (value + step - 1) / step * step; }
constexpr u64 replace_bits(u64 old, u64 mask, u64 fresh) { return (old & ~mask) | (fresh & mask); }
inline unsigned lowest_bit(u64 mask) { return unsigned(__builtin_ctzll(mask)); }
inline unsigned highest_bit(u64 mask) { return 63 - unsigned(__builtin_clzll(mask)); }

template <class Visit>
inline void each_bit(u64 mask, Visit visit) {
    for (; mask != 0; mask &= mask - 1) visit(lowest_bit(mask));
}

// SplitMix64's finaliser: turns a seed and a counter into well-spread bits.
constexpr u64 scramble(u64 value) {
    value += 0x9e3779b97f4a7c15;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
}

}  // namespace gfxemu
