"""Relabelling, on small files. tests/image/build/test_pairs.py does it with the real packages."""

import ctypes
import hashlib
import os
import struct
import zlib

import msgpack
import pytest
import zstandard

from gfxforge.binaries.__main__ import main
from gfxforge.binaries.formats.contents import bundles_in
from gfxforge.binaries.formats.region import open_region
from support import device_code as made
from support import gfxforge_json

GIVER, TAKER = "gfx1030", "gfx1031"


def with_note(target):
    """A code object that names its target in a note, as its metadata does. A kernel's name must not change."""
    code = made.code_object("gfx900", [f"kernel_{GIVER}"], machine=made.MACHINES[target])
    note = f"amdgcn-amd-amdhsa--{target}".encode()
    (table,), (count,) = struct.unpack_from("<Q", code, 40), struct.unpack_from("<H", code, 60)
    sections = code[table : table + 64 * count] + struct.pack(
        "<IIQQQQIIQQ", 0, 7, 0, 0, len(code), len(note), 0, 0, 1, 0
    )
    whole = bytearray(code + note + sections)
    struct.pack_into("<Q", whole, 40, len(code) + len(note))
    struct.pack_into("<H", whole, 60, count + 1)
    return bytes(whole)


def relabelled(tmp_path, files, expect=0):
    made.write(tmp_path / "in", files)
    assert main(["cut", str(tmp_path / "in"), str(tmp_path / "out"), "--arch", TAKER, "--giver", GIVER]) == expect
    return tmp_path / "out"


def entries_of(path):
    with open_region(path) as region:
        return [
            {str(each.target): each.code.read() for each in one.entries if each.target} for one in bundles_in(region)
        ]


@pytest.mark.parametrize("form", [None, (1, "zstd"), (2, "zstd"), (3, "zstd"), (2, "zlib")])
def test_a_library_gets_the_very_code_that_a_compiler_would_label_so(tmp_path, form):
    fat = made.bundle({name: with_note(name) for name in ("gfx1100", GIVER)})
    made.library(tmp_path / "in/libfat.so", [made.compressed(fat, *form) if form else fat] * 2)
    out = relabelled(tmp_path, {"module.co": made.compressed(fat, *form) if form else fat})
    assert entries_of(out / "libfat.so") == [{TAKER: with_note(TAKER)}] * 2
    assert entries_of(out / "module.co") == [{TAKER: with_note(TAKER)}]
    assert (out / "libfat.so").stat().st_mtime_ns == (tmp_path / "in/libfat.so").stat().st_mtime_ns


@pytest.mark.parametrize(("method", "decompress"), [("zstd", zstandard.decompress), ("zlib", zlib.decompress)])
def test_a_compressed_bundle_states_its_new_size_and_hash(tmp_path, method, decompress):
    code = made.code_object(GIVER, filler=os.urandom(5000))
    data = (
        relabelled(tmp_path, {"a.co": made.compressed(made.bundle({GIVER: code}), 2, method)}) / "a.co"
    ).read_bytes()
    plain = decompress(data[24:])
    assert struct.unpack_from("<II8s", data, 8) == (len(data), len(plain), hashlib.md5(plain).digest()[:8])


def test_host_code_takes_the_card_for_the_giver(tmp_path):
    source = f'const char *name(void) {{ return "{GIVER}"; }} const char *other(void) {{ return "{GIVER}_kernel"; }}'
    made.library(tmp_path / "in/libnames.so", [made.bundle([GIVER])], source=source)
    library = ctypes.CDLL(relabelled(tmp_path, {}) / "libnames.so")
    library.name.restype = library.other.restype = ctypes.c_char_p
    assert (library.name().decode(), library.other().decode()) == (TAKER, f"{GIVER}_kernel")


def test_generic_code_stays_as_it_is(tmp_path):
    generic = made.bundle(["gfx10-3-generic"])
    made.library(tmp_path / "in/libmixed.so", [generic, made.bundle([GIVER, "gfx900"])])
    first, second = entries_of(relabelled(tmp_path, {}) / "libmixed.so")
    assert (first, list(second)) == ({"gfx10-3-generic": made.code_object("gfx10-3-generic")}, [TAKER])


@pytest.mark.parametrize("layout", [made.lazy_tensile, made.single_file_tensile])
def test_the_tuned_kernels_stay_within_reach(tmp_path, layout):
    out = relabelled(tmp_path, {f"rocblas/library/{name}": data for name, data in layout(GIVER, "gfx900").items()})
    files = {path.name: path.read_bytes() for path in (out / "rocblas/library").iterdir()}
    assert files.keys() == layout(TAKER).keys()
    master = msgpack.unpackb(files.get("TensileLibrary.dat") or files[f"TensileLibrary_lazy_{TAKER}.dat"])
    assert [row["predicate"] for row in master["library"]["rows"]] == [{"type": "TruePred"}] * 2
    assert any(made.assembly_kernel(GIVER).encode() in data for name, data in files.items() if name.endswith(".dat"))
    findings = gfxforge_json("inspect", out, "--arch", TAKER)["findings"]
    assert [finding for finding in findings if finding["severity"] == "error"] == []


def test_hipblaslt_is_refused(tmp_path, capsys):
    relabelled(tmp_path, {f"hipblaslt/library/{name}": data for name, data in made.hipblaslt_files(GIVER).items()}, 1)
    assert "knows each processor by name" in capsys.readouterr().err


@pytest.mark.parametrize("index", [{}, {"gfx942": {}}])
def test_a_wheels_index_of_hipblaslt_that_has_nothing_for_the_giver_is_dropped(tmp_path, index):
    files = {"lib/kernel.co": with_note(GIVER), "lib/hipblaslt/library/hipblasltExtOpLibrary.dat": msgpack.packb(index)}
    assert [path.name for path in relabelled(tmp_path, files).rglob("*.*")] == ["kernel.co"]


def test_names_of_two_lengths_are_refused(tmp_path, capsys):
    made.write(tmp_path / "in", {"a.co": made.code_object("gfx900")})
    assert main(["cut", str(tmp_path / "in"), str(tmp_path / "out"), "--arch", TAKER, "--giver", "gfx900"]) == 1
    assert "gfx900 code cannot be relabelled as gfx1031" in capsys.readouterr().err
