"""Seeded programs give the host's bits on every generation. GFXEMU_SEEDS sets how many are tried."""

import ctypes
import os

import numpy as np
import pytest
from gfxemu import Device
from kernels import TARGETS, for_gpu, for_host
from programs import INPUTS, program

ITEMS = 512
HOST = "void run(const u64* in, u64* out) { for (int i = 0; i < %d; ++i) out[i] = compute(in + %d * i); }"
# In `uniform` a whole wave has the same inputs, so the compiler takes the scalar unit.
GPU = """
KERNEL varying(const u64* restrict in, u64* restrict out) { u32 i = GROUP * 64 + X; out[i] = compute(in + %d * i); }
KERNEL uniform(const u64* restrict in, u64* restrict out) { out[GROUP] = compute(in + %d * GROUP); }
"""
EDGES = (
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


def inputs(seed):
    random = np.random.default_rng(seed)
    bits = random.integers(0, 2**64, ITEMS * INPUTS, np.uint64)
    return np.where(random.random(bits.size) < 0.2, random.choice(np.array(EDGES, np.uint64), bits.size), bits)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("number", range(int(os.environ.get("GFXEMU_SEEDS", "1"))))
def test_a_seeded_program_gives_the_hosts_bits(target, number):
    seed = 1000 * TARGETS.index(target) + number
    source, given = program(seed), inputs(seed)
    expected = np.zeros(ITEMS, np.uint64)
    for_host(source + HOST % (ITEMS, INPUTS)).run(*(ctypes.c_void_p(each.ctypes.data) for each in (given, expected)))
    assert len(set(expected)) > ITEMS * 0.9

    wide = ["-mwavefrontsize64"] if len(target) == 7 and number % 4 == 3 else []
    with Device(target, for_gpu(target, source + GPU % (INPUTS, INPUTS), *wide)) as device:
        varying, uniform = np.zeros(ITEMS, np.uint64), np.zeros(64, np.uint64)
        device.launch("varying", given, varying, grid=(ITEMS,))
        device.launch("uniform", given, uniform, grid=(64,), block=(1,))
    np.testing.assert_array_equal(varying, expected)
    np.testing.assert_array_equal(uniform, expected[:64])
