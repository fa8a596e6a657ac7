"""Device memory that was never written is undefined, by the byte."""

import ctypes as c
from contextlib import contextmanager

import numpy as np
import pytest
from gfxemu import Device, library
from hazards import FAMILIES, SHARED, findings_in, findings_of, kinds, named
from kernels import for_gpu

NEVER_WRITTEN, WRITTEN, PATTERN = 0, 0xFF, 0xFFFFFFFF
COPY = "typedef u32 four __attribute__((ext_vector_type(4))); KERNEL copy(four* p, four* q) { q[X] = p[X]; }"
PAIR = "typedef struct { u8 key; f64 value; } Pair;"


class Fresh:
    """An allocation of zeros that were never written, unless it is given a value."""

    def __init__(self, value=None):
        self.words = np.full(256, value or 0, np.uint32)
        self.states = np.full(1024, NEVER_WRITTEN if value is None else WRITTEN, np.uint8)

    def on_host(self):
        copy = np.zeros_like(self.words)
        pointers = (c.c_void_p(each.ctypes.data) for each in (self.words, self.states))
        library.gfxemu_copy(c.c_void_p(copy.ctypes.data), None, *pointers, c.c_uint64(copy.nbytes))
        return copy


@contextmanager
def device_of(source, target, *buffers):
    with Device(target, for_gpu(target, source)) as device:
        for each in buffers:
            device.map(each.words.ctypes.data, each.words.nbytes, private=True, states=each.states)
        yield device


def findings_after(target, p, *bodies):
    """Runs each body on p and on q, which is written. The host then reads both."""
    q = Fresh(0)
    source = "".join(f"KERNEL k{n}(u32* p, u32* q) {{ {body} }}" for n, body in enumerate(bodies))
    with device_of(PAIR + source, target, p, q) as device:
        for n in range(len(bodies)):
            findings_in(device, device.run, f"k{n}", p.words, q.words)
        for each in (p, q):
            findings_in(device, device.read, each.words)
        return device.findings


@pytest.mark.parametrize("target", FAMILIES)
@named(
    "body",
    {
        "added to": "p[X] += 2;",
        "added to atomically": "__atomic_fetch_add(p, X, __ATOMIC_RELAXED);",
        "copied": "q[X] = p[X];",
        "as halves": "q[X] = ((i16*)p)[X];",
        "as bytes": "((u8*)q)[X] = ((u8*)p)[X];",
        "by the scalar unit": "q[X] = *p + X;",
        "as an address": "q[X] = q[p[X] % 64 + 64];",
    },
)
def test_using_memory_that_was_never_written_is_a_hazard(target, body):
    assert findings_after(target, Fresh(1), body) == []
    (found,) = findings_after(target, Fresh(), body)
    assert (found.kind, "never written" in found.detail) == ("undefined-value", True)


def test_the_finding_names_the_load():
    (found,) = findings_after("gfx90a", Fresh(), "q[X] = 3 * p[X] + 1;")
    assert ("_store_" in found.instruction, "_load_" in found.other.instruction) == (True, True)


@pytest.mark.parametrize("target", FAMILIES)
def test_each_byte_counts_by_itself(target):
    def reading(byte):
        return kinds(findings_after(target, Fresh(), "((u8*)p)[4 * X + 1] = 0;", f"q[X] = ((u8*)p)[4 * X + {byte}];"))

    assert (reading(1), reading(2)) == (set(), {"undefined-value"})


@pytest.mark.parametrize("target", FAMILIES)
def test_unset_lds_stays_undefined_when_it_is_read_as_halves(target):
    def widened(written):
        first = f"{SHARED} if (X < {written}) s[X] = 7; p[X] = s[X];"
        return kinds(findings_after(target, Fresh(0), first, "q[X] = ((i16*)p)[2 * X + 1]; BARRIER(); p[X] = 0;"))

    assert (widened(64), widened(32)) == (set(), {"undefined-value"})


@pytest.mark.parametrize("target", FAMILIES)
@named(
    "bodies",
    {
        "through LDS": (
            "LDS Pair t[64]; t[X].key = 1; t[X].value = X; BARRIER(); ((Pair*)q)[X] = t[63 - X];",
            "p[X] = q[X];",
        ),
        "in memory": ("((Pair*)p)[X].key = 1; ((Pair*)p)[X].value = X;", "((Pair*)q)[X] = ((Pair*)p)[X];"),
    },
)
def test_a_structs_padding_is_no_hazard_until_it_is_used(target, bodies):
    assert findings_after(target, Fresh(), *bodies) == []
    assert kinds(findings_after(target, Fresh(), *bodies, "p[X] = q[4 * X + 1] + 1;")) == {"undefined-value"}


@pytest.mark.parametrize("target", FAMILIES)
def test_bit_fields_can_be_set_in_fresh_memory(target):
    fields = "struct { u32 a : 3, b : 9; }* f = (void*)p;"
    assert findings_after(target, Fresh(), f"{fields} f[X].a = 1; f[X].b = 2;", f"{fields} q[X] = f[X].b;") == []


def test_an_undefined_word_that_was_stored_keeps_its_bits():
    p, q = Fresh(), Fresh(0)
    source = "KERNEL k(u32* p, u32* q) { p[X] &= 5; BARRIER(); q[X] = p[X ^ 1]; }"
    with device_of(source, "gfx803", p, q) as device:
        device.run("k", p.words, q.words)
    assert set(q.words[:64]) == set(p.on_host()[:64]) == {5}


def test_a_store_of_four_words_hides_no_computed_one():
    body = "typedef u32 four __attribute__((ext_vector_type(4))); ((four*)q)[X] = (four){X, X, X, p[X] + 1};"
    assert kinds(findings_after("gfx90a", Fresh(), body)) == {"undefined-value"}


def test_fresh_memory_reads_as_a_pattern():
    p, q = Fresh(), Fresh(0)
    source = "KERNEL k(u32* p, u32* q) { ((u8*)p)[4 * X] = 5; BARRIER(); q[X] = p[X ^ 1]; }"
    with device_of(source, "gfx803", p, q) as device:
        device.run("k", p.words, q.words)
    assert set(q.words[:64]) == {PATTERN & ~0xFF | 5}
    assert list(p.on_host()[63:65]) == [PATTERN & ~0xFF | 5, PATTERN]


@pytest.mark.parametrize("target", FAMILIES)
def test_the_runtimes_copy_moves_each_bytes_state(target):
    p, q, host = Fresh(), Fresh(0), np.zeros(256, np.uint32)
    p.states[::3] = WRITTEN
    with device_of(COPY, target, p, q) as device, device.holding(host):
        device.run("copy", p.words, q.words, chore=b"a copy")
        device.run("copy", q.words, host, chore=b"a copy")
    assert (q.states == p.states).all()
    assert (host == p.on_host()).all()


@pytest.mark.parametrize("target", FAMILIES)
@named("use", {"stored": "p[X] = s[X + {}];", "through LDS": "u32 v = s[X + {}]; BARRIER(); s[X] += v; p[X] = s[X];"})
def test_a_read_past_a_shared_array_is_named_if_its_value_is_used(target, use):
    start = "LDS volatile u32 s[130]; s[X] = 1; if (X < 2) s[128 + X] = 1; BARRIER();"
    assert findings_of(start + use.format(2), target) == []
    assert findings_of(start + "s[X + 3];", target) == []
    for step in (3, 200):
        (found,) = findings_of(start + use.format(step), target)
        assert (found.kind, found.instruction[:3], found.writes) == ("out-of-bounds", "ds_", False)
        assert "_store_" in found.other.instruction
