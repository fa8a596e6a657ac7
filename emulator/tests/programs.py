"""Writes random C whose result the language fixes, so that every correct machine gives the same bits."""

import random

import numpy as np

INTEGERS = ("u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64")
FLOATS = ("f16", "f32", "f64")
INPUTS = 8
_PER_TYPE = 3
ITEMS = 512
HOST = f"void run(const u64* in, u64* out) {{ for (int i = 0; i < {ITEMS}; ++i) out[i] = compute(in + {INPUTS} * i); }}"
# In `uniform` a whole wave has the same inputs, so the compiler takes the scalar unit.
KERNELS = """
KERNEL varying(const u64* restrict in, u64* restrict out) { u32 i = GROUP * 64 + X; out[i] = compute(in + %d * i); }
KERNEL uniform(const u64* restrict in, u64* restrict out) { out[GROUP] = compute(in + %d * GROUP); }
""".replace("%d", str(INPUTS))
_EDGES = (
    0,
    1,
    2**64 - 1,
    2**63,
    2**63 - 1,
    2**31,
    2**32 - 1,
    0x7F8 << 52,
    0x7FF << 52,
    0x7C << 56,
    1 << 48,
    0x3F8 << 52,
)

_HELPERS = """
#define INLINE static inline __attribute__((always_inline))
// Which NaN an operation gives is not fixed.
#define BITS(F, U) \\
    INLINE F as_##F(U u) { union { U u; F f; } x = {.u = u}; return x.f != x.f ? __builtin_nanf("") : x.f; } \\
    INLINE U of_##F(F f) { union { U u; F f; } x = {.f = f}; return f != f ? 1 : x.u; }
BITS(f16, u16) BITS(f32, u32) BITS(f64, u64)
typedef f16 f16x2 __attribute__((ext_vector_type(2)));
typedef f32 f32x2 __attribute__((ext_vector_type(2)));
typedef u16 u16x2 __attribute__((ext_vector_type(2)));
__attribute__((noinline)) static u32 called(u32 a, u32 b) {
    volatile u32 stack[5] = {a, b, a ^ b, a - b, 7};
    return stack[a % 5] + b;
}
"""

_ON_INTEGERS = (
    *("{a} + {b}", "{a} - {b}", "{a} * {b}", "{a} * {b} + {c}", "{a} + {b} + {c}", "{a} * {k}", "{k} - {a}"),
    # For a 64-bit xnor, LLVM 19 may read a register that it never filled.
    *("{a} & {b}", "{a} | ~{b}", "~(u32)({a} ^ {b})", "({a} & {b}) | (~{a} & {c})", "({a} & {k}) | {b}"),
    *("(u64){a} << ({b} & 63)", "{a} >> ({b} & {top})", "({a} >> {n}) & 31", "((u32){a} << {n}) + {b}"),
    *("{a} < {b} ? {a} : {b}", "{a} > {b} ? {a} : {b}", "{a} >= {b} ? {c} : {k}", "{a} < 0 ? -{a} : {a}"),
    # LLVM 19 narrows an unsigned division wrongly if it knows sign bits (llvm-project#116733), so `sum` hides them.
    *("({t})({a} ^ sum) / (({b} & ~3) | 1)", "({t})({a} ^ sum) % (({b} & ~3) | 1)"),
    *("{a} / 7", "(u64)(u32){a} * (u32){b} >> 32"),
    *("(i64)(i32){a} * (i32){b} + {c}", "({a} & 0xffffff) * ({b} & 0xffffff)", "{a} + ({b} < {c})"),
    *("__builtin_popcountl({a})", "__builtin_clz({a} | 1)", "__builtin_ctzl({a} | 1L << 40)"),
    *("__builtin_bitreverse32({a})", "__builtin_bswap32({a})", "__builtin_rotateleft32({a}, {b})"),
    *("__builtin_elementwise_add_sat({a}, {b})", "__builtin_elementwise_sub_sat({a}, {b})", "called({a}, {b})"),
    "({{ u16x2 v = (u16x2){{{a}, {b}}} * (u16x2){{{b}, {c}}} + (u16x2){{{c}, 3}}; v.x | (u32)v.y << 16; }})",
    "(table[{a} & 7] += {b}, table[{c} & 7])",
)
_ON_FLOATS = (
    *("{a} + {b}", "{a} - {b}", "{a} * {b}", "-{a} * __builtin_fabs{f}({b})", "{a} * 2", "{a} + ({t})0.3"),
    *("{a} < {b} ? {c} : {a}", "!({a} >= {b}) ? {b} : {c}", "__builtin_copysign{f}({a}, ({t})(i8)i8_0)"),
    *("__builtin_floor{f}({a})", "__builtin_ceil{f}({a})", "__builtin_trunc{f}({a})", "__builtin_rint{f}({a})"),
    # The sum hides which of two zeros was chosen.
    *("__builtin_fmin{f}({a}, {b}) + 1", "__builtin_fmax{f}({a}, {b}) + 1"),
    "__builtin_isnormal({a}) ? {b} : {c}",
)
# On halves, the host or the GPU's compiler rounds these twice.
_ON_WIDE_FLOATS = (
    *("{a} / {b}", "1 / {a}", "__builtin_sqrt{f}({a})", "__builtin_fma{f}({a}, {b}, -{c})"),
    "__builtin_ldexp{f}({a}, i8_1)",
)
_ON_PAIRS = "({{ {t}x2 v = ({t}x2){{{a}, {b}}} * ({t}x2){{{c}, -{a}}}; v = v + v.yx; {c} = v.y - 1; v.x; }})"
# What CDNA 4 has instructions for. Clang 19 knows neither that nor these builtins.
_FOR_CDNA4 = {
    **dict.fromkeys(INTEGERS, ("({a} ^ {b}) & ~{c}", "({a} & {b}) | ({c} & ({a} | {b}))", "~({a} | {b}) ^ {c}")),
    **dict.fromkeys(FLOATS, ("MOST({a}, {b})", "LEAST(LEAST({a}, -{b}), {c})")),
}
# LLVM 22 takes the half that v_ashr_pk_u8_i32 leaves alone for zero, so the result goes through memory.
_FOR_CDNA4["i32"] += (
    "({{ volatile u16 v = (u8)LIMIT({a} >> {n}, -128, 127) | (u8)LIMIT({b} >> {n}, -128, 127) << 8; v; }})",
    "({{ volatile u16 v = LIMIT({a} >> {n}, 0, 255) | LIMIT({b} >> {n}, 0, 255) << 8; v; }})",
) * 3
_FOR_CDNA4["f16"] += (
    "({{ f16x2 v = LEAST(MOST(((f16x2){{{a}, {b}}}), ((f16x2){{{c}, {a}}})), ({c} - (f16x2){{1, 2}})); v.x - v.y; }})",
    "({{ f16x2 v = __builtin_convertvector((f32x2){{f32_0, f32_1}}, f16x2); v = v + {a}; v.x - v.y; }})",
)
_FOR_CDNA4["f32"] += ("(f32)(__bf16){a}",)
_CDNA4_HELPERS = """
#define MOST __builtin_elementwise_maximum
#define LEAST __builtin_elementwise_minimum
#define LIMIT(x, low, high) __builtin_elementwise_min(__builtin_elementwise_max(x, low), high)
"""


class _Writer:
    def __init__(self, seed, cdna4):
        self.cdna4 = cdna4
        self.random = random.Random(seed)

    def variable(self, kind):
        return f"{kind}_{self.random.randrange(_PER_TYPE)}"

    def converted(self, kind):
        other = self.random.choice(INTEGERS + FLOATS)
        value = self.variable(other)
        if other in FLOATS and kind in INTEGERS:
            return f"(({value} > {-100 if kind[0] == 'i' else 0} && {value} < 100) ? ({kind}){value} : 5)"
        return f"({kind}){value}"

    def expression(self, kind):
        if self.random.random() < 0.2:
            return self.converted(kind)
        forms = _ON_INTEGERS if kind in INTEGERS else _ON_FLOATS
        forms += _ON_WIDE_FLOATS * (kind in ("f32", "f64")) + (_ON_PAIRS,) * (kind in ("f16", "f32"))
        forms += _FOR_CDNA4[kind] * 2 * self.cdna4
        bits = int(kind[1:])
        # LLVM 22 may drop the masks of a 64-bit product of 24-bit numbers.
        if self.cdna4 and bits == 64:
            forms = tuple(form for form in forms if "0xffffff" not in form)
        return self.random.choice(forms).format(
            **{name: self.variable(kind) for name in "abc"},
            t=kind,
            k=self.random.choice((1, 64, 65, -16, 0xFF00, 0x12345678)),
            n=self.random.randrange(1, min(bits, 32)),
            top=bits - 1,
            f={"f16": "f16", "f32": "f"}.get(kind, ""),
        )

    def statement(self, depth):
        kind = self.random.choice(INTEGERS + FLOATS * 2)
        name, dice = self.variable(kind), self.random.random()
        if depth and dice < 0.05:
            return f"if ({name} > {self.variable(kind)}) {{ {self.block(3, 0)} }} else {{ {self.block(2, depth - 1)} }}"
        if depth and dice < 0.08:
            return f"for (u32 left = sum >> 9 & 3; left; --left) {{ {self.block(3, depth - 1)} }}"
        # Every value reaches the result. Fresh bits keep the variables from settling at 0 or NaN.
        bits = f"of_{kind}({name})" if kind in FLOATS else name
        fresh = f"as_{kind}(sum >> 64 - {kind[1:]})" if kind in FLOATS else "sum >> 7 ^ sum << 57"
        if kind in FLOATS and dice > 0.85:
            fresh = f"({kind})(i16)(sum >> 20) * ({kind})0.01f"
        again = f" {name} = {fresh};" if dice > 0.6 else ""
        return f"{name} = {self.expression(kind)}; sum = (sum ^ sum >> 29) * 0x9e3779b97f4a7c15 + {bits};{again}\n"

    def block(self, length, depth):
        return " ".join(self.statement(depth) for _ in range(length))


def program(seed, length=120, cdna4=False):
    """Defines `u64 compute(const u64* in)`, which reads INPUTS words."""
    writer = _Writer(seed, cdna4)
    helpers = _HELPERS + _CDNA4_HELPERS * cdna4
    lines = ["u64 sum = 0;", "u32 table[8] = {in[0], in[1], in[2], 3, 4, 5, 6, 7};"]
    for kind in INTEGERS + FLOATS:
        for number in range(_PER_TYPE):
            word = f"in[{writer.random.randrange(INPUTS)}]"
            value = f"as_{kind}({word} >> 64 - {kind[1:]})" if kind in FLOATS else word
            lines.append(f"{kind} {kind}_{number} = {value};")
    return f"{helpers} INLINE u64 compute(const u64* in) {{ {' '.join(lines)} {writer.block(length, 2)} return sum; }}"


def inputs(seed):
    generator = np.random.default_rng(seed)
    bits = generator.integers(0, 2**64, ITEMS * INPUTS, np.uint64)
    at_edge = generator.random(bits.size) < 0.2
    return np.where(at_edge, generator.choice(np.array(_EDGES, np.uint64), bits.size), bits)
