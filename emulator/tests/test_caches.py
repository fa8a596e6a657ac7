"""gfx803's stale cache lines, against what spy1134/rocm-gfx803 measured on an RX 590."""

from contextlib import suppress

import numpy as np
import pytest
from gfxemu import Device, Refusal, Status
from kernels import for_gpu, words

CLEAR, SET = 0x00027000, 0x08027000
PAGE = 1 << 32
DESCRIPTOR = """
typedef u32 four __attribute__((ext_vector_type(4)));
static four describe(u32* p, u32 word3) { return (four){(u64)p, (u64)p >> 32, 1 << 30, word3}; }
"""
# Each puts word i of p in v.
LOADS = {
    "flat": '"flat_load_dword %0, %1\\n s_waitcnt 0" : "=v"(v) : "v"(p + i)',
    "buffer": '"buffer_load_dword %0, %1, %2, 0 offen\\n s_waitcnt 0" : "=v"(v) : "v"(4 * i), "s"(d)',
    "buffer glc": '"buffer_load_dword %0, %1, %2, 0 offen glc\\n s_waitcnt 0" : "=v"(v) : "v"(4 * i), "s"(d)',
    "scalar": '"s_load_dword %0, %1, %2\\n s_waitcnt 0" : "=s"(v) : "s"(p), "s"(4 * i)',
    "scalar buffer": '"s_buffer_load_dword %0, %1, %2\\n s_waitcnt 0" : "=s"(v) : "s"(d), "s"(4 * i)',
}
FILL = "KERNEL fill(u32* p, u32* out) { p[X] = 7; }"


def reader(name, load, word3=CLEAR, count=64, entry="", start="0"):
    """Each workgroup copies `count` words of p, from `start` on, to its own part of out."""
    lanes = ("0", 1) if "scalar" in load else ("X", 64)
    return f"""KERNEL {name}(u32* p, u32* out) {{
        asm volatile("{entry}");
        four d = describe(p, {word3});
        for (u32 n = {lanes[0]}; n < {count}; n += {lanes[1]}) {{
            u32 v, i = {start} + n;
            asm volatile({LOADS[load]} : "memory");
            out[GROUP * {count} + n] = v;
        }}
    }}"""


def device_for(*kernels, target="gfx803", **options):
    return Device(target, for_gpu(target, DESCRIPTOR + "\n".join(kernels)), **options)


def run(device, name, *arrays, groups=1):
    try:
        device.run(name, *arrays, grid=(64 * groups,))
    except Refusal as refusal:
        assert refusal.status == Status.FINDING, refusal


def stale_reads(device, count=64, kernels="k k k", groups=1):
    """Refills a buffer before each kernel. Says for each how many of the words that it read were old."""
    data, out = words(count), words(count * groups)
    counts = []
    with device, device.holding(data, out):
        for value, name in enumerate(kernels.split(), 1):
            data[:] = out[:] = value
            run(device, name, data, out, groups=groups)
            counts.append(int((out != value).sum()))
    assert {each.kind for each in device.findings} <= {"stale-cache"}
    return counts


@pytest.mark.parametrize(
    ("load", "word3", "stale"),
    [
        ("flat", CLEAR, 0),
        ("scalar", CLEAR, 0),
        ("buffer", SET, 0),
        ("scalar buffer", SET, 0),
        ("buffer", CLEAR, 989),
        ("scalar buffer", CLEAR, 989),
    ],
)
def test_a_page_that_is_allocated_filled_and_read_1000_times(load, word3, stale):
    """As on the card, the values repeat after 97 trials, so that the first one's lines are right 11 times."""
    wrong = 0
    with device_for(reader("k", load, word3, start="15 * n")) as device:
        for trial in range(1000):
            data, out = np.full(1024, trial % 97 + 1, np.uint32), words()
            with device.holding(data, card_address=PAGE), device.holding(out):
                run(device, "k", data, out)
            wrong += not np.array_equal(out, data[::16])
        assert (wrong, len(device.findings) > 0) == (stale, stale > 0)


def test_memory_at_a_fresh_address_is_never_stale():
    with device_for(reader("k", "buffer")) as device:
        for trial in range(4):
            data, out = words() + trial, words()
            with device.holding(data, card_address=PAGE + 4096 * trial), device.holding(out):
                device.run("k", data, out)
            assert np.array_equal(out, data)


@pytest.mark.parametrize(
    ("load", "entry", "stale"),
    [
        ("buffer", "buffer_wbinvl1", 0),
        ("buffer", "buffer_wbinvl1_vol", 64),
        ("buffer", "s_dcache_inv", 64),
        ("scalar buffer", "s_dcache_inv", 0),
        ("scalar buffer", "s_dcache_inv_vol", 64),
        ("scalar buffer", "buffer_wbinvl1", 64),
        ("scalar buffer", "buffer_wbinvl1_vol", 64),
    ],
)
def test_an_invalidation_at_the_kernels_entry(load, entry, stale):
    assert stale_reads(device_for(reader("k", load, entry=entry))) == [0, stale, stale]


@pytest.mark.parametrize(
    ("leaves", "load", "word3", "stale"),
    [
        ("buffer", "flat", CLEAR, 64),
        ("buffer", "buffer", SET, 64),
        ("buffer", "buffer glc", CLEAR, 0),
        ("buffer", "scalar", CLEAR, 0),
        ("scalar buffer", "scalar", CLEAR, 64),
        ("scalar buffer", "flat", CLEAR, 0),
    ],
)
def test_a_line_serves_any_later_load_through_its_cache(leaves, load, word3, stale):
    device = device_for(reader("first", leaves), reader("later", load, word3))
    assert stale_reads(device, kernels="first later later") == [0, stale, stale]


@pytest.mark.parametrize("load", ["buffer", "scalar buffer"])
@pytest.mark.parametrize(("kibibytes", "stale"), [(12, 3072), (20, 0)])
def test_an_operand_that_is_larger_than_the_cache_pushes_its_own_lines_out(load, kibibytes, stale):
    count = 256 * kibibytes
    assert stale_reads(device_for(reader("k", load, count=count)), count) == [0, stale, stale]


def test_flat_loads_push_lines_out_too():
    device = device_for(reader("k", "buffer"), reader("large", "flat", count=4096, start="64"))
    assert stale_reads(device, 4096 + 64, "k k large k") == [0, 64, 0, 0]


@pytest.mark.parametrize(("group", "stale"), [(1, 0), (35, 0), (36, 64)])
def test_each_compute_unit_has_its_own_lines(group, stale):
    other = reader("other", "flat").replace("four d", f"if (GROUP != {group}) return; four d")
    only_first = reader("first", "buffer").replace("four d", "if (GROUP != 0) return; four d")
    assert stale_reads(device_for(only_first, other), kernels="first other", groups=37) == [0, stale]


def test_scattered_launches_are_right_until_they_come_to_a_unit_again():
    def run_with(seed):
        return stale_reads(
            device_for(reader("k", "buffer"), seed=seed, compute_units=5, scattered=1), kernels="k " * 60
        )

    assert run_with(1).count(0) == run_with(2).count(0) == 5
    assert run_with(1) == run_with(1) != run_with(2)


def test_a_kernel_reads_what_it_has_stored_itself():
    update = reader("k", "buffer").replace("four d", "p[X] = p[X] > 0 ? out[X] : 0; four d")
    device = device_for(
        reader("first", "buffer"), update, reader("blind", "buffer").replace("four d", "p[X] = out[X]; four d")
    )
    assert stale_reads(device, kernels="first k blind") == [0, 0, 0]


def test_scratch_is_harmless():
    source = "KERNEL k(u32* p, u32* out) { u32 own[256]; own[X] = p[X]; own[p[X] + 99] = 0; out[X] = own[X]; }"
    with device_for(source) as device:
        assert "buffer_load_dword" in [opcode for opcode, *_ in device.census()]
    assert stale_reads(device_for(source)) == [0, 0, 0]


def test_later_targets_have_no_such_lines():
    assert stale_reads(device_for(reader("k", "buffer"), target="gfx900")) == [0, 0, 0]


def test_with_the_checker_off_the_bytes_are_old_all_the_same():
    device = device_for(reader("k", "buffer"), checked=False)
    assert (stale_reads(device), device.findings) == ([0, 64, 64], [])


@pytest.mark.parametrize("missed", ["a store of kernel fill", "a copy", "a write by the host"])
def test_the_finding_names_the_load_the_descriptor_and_the_write(missed):
    data, out = words(), words()
    with device_for(reader("first", "buffer"), reader("later", "flat"), FILL) as device, device.holding(data, out):
        device.run("first", data, out)
        if "host" in missed:
            data[:] = 7
        else:
            device.run("fill", data, out, chore=None if "kernel" in missed else missed.encode())
        run(device, "later", data, out)
    (found,) = device.findings
    assert (found.kind, found.kernel, found.instruction.split()[0]) == ("stale-cache", "later", "flat_load_dword")
    assert all(part in found.detail for part in ("of kernel first", "0x00027000", f"miss {missed}"))
    assert np.array_equal(out, words())


def test_only_bytes_that_have_changed_are_stale():
    data, out = words(), words()
    with device_for(reader("k", "buffer", count=8)) as device, device.holding(data, out):
        device.run("k", data, out)
        data[8:] = 0
        device.run("k", data, out)
        data[7] = 0
        with pytest.raises(Refusal, match="offset 0x1c"):
            device.run("k", data, out)


def test_the_old_bytes_do_not_depend_on_the_threads():
    """The 500 workgroups read overlapping pieces, so that each unit both keeps and loses lines."""
    source = reader("k", "buffer", count=320, start="GROUP * GROUP % 997 * 8")

    def results(threads):
        data, out, seen = words(8400), words(500 * 320), []
        with device_for(source, threads=threads) as device, device.holding(data, out):
            for _ in range(4):
                data += 10000
                with suppress(Refusal):
                    device.run("k", data, out, grid=(64 * 500,))
                seen.append(out.copy())
        return np.array(seen), device.findings

    (one, findings), *more = map(results, (1, 2, 7))
    assert 0 < (one[-1] < 40000).sum() < one[-1].size
    assert all(np.array_equal(other, one) and found == findings for other, found in more)


def test_two_allocations_cannot_lie_at_one_place():
    first, second = words(2048), words()
    with device_for(FILL) as device, device.holding(first, card_address=PAGE):
        for address, problem in ((PAGE + 4096, "overlap"), (PAGE + 8200, "no page")):
            with pytest.raises(Refusal, match=problem):
                device.map(second.ctypes.data, second.nbytes, card_address=address)
