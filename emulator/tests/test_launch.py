import ctypes

import numpy as np
import pytest
from gfxemu import Device, Refusal, Status, library
from kernels import TARGETS, device_with, for_gpu, words
from loader import Loaded


def refusal_of(body, deadline=60, **shape):
    with device_with(body, deadline=deadline) as device, pytest.raises(Refusal) as caught:
        device.launch("k", words(), **shape)
    return caught.value


@pytest.mark.parametrize("target", TARGETS)
def test_each_work_item_of_a_ragged_grid_runs_once(target):
    body = """
    #define AT(axis, size) (__builtin_amdgcn_workgroup_id_##axis() * size + __builtin_amdgcn_workitem_id_##axis())
    p[(AT(z, 2) * 7 + AT(y, 3)) * 37 + AT(x, 16)] += 1;"""
    counts = np.zeros(37 * 7 * 5, np.uint32)
    with device_with(body, target, threads=3) as device:
        device.launch("k", counts, grid=(37, 7, 5), block=(16, 3, 2))
    assert (counts == 1).all()


def test_workgroups_that_store_one_value_at_the_same_moment_do_not_race():
    data = np.zeros(64 * 4000, np.uint32)
    body = "for (u32 row = 0; row < 4000; ++row) ((volatile u32*)p)[64 * row + X] = 7;"
    with device_with(body, "gfx803", threads=4) as device, device.holding(data):
        for _ in range(20):
            data[:] = 0
            device.run("k", data, grid=(64 * 4,), block=(64,))
        assert (device.findings, set(data)) == ([], {7})


def test_the_order_of_atomics_follows_the_seed_and_not_the_threads():
    def tickets(seed, threads):
        taken = np.zeros(1 + 256 * 50, np.uint32)
        body = "p[1 + 256 * GROUP + X] = __atomic_fetch_add(p, 1, __ATOMIC_RELAXED);"
        with device_with(body, seed=seed, threads=threads) as device:
            device.launch("k", taken, grid=(256 * 50,), block=(256,))
        assert sorted(taken) == list(range(taken.size))
        return taken.tobytes()

    assert tickets(1, 1) == tickets(1, 2) == tickets(1, 7) != tickets(2, 1)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_workgroup_can_wait_for_a_later_one(threads):
    body = """
    if (GROUP < 9) while (!__atomic_load_n(p + GROUP + 1, __ATOMIC_ACQUIRE)) {}
    __atomic_store_n(p + GROUP, 1, __ATOMIC_RELEASE);"""
    flags = np.zeros(10, np.uint32)
    with device_with(body, threads=threads) as device:
        device.launch("k", flags, grid=(640,))
    assert flags.all()


@pytest.mark.parametrize("threads", [1, 3])
def test_the_grids_barrier_holds_every_workgroup(threads):
    body = """
    for (u32 round = 0; round < 3; ++round) {
        if (X == 0) __atomic_fetch_add(p, 1, __ATOMIC_SEQ_CST);
        __builtin_amdgcn_ds_gws_barrier(9, 0);
        if (X == 0) p[1 + 10 * round + GROUP] = __atomic_load_n(p, __ATOMIC_SEQ_CST);
        __builtin_amdgcn_ds_gws_barrier(9, 0);
    }"""
    seen = np.zeros(31, np.uint32)
    with device_with(body, threads=threads) as device:
        device.launch("k", seen, grid=(640,))
    assert list(seen[1:]) == [10] * 10 + [20] * 10 + [30] * 10


def test_a_device_variable_keeps_its_value_between_launches():
    source = "u32 count = 40; u32* volatile place = &count; KERNEL k(u32* p) { *p = ++*place; }"
    seen = words(1)
    with Device("gfx803", for_gpu("gfx803", source, "-fvisibility=protected")) as device:
        for _ in range(2):
            device.launch("k", seen, grid=(1,), block=(1,))
    assert seen[0] == 42


def test_a_kernel_that_never_ends_meets_its_deadline():
    assert refusal_of('for (;;) asm volatile("");', deadline=0.1).status == Status.DEADLINE


def test_a_trap_is_told_with_its_place():
    refusal = refusal_of("if (p[X] == 3) __builtin_trap();")
    assert refusal.status == Status.TRAP
    assert "`s_trap 2`" in str(refusal)


def test_what_the_emulator_lacks_is_its_own_limit_and_the_census_lists_it():
    body = 'asm volatile("v_cubeid_f32 %0, %0, %0, %0" : "+v"(p[X]));'
    refusal = refusal_of(body)
    assert refusal.status == Status.UNSUPPORTED
    assert "the emulator lacks the instruction v_cubeid_f32" in str(refusal)
    with device_with(body) as device:
        assert [opcode for opcode, _, lacking, _ in device.census() if lacking] == ["v_cubeid_f32"]


@pytest.mark.parametrize("shape", [{"block": (2000,)}, {"grid": (0,)}])
def test_an_impossible_shape_is_the_callers_mistake(shape):
    assert refusal_of("p[X] = 0;", **shape).status == Status.BAD_REQUEST


def test_a_kernel_that_waits_for_another_is_set_aside_and_resumed():
    source = """KERNEL waits(u32* p) { while (!__atomic_load_n(p, __ATOMIC_ACQUIRE)) {} p[1 + GROUP] = 5; }
    KERNEL sets(u32* p) { __atomic_store_n(p, 1, __ATOMIC_RELEASE); }"""
    flags = np.zeros(4, np.uint32)
    with Device("gfx906", for_gpu("gfx906", source)) as device, device.holding(flags):
        device.start("waits", flags, grid=(192,))
        waiting = device.outcome.waiting
        assert waiting
        device.run("sets", flags)
        device.outcome.waiting = waiting
        device.resume()
        assert not device.outcome.waiting
    assert list(flags) == [1, 5, 5, 5]


@pytest.mark.parametrize(
    ("loop", "stuck"),
    [
        ("while (__atomic_fetch_add(p, zero, __ATOMIC_RELAXED) < 9) {}", True),
        ('while (!*p) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");', True),
        ("for (u32 turn = zero; turn < 1 << 30 && !*(volatile u32*)p; ++turn) __builtin_amdgcn_s_sleep(1);", False),
    ],
    ids=["atomic", "plain", "counting"],
)
def test_a_wait_that_only_others_can_end_is_told_from_slow_work(loop, stuck):
    flag = np.zeros(1, np.uint32)
    with device_with(f'u32 zero = 0; asm("" : "+v"(zero)); {loop}', "gfx90a") as device, device.holding(flag):
        device.start("k", flag, grid=(8,), block=(1,))
        assert (bool(device.outcome.waiting), device.outcome.stuck) == (True, stuck)
        assert library.gfxemu_error().decode().endswith("8 of its 8 workgroups wait")
        library.gfxemu_abandon(ctypes.c_void_p(device.outcome.waiting))


def test_kernels_see_memory_at_the_address_that_it_is_mapped_to():
    data, address = words(), 1 << 36
    with device_with("p[X] += 1;") as device:
        device.map(data.ctypes.data, data.nbytes, address)
        device.run("k", address)
        assert (data == words() + 1).all()
        with pytest.raises(Refusal, match="writes 4 bytes at offset 256 of an allocation of 256"):
            device.run("k", address + 4)
        assert (device.outcome.strayed, device.outcome.stray_address) == (1, address + 256)


def test_what_was_decoded_goes_when_its_memory_is_unmapped():
    one, other = (for_gpu("gfx803", f"KERNEL k(u32* p) {{ p[X] = {value}; }}") for value in (1, 2))
    seen = words()
    with Device("gfx803", one) as device:
        device.launch("k", seen)
        code = device.code
        device.unmap(code.base)
        code.memory[:] = Loaded(other).memory
        device.map(code.base, len(code.memory))
        device.launch("k", seen)
    assert (seen == 2).all()


def test_a_copy_by_the_runtime_passes_on_the_blame_for_an_undefined_word():
    source = """KERNEL leaks(u32* p) { LDS volatile u32 s[64]; p[X] = s[X]; }
    KERNEL copies(u32* to, u32* from) { to[X] = from[X]; }"""
    first, second, host = words(), words(), words()
    with Device("gfx803", for_gpu("gfx803", source)) as device:
        with device.holding(first, second, private=True), device.holding(host):
            device.run("leaks", first)
            device.run("copies", second, first, chore=b"a copy")
            with pytest.raises(Refusal):
                device.run("copies", host, second, chore=b"a copy")
        assert [(found.kind, found.kernel) for found in device.findings] == [("undefined-value", "leaks")]
