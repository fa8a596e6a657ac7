// A decoded instruction, ready to run. A few machine instructions become several of these, joined by spare registers.
#pragma once

#include <array>

#include "base/row.hpp"

namespace gfxemu {

struct Wave;
struct Meaning;
struct Instruction;

using Handler = void (*)(Wave&, const Instruction&);

// Our numbers for registers. Each file has slack at its end, so that no range that starts inside it leaves it.
namespace sgpr {
constexpr u16 flat_scratch = 102;
constexpr u16 vcc = 106;
constexpr u16 ttmp = 108;
constexpr u16 m0 = 124;
constexpr u16 exec = 126;
constexpr u16 scc = 128;
constexpr u16 discard = 130;
constexpr u16 spare = 132;
constexpr u16 count = 152;
}  // namespace sgpr

namespace vgpr {
constexpr u16 accumulators = 256;
constexpr u16 spare = 512;
constexpr u16 count = 548;
}  // namespace vgpr

// Mask is one bit for each lane, in scalar registers. Bits16 is a half that is moved and not computed with.
enum class Type : u8 { None, U16, I16, F16, Bits16, U32, I32, F32, U64, I64, F64, Mask };

constexpr bool is_16_bit(Type type) { return type >= Type::U16 && type <= Type::Bits16; }
constexpr bool is_64_bit(Type type) { return type >= Type::U64 && type <= Type::F64; }
constexpr bool is_float(Type type) { return type == Type::F16 || type == Type::F32 || type == Type::F64; }

enum class Place : u8 { None, Vector, Scalar, Constant };

struct Operand {
    u16 reg = 0;
    Place place = Place::None;
    u8 count = 0;  // of registers
    Type type = Type::None;
    // The part of the register that is read or written.
    u8 shift = 0;
    u8 width = 32;

    bool direct : 1;     // Whole registers, used as they are.
    bool spread : 1;     // A constant that is ready in a row.
    bool broadcast : 1;  // Whole scalar registers, used as they are.
    bool negate : 1;
    bool absolute : 1;
    bool sign_extend : 1;
    bool preserve : 1;  // A destination keeps the bits outside its part.

    Operand() : direct(false), spread(false), broadcast(false), negate(false), absolute(false), sign_extend(false), preserve(false) {}
    Operand(Place where, u16 first, u8 registers, Type as) : Operand() {
        reg = first;
        place = where;
        count = registers;
        type = as;
        direct = where == Place::Vector;
    }

    bool present() const { return place != Place::None; }
    bool in_registers() const { return place == Place::Vector || place == Place::Scalar; }
};

// Which rounding and denormal settings the host needs for an instruction.
enum class FloatMode : u8 { Single, Double, Flushing, SingleNearest, DoubleNearest, Exact, Count };

// What a load or an atomic is for, by the code around it.
enum class Role : u8 {
    Unknown,
    Plain,
    Poll,     // It is repeated until another wave changes the word.
    Retry,    // a compare-and-swap that is repeated with the value that it found
    Arrival,  // an atomic that decides whether to poll, as at a barrier
    Guess,    // a load that prepares an atomic, or decides whether there is one
};

constexpr unsigned max_sources = 4;
constexpr u32 no_lane = ~0U;

// What arithmetic needs comes first, so that it fills one cache line.
struct alignas(64) Instruction {
    Handler run = nullptr;
    Operand result;
    std::array<Operand, max_sources> source;
    FloatMode float_mode = FloatMode::Single;
    bool clamp = false;
    i8 scale = 0;           // The result is multiplied by 2 to this power.
    bool coherent = false;  // A load that looks past the cache, as one that watches another workgroup must.
    // The checker's slots for the registers that it touches.
    std::array<u16, 6> watched{};

    std::array<const Row*, 3> constant_rows{};
    Operand flag;  // a second result: a carry, SCC or EXEC
    std::array<u64, max_sources> constant{};
    std::array<i32, 4> immediate{};  // offsets, counts or a branch target, as the handler has it
    u32 address = 0;
    bool awaited = false;       // a store with a wait for it right after, as a volatile one has
    mutable u8 known_role = 0;  // Threads find it when they first run the instruction.
    u8 watched_results = 0;     // They come first.
    u8 watched_sources = 0;     // a bit for each
    const Meaning* meaning = nullptr;
    const Row* lane_sources = nullptr;  // for DPP and swizzles; `no_lane` where there is none

    Role role() const { return Role(__atomic_load_n(&known_role, __ATOMIC_RELAXED)); }
};

}  // namespace gfxemu
