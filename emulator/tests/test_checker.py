"""Each hazard is found and placed, and its sound twin raises no alarm."""

from contextlib import suppress

import pytest
from gfxemu import Device, Refusal
from hazards import FAMILIES, SHARED, UNDEFINED, findings_in, findings_of
from kernels import device_with, for_gpu, words


@pytest.mark.parametrize("target", FAMILIES)
@pytest.mark.parametrize(
    ("kind", "instruction", "groups", "faulty", "sound"),
    [
        (
            "lds-race", "ds_", 1,
            SHARED + "s[X] = X; p[X] = s[127 - X];",
            SHARED + "s[X] = X; BARRIER(); p[X] = s[127 - X];",
        ),
        ("lds-race", "ds_", 1, SHARED + "s[X % 64] = X;", SHARED + "s[X % 64] = X % 64;"),
        (
            "lds-race", "ds_", 1,
            SHARED + "s[X] = X; BARRIER(); p[X] = s[127 - X]; s[X] = 999;",
            SHARED + "s[X] = X; BARRIER(); p[X] = s[127 - X]; BARRIER(); s[X] = 999;",
        ),
        ("global-race", "_", 2, "p[X] += 1;", "__atomic_fetch_add(p + X, 1, __ATOMIC_RELAXED);"),
        ("global-race", "_store_", 2, "p[X] = 1000 + GROUP;", "((u16*)p)[2 * X + GROUP] = 1000 + GROUP;"),
        ("undefined-value", "_store_", 1, UNDEFINED + "p[X] = u * 3 + X;", UNDEFINED + "p[X] = p[X] < 500 ? X : u;"),
        ("undefined-value", "_store_", 1, SHARED + "p[X] = s[X];", SHARED + "s[X] = 1; p[X] = s[X];"),
        ("out-of-bounds", "_store_", 1, "p[X + 1] = 0;", "p[X] = 0;"),
        ("out-of-bounds", "_load_", 1, "p[X] = p[(u64)p[X] << 32];", "p[X] = p[p[X]] + 0;"),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)  # fmt: skip
def test_a_hazard(target, kind, instruction, groups, faulty, sound):
    assert findings_of(sound, target, groups) == []
    found = next(each for each in findings_of(faulty, target, groups) if each.kind == kind)
    assert (found.kernel, instruction in found.instruction, found.address > 0) == ("k", True, True)


@pytest.mark.parametrize(
    ("target", "load", "one_left", "none_left"),
    [
        ("gfx803", "flat_load_dword {}, %2", "s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(0)"),
        ("gfx90a", "global_load_dword {}, %2, off", "s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(0)"),
        ("gfx1100", "global_load_b32 {}, %2, off", "s_waitcnt vmcnt(1)", "s_waitcnt lgkmcnt(0) vmcnt(0)"),
        ("gfx1201", "global_load_b32 {}, %2, off", "s_wait_loadcnt 1", "s_wait_loadcnt 0"),
    ],
)
def test_a_wait_covers_only_the_loads_that_it_counts(target, load, one_left, none_left):
    def reading(register):
        lines = "\\n".join([load.format("%0"), load.format("%1"), one_left, f"v_not_b32 %0, {register}", none_left])
        return findings_of(f'u32 a, b; asm volatile("{lines}" : "=&v"(a), "=&v"(b) : "v"(p + X)); p[X] = a;', target)

    assert reading("%0") == []
    (found,) = reading("%1")
    assert (found.kind, found.instruction.split("_e32")[0]) == ("missing-wait", "v_not_b32")


def test_half_a_register_may_be_read_while_the_other_half_is_loaded():
    def reading(half):
        lines = f"global_load_short_d16_hi %1, %2, off\\n v_not_b32_sdwa %0, %1 src0_sel:{half}\\n s_waitcnt 0"
        return findings_of(f'u32 a, b = X; asm volatile("{lines}" : "=&v"(a), "+v"(b) : "v"(p + X));', "gfx1030")

    assert reading("WORD_0") == []
    assert [each.kind for each in reading("WORD_1")] == ["missing-wait"]


def test_an_undefined_word_in_a_workspace_matters_only_if_it_reaches_the_host():
    source = f"""
    KERNEL fill(u32* work, u32* out) {{ {UNDEFINED} work[X] = X < 40 ? X : u; }}
    KERNEL use(u32* work, u32* out) {{ out[X] = work[X] + 1; }}"""
    work, out = words(), words()
    with Device("gfx803", for_gpu("gfx803", source)) as device:
        device.launch("fill use", work, out, copied=out[:40])
        with pytest.raises(Refusal, match="host reads one at offset 0xa0"):
            device.launch("fill use", work, out, copied=out)
        assert [(each.kind, each.kernel) for each in device.findings] == [("undefined-value", "use")]


def test_with_the_checker_off_only_a_wild_access_is_found():
    assert findings_of(UNDEFINED + "p[X] = u;", "gfx803", checked=False) == []
    assert [each.kind for each in findings_of("p[X + 1] = 0;", "gfx803", checked=False)] == ["out-of-bounds"]


def test_the_findings_do_not_depend_on_the_threads():
    body = SHARED + "if (GROUP % 7 == 3) p[128 * GROUP + X] = s[X]; if (GROUP == 40) p[1 << 20] = 0;"
    one, *more = (findings_of(body, "gfx803", 64, threads=count) for count in (1, 2, 5))
    assert [each.kind for each in one] == ["undefined-value", "out-of-bounds"]
    assert all(
        [(each.kind, each.address) for each in run] == [(each.kind, each.address) for each in one] for run in more
    )


def reading_a_pair(written, second):
    """The second wave writes one word while the first reads words 0 and `second` with one instruction."""
    read = f'asm volatile("ds_read2_b32 %0, %1 offset1:{second}\\n s_waitcnt 0" : "=v"(two) : "v"(0) : "memory");'
    body = f"s[X] = X; BARRIER(); if (X == 64) s[{written}] = 0;"
    body += f"if (X < 64) {{ u64 two; {read} p[X] = two + (two >> 32); }}"
    return [each.kind for each in findings_of(SHARED + body, "gfx90a")]


def test_a_read_of_two_words_touches_those_and_none_between():
    assert reading_a_pair(written=1, second=9) == []
    assert reading_a_pair(written=9, second=9) == ["lds-race"]
    assert reading_a_pair(written=1, second=200) == ["out-of-bounds"]


def racing_read(use, reader, target="gfx90a", **options):
    """Each workgroup adds to its own words, and one also reads the other's into `seen`. Returns findings and words."""
    body = f"""{SHARED} u32* own = p + 128 * GROUP + X; u32 seen = 0, sum = *own + 1000;
    if (GROUP == {reader}) seen = p[128 * (1 - GROUP) + X];
    asm volatile("" : "+v"(seen)); {use}; *own = sum;"""
    data = words(256)
    with device_with(body, target, **options) as device:
        with suppress(Refusal):
            device.launch("k", data, grid=(256,), block=(128,))
        return [each.kind for each in device.findings], data


EITHER_ORDER = pytest.mark.parametrize("reader", [0, 1], ids=["read first", "write first"])


@EITHER_ORDER
@pytest.mark.parametrize("target", FAMILIES)
@pytest.mark.parametrize(
    "use",
    ["", "s[X] = seen * 3; BARRIER(); s[127 - X]", "sum = sum < 5000 ? sum : seen", "own[0] = seen; BARRIER()"],
    ids=["dropped", "dropped after LDS", "not selected", "overwritten"],
)
def test_a_racing_read_whose_value_is_dropped_is_no_hazard(use, reader, target):
    kinds, data = racing_read(use, reader, target)
    assert kinds == []
    assert (data == words(256) + 1000).all()


@EITHER_ORDER
@pytest.mark.parametrize(("half", "kinds"), [("(u32)wide", []), ("wide >> 32", ["global-race"])])
def test_a_racing_read_in_a_sums_high_half_does_not_reach_its_low_half(half, kinds, reader):
    use = f"""u64 wide = (u64)seen << 32 | sum; asm volatile("v_mad_u64_u32 %0, vcc, 0, 0, %0" : "+v"(wide) :: "vcc");
    sum = {half}"""
    assert racing_read(use, reader)[0] == kinds


@EITHER_ORDER
@pytest.mark.parametrize(
    "use",
    [
        "sum += seen",
        'own[0] = seen; asm volatile("" ::: "memory"); sum += own[0]',
        "sum = X == 77 ? seen : sum",
        "sum = __builtin_amdgcn_perm(sum, seen, 0x07060500)",
        "s[X] = 0; ((volatile u8*)s)[4 * X + 1] = seen; sum += s[X]",
        "s[X] = 0; __atomic_fetch_add(s + X, seen, __ATOMIC_RELAXED); sum += s[X]",
        "s[X] = 0; if (seen & 1) s[X] = 1; sum += s[X]",
        "s[X] = X; BARRIER(); sum += s[seen % 128]",
        "sum = __builtin_amdgcn_ds_bpermute(seen, sum)",
        'if (__builtin_amdgcn_readfirstlane(seen) == 9999) asm volatile("s_nop 0")',
    ],
    ids=[
        "sum",
        "read back",
        "one lane",
        "one byte",
        "byte of LDS",
        "atomic",
        "lanes",
        "address",
        "choice of lane",
        "branch",
    ],
)
def test_a_racing_read_whose_value_can_matter_is_a_hazard(use, reader):
    assert set(racing_read(use, reader)[0]) == {"global-race"}


@EITHER_ORDER
def test_settling_a_race_leaves_the_launchs_results(reader):
    checked, unchecked = (racing_read("sum += seen", reader, checked=each)[1] for each in (True, False))
    assert (checked == unchecked).all()


def test_a_race_that_matters_does_not_bring_down_one_that_does_not():
    body = """if (GROUP == 0) p[X] = 999;
    else if (X < 64) { u32 a = p[X], b = p[X + 64]; asm volatile("" :: "v"(a)); p[128 + X] = b; }"""
    (found,) = findings_of(body, "gfx90a", 2)
    assert "reads offset 0x100 " in found.detail


def test_a_racing_read_is_reported_if_the_launch_cannot_be_run_again():
    interrupt = "if (GROUP == 1) __builtin_amdgcn_s_sendmsg(1, 0)"
    assert racing_read(interrupt, 1)[0] == ["global-race"]


@pytest.mark.parametrize("target", FAMILIES)
@pytest.mark.parametrize("stray", ["p[X + 1]", "p[(i64)X - 1]", "p[64]"], ids=["after", "before", "scalar"])
def test_a_read_that_just_misses_its_allocation_is_reported_and_the_kernel_goes_on(target, stray):
    data = words()
    with device_with(f'u32 v = {stray}; asm volatile("" :: "v"(v) : "memory"); p[X] = 5;', target) as device:
        device.map(data.ctypes.data, data.nbytes, 1 << 36)
        (found,) = findings_in(device, device.run, "k", 1 << 36)
        assert (found.kind, "_load_" in found.instruction, device.outcome.strayed) == ("out-of-bounds", True, 0)
    assert set(data) == {5}
