"""Mends that need no disassembler, and what all kinds share."""

import json
import struct

import pytest

from gfxforge.binaries.errors import Refusal
from gfxforge.binaries.formats.contents import bundles_in
from gfxforge.binaries.formats.region import open_region
from gfxforge.binaries.patches.apply import apply_mends
from gfxforge.inspect import inspect_path
from support.device_code import END_PROGRAM, bundle, code_object, compressed, library, write

TENSILE = "TensileLibrary_gfx803.co"
STALE, FRESH = 0x00020000, 0x08020000
# As llvm-mc encodes them for gfx803.
LOAD_8 = struct.pack("<II", 0xE0501000, 0x80020100)  # buffer_load_dword v1, v0, s[8:11], 0 offen
STORE_16 = struct.pack("<II", 0xE0701000, 0x80040100)  # buffer_store_dword v1, v0, s[16:19], 0 offen
SCALAR_LOAD_12 = struct.pack("<II", 0xC0220006, 0)  # s_buffer_load_dword s0, s[12:15], 0
PLAIN_SCALAR_LOAD_12 = struct.pack("<II", 0xC0020006, 0)  # s_load_dword s0, s[12:13], 0
INVALIDATE = struct.pack("<II", 0xE0FC0000, 0)  # buffer_wbinvl1_vol
SCRATCH_LOAD = struct.pack("<II", 0xE0500000, 0x80000100)  # buffer_load_dword v1, off, s[0:3], 0


def move(register, word):
    return struct.pack("<II", 0xBE8000FF | register << 16, word)


def gemm(word):
    """s23 gets the same number, and is no descriptor."""
    moves = b"".join(move(register, word) for register in (11, 15, 19)) + move(23, STALE)
    return code_object("gfx803", {"Cijk_KLA_": moves + LOAD_8 + SCALAR_LOAD_12 + STORE_16 + END_PROGRAM})


def text_mend(find, put, **keys):
    usual = {"issue": "mine", "kind": "text", "files": ["lib*.so"], "if_present": False, "within": "", "why": "test"}
    return usual | {"find": find, "put": put, **keys}


def rules(catalog, path):
    return {each.rule for each in inspect_path(catalog, path, "gfx803").findings} & {
        "stale-descriptor",
        "known-bad-kernels",
    }


@pytest.mark.parametrize("packed", [False, True])
def test_every_descriptor_gets_the_bit_and_nothing_else_does(tmp_path, catalog, shipped_mends, packed):
    path = write(tmp_path, {TENSILE: compressed(bundle({"gfx803": gemm(STALE)})) if packed else gemm(STALE)}) / TENSILE
    assert "stale-descriptor" in rules(catalog, path)
    apply_mends(tmp_path, shipped_mends("gfx803", "gfx803-assembly-gemm")["mends"], "rocblas")
    with open_region(path) as region:
        code = next(bundles_in(region)).entries[-1].code if packed else region
        assert code.read() == gemm(FRESH)
    assert not rules(catalog, path)
    (listed,) = json.loads((tmp_path / "usr/share/gfxforge/mends/rocblas.json").read_text())["mends"]
    assert [(each["file"], len(each["addresses"])) for each in listed["changes"]] == [(f"/{TENSILE}", 3)]


@pytest.mark.parametrize(("after", "is_stale"), [(b"", False), (INVALIDATE, False), (LOAD_8, True)])
def test_a_constant_that_looks_like_an_access_is_none(tmp_path, catalog, after, is_stale):
    code = move(3, STALE) + move(11, STALE) + move(2, 0xE0501000) + LOAD_8[4:] + after + END_PROGRAM
    path = write(tmp_path, {"kernel.co": code_object("gfx803", {"kernel": code})}) / "kernel.co"
    assert ("stale-descriptor" in rules(catalog, path)) == is_stale


def test_an_access_after_what_looks_like_the_start_of_a_move_counts(tmp_path, catalog):
    code = move(11, STALE) + move(2, 0xBE8000FF) + LOAD_8 + END_PROGRAM
    path = write(tmp_path, {"kernel.co": code_object("gfx803", {"kernel": code})}) / "kernel.co"
    assert "stale-descriptor" in rules(catalog, path)


def test_a_descriptor_of_unknown_origin_is_refused(tmp_path, shipped_mends):
    code = code_object("gfx803", {"Cijk_KLA_": move(11, STALE) + LOAD_8 + STORE_16 + END_PROGRAM})
    write(tmp_path, {TENSILE: code})
    with pytest.raises(Refusal, match="in Cijk_KLA_, no constant is moved into s19"):
        apply_mends(tmp_path, shipped_mends("gfx803", "gfx803-assembly-gemm")["mends"], "rocblas")
    assert (tmp_path / TENSILE).read_bytes() == code


@pytest.mark.parametrize(
    ("target", "code", "is_stale"),
    [
        ("gfx803", move(11, STALE) + LOAD_8, True),
        ("gfx803", move(11, 0x00804FAC | STALE) + LOAD_8, True),
        ("gfx803", move(15, 0x00027000) + SCALAR_LOAD_12, True),
        ("gfx803", move(11, FRESH) + LOAD_8, False),
        ("gfx803", move(15, STALE) + PLAIN_SCALAR_LOAD_12, False),
        ("gfx803", move(11, STALE) + SCRATCH_LOAD, False),
        ("gfx900", move(11, STALE) + LOAD_8, False),
    ],
)
def test_inspect_finds_the_descriptor_in_any_kernel(tmp_path, catalog, target, code, is_stale):
    path = library(tmp_path / "libmine.so", [bundle({target: code_object(target, {"scale": code + END_PROGRAM})})])
    found = inspect_path(catalog, path, target).findings
    assert [each.severity for each in found if each.rule == "stale-descriptor"] == (["warning"] if is_stale else [])


def test_inspect_finds_the_descriptor_in_miopens_sources(tmp_path, catalog, shipped_mends):
    words = "".join(f"#define CK_BUFFER_RESOURCE_3RD_DWORD {word}\\n" for word in ("0x00020000", "0x31014000"))
    source = f'const char source[] = "{words}";'
    path = library(tmp_path / "libMIOpen.so.1", source=source, soname="libMIOpen.so.1")
    assert rules(catalog, path) == {"stale-descriptor"}
    assert "stale-descriptor" not in {each.rule for each in inspect_path(catalog, path, "gfx900").findings}
    apply_mends(tmp_path, shipped_mends("gfx803", "gfx803-address-reuse")["mends"], "miopen")
    assert b"3RD_DWORD 0x08020000" in path.read_bytes()
    assert not rules(catalog, path)


@pytest.mark.parametrize(
    ("put", "mended"),
    [
        ("x = 1", b"// one\n    a; \\\n    x = 1;\n"),
        ("x = 1000", b"// one\n a; \\\n    x = 1000;\n"),
        ("x = 1000000", b"// one\n a; \\\n x = 1000000;\n"),
        ("x", b"// one\n    a; \\\n    x;\n    "),
    ],
)
def test_a_source_keeps_its_length_and_its_neighbours(tmp_path, put, mended):
    one, other = b"// one\n    a; \\\n    x = 0;\n", b"// other\n    x = 0;\n"
    path = write(tmp_path, {"liba.so": b"\0".join([b"\x7fELF", other, one, other, b""])}) / "liba.so"
    (tmp_path / "libb.so").hardlink_to(path)
    before = path.stat().st_mtime_ns
    apply_mends(tmp_path, [text_mend("x = 0", put, within="// one")], "a")
    assert path.read_bytes() == b"\0".join([b"\x7fELF", other, mended, other, b""])
    assert path.stat().st_mtime_ns == before


@pytest.mark.parametrize(
    ("mend", "message"),
    [
        (text_mend("y = 0", ""), r"the mend of mine matches nothing in lib\*.so of a"),
        (text_mend("y = 0", "", if_present=True), "matches nothing"),
        (text_mend("x = 0", "", within="absent"), "matches nothing"),
        (text_mend("x = 0", "", files=["other.so"]), "finds no other.so"),
        (text_mend("x = 0", "x = 1000000"), "3 bytes too long"),
        (text_mend("0;\n\0n", ""), "not inside one source"),
    ],
)
def test_a_mend_that_does_not_fit_fails_and_changes_nothing(tmp_path, mend, message):
    content = b"\0\n    x = 0;\n\0next\0"
    write(tmp_path, {"liba.so": content})
    with pytest.raises(Refusal, match=message):
        apply_mends(tmp_path, [mend], "a")
    assert (tmp_path / "liba.so").read_bytes() == content


def test_files_that_only_some_builds_have_may_be_absent(tmp_path):
    apply_mends(tmp_path, [text_mend("x", "y", if_present=True)], "a")
    assert json.loads((tmp_path / "usr/share/gfxforge/mends/a.json").read_text())["mends"][0]["changes"] == []
