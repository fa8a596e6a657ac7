"""Seeded programs give the host's bits on every generation. GFXEMU_SEEDS sets how many are tried."""

import ctypes
import os

import numpy as np
import pytest
from gfxemu import Device
from kernels import TARGETS, for_gpu, for_host
from programs import HOST, ITEMS, KERNELS, inputs, program


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("number", range(int(os.environ.get("GFXEMU_SEEDS", "1"))))
def test_a_seeded_program_gives_the_hosts_bits(target, number):
    seed = 1000 * TARGETS.index(target) + number
    source, given = program(seed), inputs(seed)
    expected = np.zeros(ITEMS, np.uint64)
    for_host(source + HOST).run(*(ctypes.c_void_p(each.ctypes.data) for each in (given, expected)))
    assert len(set(expected)) > ITEMS * 0.9

    wide = ["-mwavefrontsize64"] if len(target) == 7 and number % 4 == 3 else []
    with Device(target, for_gpu(target, source + KERNELS, *wide)) as device:
        varying, uniform = np.zeros(ITEMS, np.uint64), np.zeros(64, np.uint64)
        device.launch("varying", given, varying, grid=(ITEMS,))
        device.launch("uniform", given, uniform, grid=(64,), block=(1,))
    np.testing.assert_array_equal(varying, expected)
    np.testing.assert_array_equal(uniform, expected[:64])
