"""Seeded property tests: any sound input is described exactly, and no damaged one gets past an orderly refusal."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gfxforge.inspect import inspect_path
from support.device_code import MACHINES, bundle, code_object, compressed, write
from support.hostile_input import samples, survives

seeded = settings(derandomize=True, database=None, deadline=None)
PROCESSORS = [name for name in MACHINES if "generic" not in name]


class Given:
    """Hypothesis prints a test's arguments, and these two would fill pages."""

    def __init__(self, catalog, sound):
        self.catalog, self.sound = catalog, sound


@pytest.fixture(scope="module")
def fixed(catalog, tmp_path_factory):
    return Given(catalog, samples(tmp_path_factory.mktemp("samples")))


@settings(seeded, max_examples=100)
@given(
    st.lists(
        st.tuples(
            st.dictionaries(
                st.sampled_from(PROCESSORS), st.tuples(st.integers(4, 6), st.binary(max_size=99)), min_size=1
            ),
            st.none() | st.tuples(st.integers(1, 3), st.sampled_from(["zstd", "zlib"])),
            st.integers(0, 9000),
        ),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from(PROCESSORS),
)
def test_what_was_packed_is_what_is_listed(fixed, bundles, arch):
    data, expected = b"", {}
    for entries, form, padding in bundles:
        codes = {name: code_object(name, version=version, filler=filler) for name, (version, filler) in entries.items()}
        data += (compressed(bundle(codes), *form) if form else bundle(codes)) + bytes(padding)
        for name, code in codes.items():
            size, versions = expected.get(name, (0, set()))
            expected[name] = (size + len(code), versions | {entries[name][0]})
    with tempfile.TemporaryDirectory() as scratch:
        path = write(Path(scratch), {"a": data}) / "a"
        (file,) = inspect_path(fixed.catalog, path).files
        assert {code.target: (code.size_bytes, set(code.versions)) for code in file.code} == expected
        assert inspect_path(fixed.catalog, path, arch).ok == (arch in expected)


@settings(seeded, max_examples=200)
@given(st.data())
def test_no_cut_off_file_passes(fixed, data):
    whole = [
        (name, content)
        for name, content in fixed.sound
        if name.endswith((".co", ".hsaco", ".kpack", ".dat", ".zlib", ".6"))
    ]
    name, content = data.draw(st.sampled_from(whole))
    # A library that keeps too few bytes to be told from any other file is found missing by its users instead.
    length = data.draw(st.integers(6 * name.startswith("lib"), len(content) - 1))
    with tempfile.TemporaryDirectory() as scratch:
        path = write(Path(scratch), {name.replace("a.co", "gfx803.co"): content[:length]})
        assert {each.rule for each in inspect_path(fixed.catalog, next(path.iterdir())).errors} & {
            "file-damaged",
            "code-empty",
        }


EDGES = [b"\0", b"\xff", b"\x80", b"\x90", b"\xc0", b"\xff" * 4, b"\xff" * 8, bytes(8), b"\xff" * 7 + b"\x7f"]


@settings(seeded, max_examples=2000)
@given(st.randoms(use_true_random=True))
def test_damage_raises_nothing_but_a_refusal(fixed, random):
    name, content = random.choice(fixed.sound)
    data = bytearray(content)
    used = [position for position, byte in enumerate(content) if byte]
    for _ in range(random.randint(1, 4)):
        position, patch = random.choice(used), random.choice([*EDGES, random.randbytes(1)])
        data[position : position + len(patch)] = patch
    survives(fixed.catalog, fixed.sound, name, bytes(data))
