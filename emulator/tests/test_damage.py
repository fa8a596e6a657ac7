"""A damaged kernel gets an error, or runs within its bounds. GFXEMU_SEEDS sets how long this looks."""

import contextlib
import ctypes
import os
import random

import pytest
from gfxemu import Device, Refusal, Status
from kernels import for_gpu, words

SOURCE = """
u32 table[4] = {1, 2, 3, 4}; u32* volatile place = table;
KERNEL k(u32* p) {
    LDS volatile u32 s[64];
    volatile u32 own[4] = {X, 1, 2, 3};
    s[X] = place[X % 4] / (own[p[X] % 4] + 1);
    BARRIER();
    __atomic_fetch_add(p + X, (f16)s[63 - X] * (f64)X, __ATOMIC_RELAXED);
}"""
TRIES = 300 * int(os.environ.get("GFXEMU_SEEDS", "1"))


def sound(target):
    return for_gpu(target, SOURCE, "-fvisibility=protected")


def test_an_unknown_generation_is_our_limit():
    with pytest.raises(Refusal, match="does not know the instructions of gfx600") as caught:
        Device("gfx600", sound("gfx803"))
    assert caught.value.status == Status.UNSUPPORTED


@pytest.mark.parametrize("entry", [0, 2, 1 << 40, -(1 << 40)])
def test_a_descriptor_that_points_to_no_code_is_refused(entry):
    with Device("gfx803", sound("gfx803")) as device, pytest.raises(Refusal, match="points to no code") as caught:
        ctypes.c_int64.from_address(device.code.address_of("k.kd") + 16).value = entry
        device.launch("k", words())
    assert caught.value.status == Status.BAD_KERNEL


@pytest.mark.parametrize("target", ["gfx803", "gfx942", "gfx1201"])
def test_random_damage_never_crashes(target):
    ran = 0
    for seed in range(TRIES):
        dice = random.Random(seed)
        with contextlib.suppress(Refusal), Device(target, sound(target), deadline=0.05) as device:
            # The descriptor and all that follows: code and data.
            memory, first = device.code.memory, device.code.address_of("k.kd") - device.code.base
            places = [at for at, byte in enumerate(bytes(memory)) if byte and at >= first]
            for _ in range(dice.randint(1, 6)):
                at = min(dice.choice(places) + dice.randrange(4), len(memory) - 1)
                memory[at] = dice.choice((0, 255, dice.randrange(256), memory[at] ^ 1 << dice.randrange(8)))
            device.census()
            device.launch("k", words())
            ran += 1
    assert 0 < ran < TRIES
