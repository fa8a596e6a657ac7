"""Rules for memory and lanes that only some generations have."""

import numpy as np
import pytest
from gfxemu import Device
from hazards import SHARED, findings_in, findings_of, kinds
from kernels import device_with, for_gpu, words

ADD = "__atomic_fetch_add(p + X, 1, __ATOMIC_RELAXED);"


def test_gfx8_rounds_an_address_in_lds_down():
    write = 'asm volatile("ds_write_b32 %0, %1" :: "v"(6), "v"(0x01020304) : "memory");'
    body = f"{SHARED} s[X] = 0; BARRIER(); if (X == 0) {write} BARRIER(); p[X] = s[X];"
    old, new = words(128), words(128)
    assert kinds(findings_of(body, "gfx803", data=old)) == {"illegal-instruction"}
    assert findings_of(body, "gfx900", data=new) == []
    assert (list(old[:3]), list(new[:3])) == ([0, 0x01020304, 0], [0, 0x03040000, 0x0102])


def test_gfx8_checks_a_flat_access_to_lds_against_m0():
    def with_m0(target, setting):
        pointer = 'volatile u32* flat = (volatile u32*)s; asm volatile("" : "+v"(flat));'
        return kinds(findings_of(f'{SHARED} {pointer} asm volatile("{setting}"); flat[X] = 1;', target))

    assert with_m0("gfx803", "s_mov_b32 m0, -1") == with_m0("gfx900", "") == set()
    assert with_m0("gfx803", "s_mov_b32 m0, 64") == {"out-of-bounds"}
    assert with_m0("gfx803", "") == {"illegal-instruction"}


@pytest.mark.parametrize(
    ("target", "faulty", "sound"),
    [
        ("gfx803", ADD, f"p[64 + X] = {ADD}"),
        ("gfx90a", 'asm volatile("global_atomic_add_f32 %0, %1, off" :: "v"(p + X), "v"(1.f));', ADD),
    ],
)
def test_some_atomics_go_wrong_in_the_hosts_fine_grained_memory(target, faulty, sound):
    def kinds_of(body, fine_grained):
        data = words(128)
        with device_with(body, target) as device:
            device.map(data.ctypes.data, data.nbytes, fine_grained=fine_grained)
            return kinds(findings_in(device, device.run, "k", data))

    assert kinds_of(faulty, fine_grained=True) == {"illegal-instruction"}
    assert kinds_of(faulty, fine_grained=False) == kinds_of(sound, fine_grained=True) == set()


def words_in_range(target, size, word3):
    """How many of the first four words a buffer load gets."""
    body = f"""typedef u32 four __attribute__((ext_vector_type(4))); four d = {{(u64)p, (u64)p >> 32, {size}, {word3}}};
    u32 v;
    asm volatile("buffer_load_dword %0, %1, %2, 0 offen\\n s_waitcnt 0" : "=v"(v) : "v"(4 * X), "s"(d) : "memory");
    p[4 + X] = v;"""
    data = np.ones(8, np.uint32)
    with device_with(body, target) as device:
        device.launch("k", data, grid=(4,), block=(4,))
    return data[4:].sum()


def test_a_buffers_range_check():
    raw, by_index, of_vega = 0x31014000, 0x11014000, 0x00020000
    assert [words_in_range("gfx900", size, of_vega) for size in (8, 10)] == [2, 3]
    assert [words_in_range("gfx1030", size, raw) for size in (8, 10)] == [2, 2]
    assert [words_in_range("gfx1030", 8, word3) for word3 in (of_vega, by_index)] == [0, 4]


@pytest.mark.parametrize(("ieee", "denormals", "result"), [(0, 0, 6), (1, 0, 3), (0, 3, 3)])
def test_an_output_modifier_needs_ieee_mode_and_denormals_off(ieee, denormals, result):
    modes = f"s_setreg_imm32_b32 hwreg(1, 9, 1), {ieee}\\n s_setreg_imm32_b32 hwreg(1, 4, 2), {denormals}"
    data = np.full(64, 2, np.float32)
    with device_with(f'asm volatile("{modes}\\n v_add_f32 %0, 1.0, %0 mul:2" : "+v"(p[X]));', "gfx900") as device:
        device.launch("k", data)
    assert set(data) == {result}


@pytest.mark.parametrize(("target", "seen"), [("gfx900", 40), ("gfx1100", 8), ("gfx1201", 40)])
def test_how_far_a_permute_reaches_in_a_wave_of_64(target, seen):
    data, source = words(), "KERNEL k(u32* p) { p[X] = __builtin_amdgcn_ds_bpermute(4 * 40, p[X]); }"
    with Device(target, for_gpu(target, source, "-mwavefrontsize64")) as device:
        device.launch("k", data)
    assert data[0] == seen
