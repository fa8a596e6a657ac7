"""Two accesses race unless something orders them: a barrier, a flag with its fences, or the caller's word."""

import numpy as np
import pytest
from gfxemu import Device, IsOrdered
from hazards import FAMILIES, findings_in, findings_of, kinds, named
from kernels import device_with, for_gpu

MACROS = """
#define FENCE(order) __builtin_amdgcn_fence(__ATOMIC_##order, "agent")
#define ADD(pointer, value) __scoped_atomic_fetch_add(pointer, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#define GET(pointer, order, scope) __scoped_atomic_load_n(pointer, __ATOMIC_##order, __MEMORY_SCOPE_##scope)
#define SET(pointer, value, order, scope) \\
    __scoped_atomic_store_n(pointer, value, __ATOMIC_##order, __MEMORY_SCOPE_##scope)
#define SWAP_IF(pointer, old, value) \\
    __scoped_atomic_compare_exchange_n(pointer, old, value, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED, \\
                                       __MEMORY_SCOPE_DEVICE)
#define KEEP_ORDER() asm volatile("" ::: "memory")
LDS u32 s[128];
u32* const flags = p + 1024; u32* const out = p + 2048; const u32 i = 128 * GROUP + X;
"""
GROUPS = 4


def run(body, target, groups=GROUPS, **options):
    data = np.zeros(4096, np.uint32)
    return findings_of(MACROS + body, target, groups, data, deadline=20, **options), data


def last_block(release="FENCE(RELEASE)", acquire="FENCE(ACQUIRE)"):
    return f"""if (X) return;
    p[GROUP] = GROUP + 1; {release};
    if (ADD(flags, 1) != 3) return;
    {acquire}; *flags = 0; u32 zero; asm volatile("v_mov_b32 %0, 0" : "=v"(zero));
    *out = p[zero] + p[zero + 1] + p[zero + 2] + p[zero + 3];"""


def chain(waits_for="GROUP - 1"):
    return f"""if (X) return;
    if (GROUP > 1) while (!GET(flags + {waits_for}, ACQUIRE, DEVICE)) {{}}
    p[GROUP] = GROUP > 1 ? p[GROUP - 1] + 1 : 7; SET(flags + GROUP, 1, RELEASE, DEVICE);"""


def through_lds(before="s[1] = 42", after=""):
    return f"""if (X == 0) s[0] = s[1] = 0; BARRIER();
    if (X == 64) {{ {before}; SET(s, 1, RELEASE, WRKGRP); KEEP_ORDER(); {after}; }}
    if (X == 0) {{ while (!GET(s, ACQUIRE, WRKGRP)) {{}} *out = s[1] + *p; }}"""


NEIGHBOUR = "volatile u32* v = p; v[X] = 7; {}; out[X] = v[X % 64];"
HISTOGRAM = "s[X] = 0; BARRIER(); ADD(s + X % 8, 1); {}; out[X] = s[X % 8];"
SMALL_FLAGS = """if (X) return; u8* small = (u8*)flags; SET(small + GROUP, 1, RELAXED, DEVICE);
if (GROUP) while (GET(small + GROUP - 1, ACQUIRE, DEVICE) != 2) {{}}
out[3 - GROUP] = GROUP ? out[4 - GROUP] + 1 : 1; KEEP_ORDER(); SET(small + GROUP, 2, {}, DEVICE);"""
# Each has its kind, its workgroups, and a faulty and a fixed kernel.
RACES = {
    "zeroed while others add": ("global-race", 4, "if (i == 0) *p = 0; ADD(p, 1);", "ADD(p, 1);"),
    "zeroed while others retry": (
        "global-race", 4,
        "if (i == 0) *p = 0; KEEP_ORDER(); u32 old = *p; while (!SWAP_IF(p, &old, old + 1)) {}",
        "u32 old = *p; while (!SWAP_IF(p, &old, old + 1)) {}",
    ),
    "read while others add": (
        "global-race", 4, "ADD(p, 1); KEEP_ORDER(); out[i] = *p;", "ADD(p, 1); out[i] = GET(p, RELAXED, DEVICE);",
    ),
    "after an unrelated atomic": (
        "global-race", 4,
        "ADD(flags, 1); p[i] = 7; out[i] = GROUP ? p[i - 128] : 7;",
        "ADD(flags, 1); p[i] = 7; BARRIER(); out[i] = p[i ^ 64];",
    ),
    "waves write": ("global-race", 1, "p[X % 64] = X + 1;", "p[X % 64] = X % 64 + 1;"),
    "waves read": ("global-race", 1, NEIGHBOUR.format(""), NEIGHBOUR.format("BARRIER()")),
    "waves overwrite": (
        "global-race", 1, "out[X] = p[X ^ 64]; KEEP_ORDER(); p[X] = 7;", "out[X] = p[X ^ 64]; BARRIER(); p[X] = 7;",
    ),
    "scalar read": ("global-race", 2, "if (GROUP) out[X] = *p; else *p = 7;", "if (GROUP) out[X] = *p; else p[1] = 7;"),
    "no release": ("global-race", 4, last_block(release="KEEP_ORDER()"), last_block()),
    "no acquire": ("global-race", 4, last_block(acquire="KEEP_ORDER()"), last_block()),
    "fence of a workgroup": (
        "global-race", 4, last_block(acquire='__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")'), last_block(),
    ),
    "a wait with no acquire": (
        "global-race", 4, chain().replace("ACQUIRE, DEVICE)) {}", "RELAXED, DEVICE)) {} KEEP_ORDER();"), chain(),
    ),
    "only a fence before the counter": ("global-race", 4, last_block("FENCE(SEQ_CST)", "KEEP_ORDER()"), last_block()),
    "wrong flag": ("global-race", 4, chain("GROUP - 2"), chain()),
    "a flag of a byte with no release": (
        "global-race", 4, SMALL_FLAGS.format("RELAXED"), SMALL_FLAGS.format("RELEASE"),
    ),
    "LDS after its flag": ("lds-race", 1, through_lds(after="s[1] = 43"), through_lds()),
    "memory after a flag in LDS": ("global-race", 1, through_lds(after="*p = 43"), through_lds("*p = 43")),
    "LDS read while others add": ("lds-race", 1, HISTOGRAM.format("KEEP_ORDER()"), HISTOGRAM.format("BARRIER()")),
}  # fmt: skip


@pytest.mark.parametrize("target", FAMILIES)
@named(("kind", "groups", "faulty", "fixed"), RACES)
def test_a_race(target, kind, groups, faulty, fixed):
    for seed in range(3):
        assert run(fixed, target, groups, seed=seed)[0] == []
        assert kinds(run(faulty, target, groups, seed=seed)[0]) == {kind}


# Each has its kernel, and what it leaves at the start of `out`.
SOUND = {
    "a plain flag, polled with fences, that a later workgroup sets": (
        "if (X) return; if (GROUP == 3) *flags = 1; if (GROUP) return; while (!*flags) FENCE(SEQ_CST); *out = 5;", 5,
    ),
    "a chain of plain flags": (
        """if (X) return; while (*flags < GROUP) FENCE(SEQ_CST);
        FENCE(SEQ_CST); p[GROUP + 1] = p[GROUP] + 1; *out = p[GROUP + 1]; FENCE(SEQ_CST); *flags = GROUP + 1;""", 4,
    ),
    "a triangular solve": (
        """u32 sum = 1;
        for (u32 column = 0; column < GROUP; ++column) {
            if (X == 0) while (*flags <= column) FENCE(SEQ_CST);
            FENCE(SEQ_CST); BARRIER(); sum += p[128 * column + 127 - X];
        }
        out[X] = p[i] = sum; FENCE(SEQ_CST); BARRIER(); if (X == 0) ++*flags;""", 8,
    ),
    "a look-back scan": (
        """if (X) return; u32 sum = 0, seen; SET(flags + GROUP, (GROUP ? 1 : 2) << 16 | 1, RELAXED, DEVICE);
        for (int other = GROUP - 1; other >= 0; --other) {
            do seen = GET(flags + other, RELAXED, DEVICE); while (!seen);
            sum += seen & 0xffff;
            if (seen >> 16 == 2) break;
        }
        SET(flags + GROUP, 2 << 16 | (sum + 1), RELAXED, DEVICE); out[3 - GROUP] = sum;""", 3,
    ),
    "a look-back scan in which every wave sets the flags": (
        """if (X % 64) return; u32 seen = 0; SET(flags + GROUP, 1, RELAXED, DEVICE);
        if (GROUP) do seen = GET(flags + GROUP - 1, RELAXED, DEVICE); while (seen < 2);
        SET(flags + GROUP, seen + 2, RELAXED, DEVICE); out[3 - GROUP] = seen;""", 6,
    ),
    "flags that share a word": (SMALL_FLAGS.format("RELEASE"), 4),
    "a barrier for the grid": (
        """for (u32 round = 1; round <= 6; ++round) {
            if (round % 2) p[i] = out[i] + 1; else out[i] = p[(i + 200) % 512] + 1;
            BARRIER();
            if (X == 0) { FENCE(RELEASE); ADD(flags, 1); while (GET(flags, ACQUIRE, DEVICE) < 4 * round) {} }
            BARRIER();
        }""", 6,
    ),
    "a barrier for the grid, of plain flags": (
        """p[i] = 9; FENCE(SEQ_CST); BARRIER();
        if (GROUP == 0) {
            if (X > 0 && X < 4) while (flags[X] == 0) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
            BARRIER(); if (X < 4) flags[X] = 0;
        } else if (X == 0) {
            flags[GROUP] = 1; KEEP_ORDER();
            while (flags[GROUP] == 1) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
        }
        BARRIER(); out[i] = p[511 - i];""", 9,
    ),
    "a barrier for the grid, with its fence before": (
        """p[i] = 9; FENCE(SEQ_CST); BARRIER();
        if (X == 0) {
            if (ADD(flags, 1) == 3) ADD(flags, 1 << 16);
            else while (GET(flags, RELAXED, DEVICE) >> 16 == 0) __builtin_amdgcn_s_sleep(1);
        }
        BARRIER(); out[i] = p[511 - i];""", 9,
    ),
    "a lock": (
        """if (X % 64) return; for (u32 free = 0; !SWAP_IF(flags, &free, 1);) free = 0;
        FENCE(ACQUIRE); ++*out; SET(flags, 0, RELEASE, DEVICE);""", 8,
    ),
    "a lock in LDS": (
        """if (X == 0) s[0] = s[1] = 0; BARRIER();
        if (X % 64 == 0) {
            for (u32 free = 0; !SWAP_IF(s, &free, 1);) free = 0;
            FENCE(ACQUIRE); ++s[1]; SET(s, 0, RELEASE, WRKGRP);
        }
        BARRIER(); out[i] = s[1];""", 2,
    ),
    "a look before an atomic": (
        "if (*out < i) __scoped_atomic_fetch_max(out, i, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);", 511,
    ),
    "several loads, and then a compare-and-swap for each": (
        """if (X % 64 > 1) return; u32 *first = out + 64 + X % 2, *second = out + X % 2, a = *first, b = *second;
        KEEP_ORDER(); int took_a = SWAP_IF(first, &a, a + 1), took_b = SWAP_IF(second, &b, b + 1);
        while (!took_a) took_a = SWAP_IF(first, &a, a + 1);
        while (!took_b) took_b = SWAP_IF(second, &b, b + 1);""", 8,
    ),
    "waves that store one value and read it back": ("p[GROUP] = 3; KEEP_ORDER(); out[i] = p[GROUP];", 3),
}  # fmt: skip


@pytest.mark.parametrize("target", FAMILIES)
@named(("body", "result"), SOUND)
def test_sound_code_raises_no_alarm_and_ends_on_any_number_of_threads(target, body, result):
    for seed, options in enumerate(({"threads": 1}, {"threads": 3}, {"threads": 1, "checked": False})):
        found, data = run(body, target, seed=seed, **options)
        assert (found, data[2048]) == ([], result)


def test_the_hardwares_barrier_for_the_grid_orders_what_is_fenced():
    def with_fence(fence):
        barrier = f"BARRIER(); if (X < 64) {{ {fence}; __builtin_amdgcn_ds_gws_barrier(3, 0); {fence}; }} BARRIER();"
        return kinds(run(f"p[i] = 7; {barrier} out[i] = p[511 - i];", "gfx90a")[0])

    assert (with_fence("FENCE(SEQ_CST)"), with_fence("")) == (set(), {"global-race"})


@pytest.mark.parametrize("target", FAMILIES)
def test_a_finding_says_which_fence_is_missing(target):
    assert "no release fence" in run(last_block(release="KEEP_ORDER()"), target)[0][0].detail
    assert "No acquire fence" in run(last_block(acquire="KEEP_ORDER()"), target)[0][0].detail


def test_a_fence_before_a_wait_serves_only_if_nothing_is_loaded_between():
    def with_early_load(load):
        body = f"""if (X) return; if (!GROUP) {{ p[1] = 7; SET(flags, 1, RELEASE, DEVICE); return; }}
        FENCE(ACQUIRE); {load}; while (!GET(flags, RELAXED, DEVICE)) {{}} KEEP_ORDER(); *out = p[X + 1];"""
        data = np.zeros(4096, np.uint32)
        with device_with(MACROS + body, "gfx90a") as device, device.holding(data, private=True):
            return kinds(findings_in(device, device.run, "k", data, grid=(128,)))

    assert with_early_load("") == set()
    assert with_early_load("KEEP_ORDER(); out[1] = *p; KEEP_ORDER()") == {"global-race"}


def test_both_sides_of_a_race_are_named():
    (found,), _ = run("if (i == 70) p[5] = 7; if (i == 259) *out = p[X + 2];", "gfx90a")
    assert (found.workgroup, found.thread, found.writes) == ((2, 0, 0), (3, 0, 0), False)
    assert (found.other.workgroup, found.other.wave, found.other.writes) == ((0, 0, 0), 1, True)
    assert ("_load_" in found.instruction, "_store_" in found.other.instruction) == (True, True)
    assert found.location[1:] == (4 * 4096, 20)


def test_a_race_is_found_at_its_read_whichever_side_comes_first():
    def sides(body, threads):
        return [(each.writes, each.other.writes) for each in run(body, "gfx90a", threads=threads)[0]]

    for neighbour in ("i + 128", "i - 128"):
        body = f"p[i] = 7; KEEP_ORDER(); out[i] = p[({neighbour}) % 512];"
        assert sides(body, 1) == sides(body, 3) == [(False, True)]


def test_both_sides_of_a_race_in_lds_are_named():
    (found,), _ = run("s[X] = 0; BARRIER(); if (X == 70) s[5] = 7; KEEP_ORDER(); if (X == 3) *out = s[5];", "gfx90a", 1)
    assert (found.thread, found.instruction[:7]) == ((3, 0, 0), "ds_read")
    assert (found.other.thread, found.other.instruction[:8]) == ((70, 0, 0), "ds_write")


OPERATIONS = """
KERNEL fill(u32* p, u64 value) { p[X] = value; }
KERNEL odd(u16* p) { p[2 * X + 1] = 5; }
KERNEL even(u16* p) { p[2 * X] = 6; }
KERNEL copy(u32* p, u32* out) { out[X] = p[X]; }
KERNEL add(u32* p) { __atomic_fetch_add(p + X, 1, __ATOMIC_RELAXED); }
KERNEL sends(u32* p, u32* flag) { p[X] = 7; if (X == 0) __atomic_store_n(flag, 1, __ATOMIC_RELEASE); }
KERNEL receives(u32* p, u32* flag) { while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE)) {} p[X] += 1; }
"""


def findings_between(*steps):
    """Each step is a stream, a kernel or what else touches the first array, and perhaps a number for it."""
    streams = [None, *(stream for stream, *_ in steps)]
    is_ordered = IsOrdered(lambda _, earlier, later: streams[earlier] == streams[later])
    data, out = np.zeros(64, np.uint32), np.zeros(64, np.uint32)
    with Device("gfx90a", for_gpu("gfx90a", OPERATIONS), is_ordered=is_ordered) as device:
        with device.holding(data, out, private=True):
            for number, (_, name, *value) in enumerate(steps, 1):
                if " " in name:
                    findings_in(device, device.access, data, number, name, writes=name == "a fill")
                else:
                    findings_in(device, device.run, name, data, *(value or [out]), operation=number)
        return device.findings


@named(
    ("first", "second"),
    {
        "two writes": (("fill", 1), ("fill", 2)),
        "a write of what is there, and another": (("fill", 0), ("fill", 2)),
        "write and read": (("fill", 1), ("copy",)),
        "read and write": (("copy",), ("fill", 1)),
        "a fill and atomics": (("a fill",), ("add",)),
        "a kernel and a copy": (("fill", 1), ("a copy",)),
        "a copy and a kernel": (("a copy",), ("fill", 1)),
        "a copy and a fill": (("a copy",), ("a fill",)),
    },
)
def test_operations_race_unless_the_caller_orders_them(first, second):
    assert findings_between((1, *first), (1, *second)) == []
    (found,) = findings_between((1, *first), (2, *second))
    assert (found.kind, found.kernel, found.operation) == ("global-race", second[0], 2)
    assert (found.other.kernel, found.other.operation) == (first[0], 1)


@named(
    ("first", "second"),
    {
        "reads": ("a copy", "copy"),
        "atomics": ("add", "add"),
        "halves": ("odd", "even"),
        "a flag": ("sends", "receives"),
    },
)
def test_what_operations_may_do_at_the_same_time(first, second):
    assert findings_between((1, first), (2, second)) == []


def test_a_race_is_found_behind_other_operations():
    (found,) = findings_between((1, "copy"), (2, "a copy"), (2, "a copy"), (2, "fill", 3))
    assert (found.operation, found.other.operation) == (4, 1)


@pytest.mark.parametrize(
    ("kernel", "writes", "races"),
    [("odd", False, True), ("copy", False, False), ("copy", True, True), ("add", True, False), ("sends", False, True)],
)
def test_what_the_host_did_before_a_launch_ran_meets_that_launch(kernel, writes, races):
    data, out = np.zeros(64, np.uint32), np.zeros(64, np.uint32)
    code, always = for_gpu("gfx90a", OPERATIONS), IsOrdered(lambda *_: 1)
    with Device("gfx90a", code, is_ordered=always) as device, device.holding(data, out):
        device.run("even", data, operation=1)
        device.run(kernel, data, out, operation=2)
        found = findings_in(device, device.access, data, 2, "the host", writes, "memory_meet")
    assert [(each.kernel, each.other.kernel) for each in found] == [("the host", kernel)] * races
