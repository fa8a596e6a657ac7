"""What compilers do not emit for plain C: modes, modifiers, SDWA, DPP, and the dot and matrix instructions."""

import numpy as np
import pytest
from gfxemu import Device, Refusal, Status
from kernels import TARGETS, device_with, for_gpu

LANE = np.arange(64, dtype=np.uint32)
ROUND = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), "
DENORMALS = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), "
SDWA = "v_or_b32_sdwa %0, {}, %2 dst_sel:{} dst_unused:UNUSED_{} src0_sel:{} src1_sel:{}".format


def bits(value):
    return np.float32(value).view(np.uint32) if isinstance(value, float) else value


def halves(low, high):
    return np.array([low, high], np.float16).view(np.uint32)[0]


def run(target, text, *sources):
    """%0 starts as 0xdddddddd, and the sources are %1 to %3."""
    rows = np.full((4, 64), 0xDDDDDDDD, np.uint32)
    for row, source in zip(rows[1:], sources, strict=False):
        row[:] = bits(source)
    lines = text.replace("; ", "\\n")
    body = f'asm volatile("{lines}" : "+&v"(p[X]) : "v"(p[64 + X]), "v"(p[128 + X]), "v"(p[192 + X]) : "vcc");'
    with device_with(body, target) as device:
        device.launch("k", rows)
    return rows[0]


@pytest.mark.parametrize(
    ("target", "text", "sources", "expected"),
    [
        ("gfx803", f"{ROUND}0; v_add_f32 %0, %1, %2", (1.0, 2.0**-24), 1.0),
        ("gfx803", f"{ROUND}1; v_add_f32 %0, %1, %2", (1.0, 2.0**-30), 0x3F800001),
        ("gfx803", f"{ROUND}2; v_add_f32 %0, %1, %2", (-1.0, -(2.0**-30)), 0xBF800001),
        ("gfx803", f"{ROUND}3; v_sub_f32 %0, %1, %2", (1.0, 2.0**-30), 0x3F7FFFFF),
        ("gfx803", f"{DENORMALS}3; v_mul_f32 %0, %1, %2", (2.0**-126, 0.5), 0x00400000),
        ("gfx803", f"{DENORMALS}0; v_mul_f32 %0, %1, %2", (2.0**-126, -0.5), 0x80000000),
        ("gfx803", f"{DENORMALS}3; v_mad_f32 %0, %1, %2, 0", (2.0**-126, 0.5), 0),
        ("gfx803", "v_mad_f32 %0, %1, %1, %2", (1 + 2.0**-12, -1.0), 2.0**-11),
        ("gfx803", "v_fma_f32 %0, %1, %1, %2", (1 + 2.0**-12, -1.0), 2.0**-11 + 2.0**-24),
        ("gfx803", "v_add_f32 %0, -|%1|, %2 clamp", (-1.0, 3.5), 1.0),
        ("gfx803", "v_mul_legacy_f32 %0, %1, %2", (0.0, float("inf")), 0.0),
        ("gfx803", "v_cvt_i32_f32 %0, %1", (3e9,), 0x7FFFFFFF),
        ("gfx942", "v_cvt_pk_fp8_f32 %0, %1, %2", (1.0625, -1.1875), 0xDDDDC240),
        ("gfx942", "v_cvt_pk_fp8_f32 %0, %1, %2 op_sel:[0,0,1]", (250.0, -(2.0**-11)), 0x0080DDDD),
        ("gfx942", "v_cvt_pk_bf8_f32 %0, %1, %2", (57344.0, 3 * 2.0**-17), 0xDDDD037F),
        ("gfx1201", "v_cvt_pk_fp8_f32 %0, %1, %2", (448.0, -(2.0**-9)), 0xDDDD817E),
        ("gfx1201", "v_cvt_pk_bf8_f32 %0, %1, %2", (1e9, -1.5), 0xDDDDBE7C),
        ("gfx942", "v_cvt_f32_fp8 %0, %1", (0x112233C2,), -1.25),
        ("gfx942", "v_cvt_f32_bf8_sdwa %0, %1 src0_sel:BYTE_2", (0x117F3344,), 57344.0),
        ("gfx942", "v_cvt_f32_fp8_sdwa %0, %1 src0_sel:BYTE_3", (0x01223344,), 2.0**-10),
        ("gfx1201", "v_cvt_f32_fp8 %0, %1", (0x1122337E,), 448.0),
        ("gfx1201", "v_cvt_f32_bf8_e64 %0, %1 byte_sel:1", (0x1122FC44,), float("-inf")),
        ("gfx803", "v_cvt_u32_f32 %0, %1", (float("nan"),), 0),
        ("gfx803", "v_cvt_pkrtz_f16_f32 %0, %1, %2", (1e9, 1.0009), halves(65504, 1)),
        ("gfx803", "v_add_u16 %0, %1, %2", (0x1234FFFF, 2), 1),
        ("gfx1030", "v_add_nc_u16 %0, %1, %2", (0x1234FFFF, 2), 0xDDDD0001),
        ("gfx803", "v_perm_b32 %0, %1, %2, %3", (0x80776655, 0x44332211, 0x0B0C0500), 0xFF006611),
        ("gfx803", "v_alignbit_b32 %0, %1, %2, 8", (0x11223344, 0x55667788), 0x44556677),
        ("gfx803", "v_add_u32 %0, vcc, %1, %1; v_addc_u32 %0, vcc, 4, %2, vcc", (1 << 31, 2), 7),
        ("gfx803", SDWA("%1", "BYTE_2", "PRESERVE", "BYTE_1", "BYTE_3"), (256, 1 << 28), 0xDD11DDDD),
        ("gfx803", SDWA("sext(%1)", "DWORD", "PAD", "BYTE_0", "WORD_1"), (128, 65536), 0xFFFFFF81),
        ("gfx803", SDWA("%1", "BYTE_1", "SEXT", "DWORD", "DWORD"), (128, 1), 0xFFFF8100),
        ("gfx803", "v_mov_b32_dpp %0, %1 quad_perm:[1,0,3,2]", (LANE,), LANE ^ 1),
        ("gfx803", "v_mov_b32_dpp %0, %1 row_shr:1", (LANE,), np.where(LANE % 16, LANE - 1, 0xDDDDDDDD)),
        ("gfx803", "v_mov_b32_dpp %0, %1 row_shl:2 bound_ctrl:1", (LANE,), np.where(LANE % 16 < 14, LANE + 2, 0)),
        ("gfx803", "v_mov_b32_dpp %0, %1 row_bcast:31 row_mask:0xc", (LANE,), np.where(LANE > 31, 31, 0xDDDDDDDD)),
        ("gfx803", "ds_swizzle_b32 %0, %1 offset:swizzle(SWAP,16); s_waitcnt lgkmcnt(0)", (LANE,), LANE ^ 16),
        ("gfx906", "ds_swizzle_b32 %0, %1 offset:0xc060; s_waitcnt lgkmcnt(0)", (LANE,), LANE & 32 | (LANE + 3) & 31),
        ("gfx906", "ds_swizzle_b32 %0, %1 offset:0xc438; s_waitcnt lgkmcnt(0)", (LANE,), LANE & 56 | (LANE - 1) & 7),
        ("gfx803", "ds_bpermute_b32 %0, %1, %2; s_waitcnt lgkmcnt(0)", (4 * (63 - LANE), LANE), 63 - LANE),
        ("gfx1030", "v_permlanex16_b32 %0, %1, 0, 0", (LANE,), (LANE ^ 16) & 48),
        ("gfx1100", "v_mov_b32_dpp %0, %1 row_xmask:5", (LANE,), LANE ^ 5),
        ("gfx900", "v_pk_add_f16 %0, %1, %2 op_sel:[1,0] neg_hi:[0,1]", (halves(1, 2), halves(4, 8)), halves(6, -6)),
        ("gfx906", "v_fma_mix_f32 %0, %1, %2, 1.0 op_sel:[1,0,0] op_sel_hi:[1,0,0]", (halves(1, 2), 3.0), 7.0),
        ("gfx906", "v_dot4_i32_i8 %0, %1, %2, %3", (0x01FF0203, 0x04040404, 100), 120),
        ("gfx906", "v_dot2_f32_f16 %0, %1, %2, %3", (halves(1, 2), halves(4, 8), 0.5), 20.5),
        ("gfx1100", "v_dot4_i32_iu8 %0, %1, %2, 0 neg_lo:[1,0,0]", (0xFF, 0xFF), 2**32 - 255),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_an_instruction(target, text, sources, expected):
    np.testing.assert_array_equal(run(target, text, *sources), bits(expected))


# For each: the builtin, the side and depth, the factors' type, and which k and row item `i` of lane group `g` has.
MATRICES = [
    ("gfx908", "mfma_f32_32x32x2f32(a[0], b[0], c, 0, 0, 0)", 32, 2, 1, "f32", "g", "i % 4 + 4 * g + i / 4 * 8"),
    ("gfx90a", "mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)", 16, 16, 4, "f16", "4 * g + i", "4 * g + i"),
    ("gfx942", "mfma_f32_32x32x8f16(a, b, c, 0, 0, 0)", 32, 8, 4, "f16", "4 * g + i", "i % 4 + 4 * g + i / 4 * 8"),
    ("gfx1100", "wmma_f32_16x16x16_f16_w32(a, b, c)", 16, 16, 16, "f16", "i", "2 * i + g"),
    ("gfx1201", "wmma_f32_16x16x16_f16_w32_gfx12(a, b, c)", 16, 16, 8, "f16", "8 * g + i", "8 * g + i"),
]


@pytest.mark.parametrize(("target", "builtin", "side", "depth", "held", "kind", "k", "row"), MATRICES)
def test_a_matrix_product(target, builtin, side, depth, held, kind, k, row):
    lanes = 32 if "wmma" in builtin else 64
    source = f"""
    typedef {kind} Factors __attribute__((ext_vector_type({held})));
    typedef f32 Sums __attribute__((ext_vector_type({side * side // lanes})));
    KERNEL k(const f32* A, const f32* B, f32* C) {{
        Factors a, b;
        Sums c;
        const u32 own = X % {side}, g = X / {side}, items = sizeof c / 4;
        for (u32 i = 0; i < {held}; ++i) a[i] = A[own * {depth} + {k}], b[i] = B[({k}) * {side} + own];
        for (u32 i = 0; i < items; ++i) c[i] = C[({row}) * {side} + own];
        c = __builtin_amdgcn_{builtin};
        for (u32 i = 0; i < items; ++i) C[({row}) * {side} + own] = c[i];
    }}"""
    random = np.random.default_rng(1)
    a, b, c = (random.integers(-8, 9, shape).astype("f") for shape in ((side, depth), (depth, side), (side, side)))
    expected = a @ b + c
    with Device(target, for_gpu(target, source)) as device:
        device.launch("k", a, b, c, grid=(lanes,), block=(lanes,))
    np.testing.assert_array_equal(c, expected)


@pytest.mark.parametrize("size", [32, 64])
def test_division_rounds_as_ieee_does_at_every_scale(size):
    unsigned, real = np.dtype(f"u{size // 8}").type, np.dtype(f"f{size // 8}")
    a, b = np.random.default_rng(1).integers(0, 2**size, (2, 1 << 15), unsigned)
    # A power of two over a fraction of all ones lies closest to a tie.
    fraction = unsigned(2 ** np.finfo(real).nmant - 1)
    a[::3] &= ~fraction
    b[::4] |= fraction
    a, b, quotients = a.view(real), b.view(real), np.zeros(a.size, real)
    source = f"KERNEL k(f{size}* a, f{size}* b, f{size}* q) {{ u32 i = 64 * GROUP + X; q[i] = a[i] / b[i]; }}"
    with Device("gfx803", for_gpu("gfx803", source)) as device:
        device.launch("k", a, b, quotients, grid=(a.size,))
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(quotients, a / b)


@pytest.mark.parametrize(("size", "item"), [(64, np.uint8), (128, np.uint16)])
def test_a_transposing_load_turns_each_eight_rows(size, item):
    source = f"""
    typedef u32 Row __attribute__((ext_vector_type({size // 32})));
    KERNEL k(const Row* from, Row* to) {{
        asm volatile("global_load_tr_b{size} %0, %1, off\\ns_wait_loadcnt 0" : "=v"(to[X]) : "v"(from + X));
    }}"""
    rows = np.arange(256, dtype=item).reshape(4, 8, 8)
    columns = np.zeros_like(rows)
    with Device("gfx1201", for_gpu("gfx1201", source)) as device:
        device.launch("k", rows, columns, grid=(32,), block=(32,))
    np.testing.assert_array_equal(columns, rows.transpose(0, 2, 1))


@pytest.mark.parametrize(
    ("target", "kind", "expected"),
    [
        ("gfx942", "fp8", [1, -1.25, 240, 2.0**-10]),
        ("gfx942", "bf8", [1, -1.5, 57344, 2.0**-17]),
        ("gfx1201", "fp8", [2, -2.5, np.nan, 2.0**-9]),
        ("gfx1201", "bf8", [2, -3, np.nan, 2.0**-16]),
    ],
)
def test_two_8_bit_floats_are_widened_from_either_half(target, kind, expected):
    source = f"""
    typedef f32 Pair __attribute__((ext_vector_type(2)));
    KERNEL k(const u32* from, Pair* to) {{
        to[0] = __builtin_amdgcn_cvt_pk_f32_{kind}(from[X], 0);
        to[1] = __builtin_amdgcn_cvt_pk_f32_{kind}(from[X], 1);
    }}"""
    floats = np.zeros(4, np.float32)
    with Device(target, for_gpu(target, source)) as device:
        device.launch("k", np.array([0x40, 0xC2, 0x7F, 0x01], np.uint8), floats, grid=(1,), block=(1,))
    np.testing.assert_array_equal(floats, np.float32(expected))


def with_constant_zero(target, text, fields):
    """The instruction's words, with 0x80 in the sources `fields`, as newer LLVMs fill the unused ones."""
    marker = (0x12345678).to_bytes(4, "little")
    elf = for_gpu(target, f'KERNEL k() {{ asm volatile(".long 0x12345678\\n{text}"); }}')
    words = np.frombuffer(elf, np.uint32, 3, elf.index(marker) + 4).copy()
    for index in fields:
        assert words[1] >> 9 * index & 0x1FF == 0
        words[1] |= 0x80 << 9 * index
    return ".long " + ", ".join(map(hex, words[: 3 if "dpp" in text or "0x" in text else 2]))


def run_in_v20(target, text):
    """v20 starts as 3 and v21 as 5. The result is v20."""
    lines = f"v_mov_b32 v20, 3\\nv_mov_b32 v21, 5\\n{text}\\nv_mov_b32 %0, v20"
    body = f'asm volatile("{lines}" : "=v"(p[X]) :: "v20", "v21");'
    results = np.zeros(64, np.uint32)
    with device_with(body, target) as device:
        device.launch("k", results)
    return set(results)


@pytest.mark.parametrize(
    ("target", "text", "fields", "expected"),
    [
        *((target, "v_mul_lo_u32 v20, v20, v21", [2], 15) for target in TARGETS),
        *((target, "v_not_b32_e64 v20, v21", [1, 2], 2**32 - 6) for target in ("gfx803", "gfx1010", "gfx1201")),
        *((target, "v_pk_add_u16 v20, v20, v21", [2], 8) for target in ("gfx900", "gfx1030", "gfx1100")),
        *((target, "v_nop_e64", [0, 1, 2], 3) for target in ("gfx942", "gfx1100")),
        # A 0 in a source that is used stays a 0.
        ("gfx1100", "v_or_b32_e64 v20, v21, 0", [2], 5),
        ("gfx1100", "v_mul_lo_u32 v20, 0x100, v21", [2], 1280),
        ("gfx1100", "v_add_nc_u32_e64_dpp v20, v20, v21 row_xmask:1", [2], 8),
        ("gfx1151", "v_add_nc_u16 v20, v20, v21", [2], 8),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unused_sources_may_hold_the_constant_zero(target, text, fields, expected):
    assert run_in_v20(target, with_constant_zero(target, text, fields)) == {expected}


@pytest.mark.parametrize(("target", "wait"), [("gfx1100", "s_waitcnt lgkmcnt(0)"), ("gfx1201", "s_wait_kmcnt 0")])
def test_messages_read_the_clock_and_the_doorbell(target, wait):
    body = """
    const u64 start = __builtin_amdgcn_s_sendmsg_rtnl(131);
    while (__builtin_amdgcn_s_sendmsg_rtnl(131) - start < 1000) ++p[0];
    p[1] = __builtin_amdgcn_s_sendmsg_rtn(131) - start;
    p[2] = __builtin_amdgcn_s_sendmsg_rtn(128);"""
    seen = np.array([0, 0, 7], np.uint32)
    with device_with(body, target) as device:
        device.launch("k", seen, grid=(1,), block=(1,))
    assert (seen[0] > 10, 1000 <= seen[1] < 1100, seen[2]) == (True, True, 0)

    asking = "s_sendmsg_rtn_b32 s20, sendmsg(MSG_RTN_GET_DOORBELL); {}; v_mov_b32 %0, s20".format
    assert not run(target, asking(wait)).any()
    with pytest.raises(Refusal, match="s20 is read with no wait"):
        run(target, asking("s_nop 0"))


@pytest.mark.parametrize("target", ["gfx906", "gfx90a", "gfx1030"])
def test_the_grids_barrier_may_be_initialised(target):
    body = """
    if (GROUP == 0) __builtin_amdgcn_ds_gws_init(2, 0);
    __atomic_fetch_add(p, 1, __ATOMIC_SEQ_CST);
    __builtin_amdgcn_ds_gws_barrier(2, 0);
    p[1 + GROUP] = __atomic_load_n(p, __ATOMIC_SEQ_CST);"""
    seen = np.zeros(4, np.uint32)
    with device_with(body, target) as device:
        device.launch("k", seen, grid=(3,), block=(1,))
    assert list(seen) == [3] * 4


@pytest.mark.parametrize(
    ("target", "text", "message"),
    [
        ("gfx906", "image_load %0, v[0:3], s[0:7] dmask:1", "textures are not emulated"),
        ("gfx1100", "image_sample %0, [v0, v2], s[0:7], s[8:11] dmask:1 dim:2D", "textures are not emulated"),
        ("gfx1030", "buffer_load_format_x %0, %1, s[0:3], 0 idxen", "textures are not emulated"),
        ("gfx1100", "s_sendmsg_rtn_b32 s20, sendmsg(MSG_RTN_GET_TMA)", "lacks message 130"),
    ],
)
def test_a_refusal_says_what_is_lacking(target, text, message):
    with pytest.raises(Refusal, match=message) as caught:
        run(target, text)
    assert caught.value.status == Status.UNSUPPORTED
