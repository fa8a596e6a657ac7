// The table of what each opcode means. It is shared by all generations, and keyed by Vega's spelling where Vega has the opcode.
#pragma once

#include <optional>
#include <string>

#include "base/target.hpp"
#include "isa/instruction.hpp"
#include "isa/matrix.hpp"

namespace gfxemu {

// How the operands are written, which decides how they are bound.
enum class Form : u8 {
    Scalar,
    Vector,
    Packed,
    Mixed,
    Matrix,
    Scaled,
    Control,
    Wait,
    Nothing,
    ScalarMemory,
    Lds,
    Flat,
    Global,
    Scratch,
    Buffer
};

enum Trait : u32 {
    ReadsResult = 1 << 0,  // The destination is also the next source.
    ReadsScc = 1 << 1,
    ReadsVcc = 1 << 2,  // unless the text names another mask
    ReadsM0 = 1 << 3,
    ReadsExec = 1 << 4,
    WritesScc = 1 << 5,  // as the flag
    ResultIsScc = 1 << 6,
    NoResult = 1 << 7,
    WritesFlag = 1 << 8,  // The text names a second destination.
    WritesExec = 1 << 9,
    SavesExec = 1 << 10,
    KeepsHalf = 1 << 11,  // On Vega, a 16-bit result leaves the other half alone.
    Saturates = 1 << 12,  // A 16-bit result is exact in 32 bits, so that `clamp` can be applied to it.
    EndsBlock = 1 << 13,
    Overwrites = 1 << 14,  // An atomic that needs no old value.
    HighHalf = 1 << 15,
    PackedHalves = 1 << 16,  // The first two sources each hold two halves.
    SkipsLds = 1 << 17,      // It only borrows the wiring of LDS.
    ReadsTable = 1 << 18,    // The last source is the truth table that `bitop3` gives.
    PlainBits = 1 << 19,     // Its narrow floats come as bits: what an inline float, or the sign of a pair, would mean is not published.
    IntoLds = 1 << 20,       // A load whose data goes to LDS.
    Compares = 1 << 21,      // an atomic that swaps only an expected value
    Branches = 1 << 22,      // by its constant, if a condition holds
    Jumps = 1 << 23,         // by its constant, always
    Pauses = 1 << 24,        // A sleep or a fence, as a loop that waits may have.
    Scoped = 1 << 25,        // A fence that counts only if its modifiers name the device or the system.
    OnFloats = 1 << 26,      // an atomic that computes with them
    Moves = 1 << 27,         // The result is the source.
    Masks = 1 << 28,         // It begins with an AND of the first two sources.
    CarriesUp = 1 << 29,     // The result's low word depends only on the sources' low words.
};

// How undefined bits get from the sources to the result.
enum class Flow : u8 {
    Any,      // from any source
    All,      // only if every register source is undefined: the instruction may be picking bits
    Select,   // from the source that the last one chooses
    Bitwise,  // bit by bit, through `truth`
    Own,      // The handler sees to it.
};

enum class Direction : u8 { Load, Store, Atomic };
enum class Half : u8 { Whole, Low, High };

using AtomicOperation = u64 (*)(u64 old, u64 data, u64 second);

// The shape of one lane's access to memory.
struct Access {
    Direction direction = Direction::Load;
    u8 bytes = 4;  // of each word
    u8 words = 1;
    bool sign_extend = false;
    Half half = Half::Whole;
    u16 pair_stride = 0;  // An LDS instruction with two addresses scales its offsets by this.
    AtomicOperation atomic = nullptr;
};

// A conversion of `count` items that share a scale.
struct Conversion {
    Element from = Element::F32;
    Element to = Element::F32;
    u8 count = 0;

    bool narrows() const { return bits_in(to) < bits_in(from); }
    // Single-precision items come from two sources in turn.
    unsigned data_sources() const { return from == Element::F32 ? 2 : 1; }
};

struct Meaning {
    Handler run = nullptr;
    Handler run_ready = nullptr;  // a quicker one, if there is one, for when each operand is direct or spread
    Form form = Form::Vector;
    Type result = Type::None;
    std::array<Type, max_sources> sources{};
    u32 traits = 0;
    Flow flow = Flow::Any;
    u8 truth = 0;  // Bit 2a + b is the result for the bits a and b.
    std::optional<FloatMode> float_mode;
    Generation first_generation = Generation::Gcn3;
    Access access;
    MatrixShape matrix;
    Conversion conversion;

    bool has(Trait trait) const { return (traits & trait) != 0; }
    bool accesses_memory() const { return form >= Form::ScalarMemory && !has(SkipsLds); }
    unsigned source_count() const;

    // Each gives a changed copy.
    Meaning on(Type type) const;  // for the result and all sources, but masks
    Meaning returns(Type type) const;
    Meaning takes(Type first, Type second = Type::None, Type third = Type::None, Type fourth = Type::None) const;
    Meaning with(u32 more_traits) const;
    Meaning flows(Flow how) const;
    Meaning in_mode(FloatMode mode) const;
    Meaning in_form(Form other) const;
    Meaning since(Generation generation) const;
};

Meaning meaning_of(Handler run, Form form, Type result = Type::None);

// The opcode "NAME clamp" is the saturating form of an integer opcode.
const Meaning* find_meaning(const std::string& opcode, Generation generation);

// Only for the functions below, which fill the table on first use. A later entry for a later generation replaces an earlier one.
void define(const char* opcode, const Meaning& meaning);
void define(const std::string& opcode, const Meaning& meaning);

void define_scalar();
void define_control();
void define_integer();
void define_bits();
void define_float();
void define_conversions();
void define_scaled_conversions();
void define_division();
void define_comparisons();
void define_cross_lane();
void define_dots();
void define_matrices();
void define_memory();

}  // namespace gfxemu
