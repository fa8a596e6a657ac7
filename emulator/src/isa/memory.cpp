// Memory opcodes: each space has much the same loads, stores and atomics.
#include "base/half.hpp"
#include "isa/arithmetic.hpp"
#include "isa/meaning.hpp"
#include "isa/narrow_floats.hpp"
#include "memory/addressing.hpp"

namespace gfxemu {
namespace {

struct SpaceName {
    const char* prefix;
    Handler run;
    Form form;
};

constexpr SpaceName vector_spaces[] = {
    {"flat_", run_flat, Form::Flat},
    {"global_", run_global, Form::Global},
    {"scratch_", run_scratch, Form::Scratch},
    {"buffer_", run_buffer, Form::Buffer},
};

// A size under its two names: the one that LDS always had and all spaces have from RDNA 3, and the older one.
struct Size {
    const char* name;
    const char* older_name;
    Access access;
};

constexpr Direction load = Direction::Load;
constexpr Direction store = Direction::Store;

constexpr Size sizes[] = {
    {"u8", "ubyte", {load, 1}},        {"i8", "sbyte", {load, 1, 1, true}},
    {"u16", "ushort", {load, 2}},      {"i16", "sshort", {load, 2, 1, true}},
    {"b32", "dword", {load, 4, 1}},    {"b64", "dwordx2", {load, 4, 2}},
    {"b96", "dwordx3", {load, 4, 3}},  {"b128", "dwordx4", {load, 4, 4}},
    {"b8", "byte", {store, 1}},        {"b16", "short", {store, 2}},
    {"b32", "dword", {store, 4, 1}},   {"b64", "dwordx2", {store, 4, 2}},
    {"b96", "dwordx3", {store, 4, 3}}, {"b128", "dwordx4", {store, 4, 4}},
};

// Those that touch half a register have three names.
struct HalfSize {
    const char* lds_name;
    const char* newer_name;
    const char* older_name;
    Access access;
};

constexpr HalfSize half_sizes[] = {
    {"u8_d16", "d16_u8", "ubyte_d16", {load, 1, 1, false, Half::Low}},
    {"i8_d16", "d16_i8", "sbyte_d16", {load, 1, 1, true, Half::Low}},
    {"u16_d16", "d16_b16", "short_d16", {load, 2, 1, false, Half::Low}},
    {"u8_d16_hi", "d16_hi_u8", "ubyte_d16_hi", {load, 1, 1, false, Half::High}},
    {"i8_d16_hi", "d16_hi_i8", "sbyte_d16_hi", {load, 1, 1, true, Half::High}},
    {"u16_d16_hi", "d16_hi_b16", "short_d16_hi", {load, 2, 1, false, Half::High}},
    {"b8_d16_hi", "d16_hi_b8", "byte_d16_hi", {store, 1, 1, false, Half::High}},
    {"b16_d16_hi", "d16_hi_b16", "short_d16_hi", {store, 2, 1, false, Half::High}},
};

Meaning accessing(Handler run, Form form, const Access& access) {
    Meaning meaning = meaning_of(run, form, access.direction == load ? Type::U32 : Type::None).flows(Flow::Own);
    meaning.access = access;
    return meaning;
}

void define_transfer(const std::string& lds_name, const char* newer_name, const char* older_name, const Access& access) {
    const bool loads = access.direction == load;
    define((loads ? "ds_read_" : "ds_write_") + lds_name, accessing(run_lds, Form::Lds, access));
    for (const SpaceName& space : vector_spaces)
        for (const char* name : {newer_name, older_name})
            define(std::string(space.prefix) + (loads ? "load_" : "store_") + name, accessing(space.run, space.form, access));
}

void define_loads_into_lds() {
    for (const Size& size : sizes)
        if (size.access.direction == load)
            define(std::string("global_load_lds_") + size.older_name, accessing(run_global, Form::Global, size.access).with(IntoLds));
    for (const u8 words : {1, 3, 4})
        define("store into lds x" + std::to_string(words), accessing(run_store_into_lds, Form::Buffer, {store, 4, words}));
}

void define_lds_pairs() {
    for (const Direction direction : {load, store}) {
        for (const u8 words : {1, 2}) {
            for (const unsigned step : {1, 64}) {
                const Access access{direction, 4, words, false, Half::Whole, u16(4 * words * step)};
                const std::string verb = direction == load ? "ds_read2" : "ds_write2";
                define(verb + (step == 1 ? "" : "st64") + (words == 1 ? "_b32" : "_b64"), accessing(run_lds, Form::Lds, access));
            }
        }
    }
}

void define_scalar_loads() {
    const auto define_load = [](const char* name, const char* older_name, const Access& access) {
        for (const std::string size : {name, older_name}) {
            define("s_load_" + size, accessing(run_scalar_load, Form::ScalarMemory, access));
            define("s_buffer_load_" + size, accessing(run_scalar_buffer_load, Form::ScalarMemory, access));
        }
    };
    for (const Size& size : sizes)
        if (size.access.direction == load) define_load(size.name, size.older_name, size.access);
    define_load("b256", "dwordx8", {load, 4, 8});
    define_load("b512", "dwordx16", {load, 4, 16});
    const Access overwrite{Direction::Atomic, 4, 1, false, Half::Whole, 0, [](u64, u64 data, u64) { return data; }};
    define("s_store_dword", accessing(run_scalar_atomic, Form::ScalarMemory, overwrite).with(NoResult | Overwrites));
}

// An atomic's names, less their sizes: in LDS, and in the other spaces before and from RDNA 3. Null where it has none.
struct AtomicNames {
    const char* lds;
    const char* older;
    const char* newer;
};

template <class T>
void define_atomic(const AtomicNames& names, char kind, AtomicOperation operation, u32 traits = 0) {
    const Access access{Direction::Atomic, 4, sizeof(T) / 4, false, Half::Whole, 0, operation};
    const FloatMode mode = sizeof(T) == 8 ? FloatMode::DoubleNearest : FloatMode::SingleNearest;
    if (kind == 'f' || kind == 'h') traits |= OnFloats;
    const std::string type = kind == 'h' ? "16" : std::string("_") + kind + std::to_string(8 * sizeof(T));
    if (names.lds != nullptr) {
        const Meaning meaning = accessing(run_lds, Form::Lds, access).in_mode(mode).with(traits);
        const std::string name = names.lds;
        const size_t split = kind == 'h' ? name.rfind('_') : name.size();
        define("ds_" + name + type, meaning);
        define("ds_" + name.substr(0, split) + "_rtn" + name.substr(split) + type, meaning.returns(Type::U32));
    }
    if (names.older != nullptr && sizeof(T) == 4 && kind == 'u')
        define(std::string("s_atomic_") + names.older, accessing(run_scalar_atomic, Form::ScalarMemory, access).with(traits));
    for (const SpaceName& space : vector_spaces) {
        const Meaning meaning = accessing(space.run, space.form, access).in_mode(mode).with(traits);
        const std::string prefix = std::string(space.prefix) + "atomic_";
        if (names.older != nullptr) define(prefix + names.older + (sizeof(T) == 8 ? "_x2" : ""), meaning);
        if (names.newer != nullptr) define(prefix + names.newer + type, meaning);
    }
}

template <class T>
void define_integer_atomics() {
    using Signed = std::make_signed_t<T>;
    define_atomic<T>({"wrxchg", "swap", "swap"}, 'b', [](u64, u64 data, u64) { return data; }, Overwrites);
    define_atomic<T>(
        {"cmpstore", "cmpswap", "cmpswap"}, 'b', [](u64 old, u64 data, u64 expected) { return old == expected ? data : old; }, Compares);
    define_atomic<T>(
        {"cmpst", nullptr, nullptr}, 'b', [](u64 old, u64 expected, u64 data) { return old == expected ? data : old; }, Compares);
    define_atomic<T>({"mskor", nullptr, nullptr}, 'b', [](u64 old, u64 mask, u64 data) { return (old & ~mask) | data; });
    define_atomic<T>({"and", "and", "and"}, 'b', [](u64 old, u64 data, u64) { return old & data; });
    define_atomic<T>({"or", "or", "or"}, 'b', [](u64 old, u64 data, u64) { return old | data; });
    define_atomic<T>({"xor", "xor", "xor"}, 'b', [](u64 old, u64 data, u64) { return old ^ data; });
    define_atomic<T>({"add", "add", "add"}, 'u', [](u64 old, u64 data, u64) { return old + data; });
    define_atomic<T>({"sub", "sub", "sub"}, 'u', [](u64 old, u64 data, u64) { return old - data; });
    define_atomic<T>({"rsub", nullptr, nullptr}, 'u', [](u64 old, u64 data, u64) { return data - old; });
    define_atomic<T>({"inc", "inc", "inc"}, 'u', [](u64 old, u64 data, u64) { return old >= data ? 0 : old + 1; });
    define_atomic<T>({"dec", "dec", "dec"}, 'u', [](u64 old, u64 data, u64) { return old == 0 || old > data ? data : old - 1; });
    define_atomic<T>({"min", "umin", "min"}, 'u', [](u64 old, u64 data, u64) { return lesser(old, data); });
    define_atomic<T>({"max", "umax", "max"}, 'u', [](u64 old, u64 data, u64) { return greater(old, data); });
    define_atomic<T>({"min", "smin", "min"}, 'i', [](u64 old, u64 data, u64) { return Signed(data) < Signed(old) ? data : old; });
    define_atomic<T>({"max", "smax", "max"}, 'i', [](u64 old, u64 data, u64) { return Signed(data) > Signed(old) ? data : old; });
}

template <class T>
T as(u64 bits) {
    return bit_cast<T>(typename Ieee<T>::Bits(bits));
}

template <class T>
void define_float_atomics() {
    define_atomic<T>({"add", nullptr, "add"}, 'f', [](u64 old, u64 data, u64) -> u64 { return bits_of(as<T>(old) + as<T>(data)); });
    define_atomic<T>({"min", "fmin", "min"}, 'f',
                     [](u64 old, u64 data, u64) -> u64 { return bits_of(extreme<false>(as<T>(old), as<T>(data))); });
    define_atomic<T>({"max", "fmax", "max"}, 'f',
                     [](u64 old, u64 data, u64) -> u64 { return bits_of(extreme<true>(as<T>(old), as<T>(data))); });
}

u64 add_halves(u64 old, u64 data, u64) {
    const auto sum = [&](unsigned at) {
        return float_to_half(half_to_float(u32(old >> at)) + half_to_float(u32(data >> at)), Rounding::Nearest);
    };
    return pack_halves(sum(0), sum(16));
}

u64 add_bfloats(u64 old, u64 data, u64) {
    const auto sum = [&](unsigned at) { return to_bfloat(from_bfloat(u32(old >> at)) + from_bfloat(u32(data >> at))); };
    return pack_halves(sum(0), sum(16));
}

}  // namespace

void define_memory() {
    for (const Size& size : sizes) define_transfer(size.name, size.name, size.older_name, size.access);
    for (const HalfSize& size : half_sizes) define_transfer(size.lds_name, size.newer_name, size.older_name, size.access);
    define_loads_into_lds();
    define("ds_read_b64_tr_b8", accessing(run_lds_transposed<8>, Form::Lds, {load, 4, 2}));
    define("ds_read_b64_tr_b16", accessing(run_lds_transposed<16>, Form::Lds, {load, 4, 2}));
    define("global_load_tr_b64", accessing(run_global_transposed, Form::Global, {load, 4, 2}));
    define("global_load_tr_b128", accessing(run_global_transposed, Form::Global, {load, 4, 4}));
    define_lds_pairs();
    define_scalar_loads();
    define_integer_atomics<u32>();
    define_integer_atomics<u64>();
    define_float_atomics<f32>();
    define_float_atomics<f64>();
    define_atomic<u32>({"pk_add_f", nullptr, "pk_add_f"}, 'h', add_halves);
    define_atomic<u32>({"pk_add_bf", nullptr, "pk_add_bf"}, 'h', add_bfloats);
}

}  // namespace gfxemu
