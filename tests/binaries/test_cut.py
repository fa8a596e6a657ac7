"""Cutting trees of small files. test_verify.py has clang's own output, and comgr as the judge."""

import ctypes
import json
import os
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import msgpack
import pytest
import zstandard
from elftools.elf.elffile import ELFFile
from hypothesis import given, settings
from hypothesis import strategies as st

from gfxforge.base import paths
from gfxforge.binaries.cut.audit import audit
from gfxforge.binaries.cut.tree import cut_tree
from gfxforge.binaries.errors import Refusal
from gfxforge.inspect import inspect_path
from support.device_code import (
    SHARD,
    SOURCE_KERNEL,
    ar,
    bundle,
    code_object,
    compressed,
    hipblaslt_files,
    index,
    kpack,
    lazy_tensile,
    library,
    matching,
    single_file_tensile,
    solution,
    write,
)

TARGETS = ("gfx803", "gfx906:xnack-", "gfx906:sramecc+:xnack+", "gfx9-generic", "gfx1030")
FOR_GFX906 = TARGETS[1:4]
DATA_AFTER = (
    "const int table[9999] = {[9998] = 42}; int counter = 1; int answer(void) { return table[9998] + counter; }"
)


def codes(targets, mark=b""):
    return {target: code_object(target, filler=mark + bytes(20_000)) for target in targets}


@pytest.fixture
def source(tmp_path):
    return tmp_path / "source"


@pytest.fixture
def cut(tmp_path):
    return tmp_path / "cut"


def bundles_in_memory(path, size):
    """Loads the library, and follows each of its wrappers."""
    loaded = ctypes.CDLL(str(path))
    assert loaded.answer() == 43
    with path.open("rb") as file:
        parsed = ELFFile(file)
        wrappers = parsed.get_section_by_name(".hipFatBinSegment")
        (symbol,) = parsed.get_section_by_name(".dynsym").get_symbol_by_name("answer")
        base = ctypes.cast(loaded.answer, ctypes.c_void_p).value - symbol["st_value"]
        table = ctypes.string_at(base + wrappers["sh_addr"], wrappers["sh_size"])
    pointers = [pointer for (pointer,) in struct.iter_unpack("<8xQ8x", table)]
    assert all(pointer % 4096 == 0 for pointer in pointers)
    return [ctypes.string_at(pointer, size) for pointer in pointers]


def build_id(path):
    with path.open("rb") as file:
        return [note["n_desc"] for segment in ELFFile(file).iter_segments("PT_NOTE") for note in segment.iter_notes()]


@pytest.mark.parametrize("flags", ["-Wl,-z,separate-code", "-Wl,-z,noseparate-code", "-Wl,-z,max-page-size=0x10000"])
def test_a_cut_library_loads_and_keeps_every_variant_byte_for_byte(source, cut, flags):
    marks = (b"first", b"other", b"third")
    fat = library(
        source / "liba.so", [bundle(codes(TARGETS, mark)) for mark in marks], source=DATA_AFTER, flags=[flags]
    )
    cut_tree(source, cut, "gfx906")
    expected = [bundle(codes(FOR_GFX906, mark)) for mark in marks]
    assert bundles_in_memory(cut / "liba.so", len(expected[0])) == expected
    assert build_id(cut / "liba.so") == build_id(fat) != []
    assert (cut / "liba.so").stat().st_size <= fat.stat().st_size - 65536


@pytest.mark.parametrize("method", ["zstd", "zlib"])
@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_compressed_bundle_keeps_its_form(source, cut, version, method):
    cut_tree(write(source, {"a.co": compressed(bundle(codes(TARGETS)), version, method)}), cut, "gfx906")
    data, plain = (cut / "a.co").read_bytes(), bundle(codes(FOR_GFX906))
    size = {1: 20, 2: 24, 3: 32}[version]
    expected = compressed(plain, version, method)
    hash_and_size = slice(size - 8 - (8 if version == 3 else 4), size)
    assert (data[:8], data[hash_and_size]) == (expected[:8], expected[hash_and_size])
    assert version == 1 or struct.unpack_from("<I", data, 8) == (len(data),)
    assert (zstandard if method == "zstd" else zlib).decompress(data[size:]) == plain


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(
    st.lists(st.dictionaries(st.sampled_from(TARGETS), st.binary(max_size=5000), min_size=1), min_size=1, max_size=4),
    st.sampled_from([1, 8, 4096]),
)
def test_any_bundles_become_those_of_the_target_alone(bundles, alignment):
    bundles = [*bundles, {"gfx803": b"own", "gfx1030": b"other"}]
    expected = b""
    for entries in bundles:
        kept = {target: code for target, code in entries.items() if target == "gfx803"}
        expected += bytes(-len(expected) % 4096) + bundle(kept, alignment=alignment if kept == entries else 4096)
    with tempfile.TemporaryDirectory() as scratch:
        data = b"".join(bundle(entries, alignment=alignment) + bytes(3) for entries in bundles)
        cut_tree(write(Path(scratch, "in"), {"a": data}), Path(scratch, "out"), "gfx803")
        assert Path(scratch, "out/a").read_bytes().rstrip(b"\0") == expected


def test_cutting_again_changes_nothing(source, cut, tmp_path):
    library(source / "liba.so", [bundle(codes(TARGETS))])
    cut_tree(source, cut, "gfx803")
    assert [file["action"] for file in cut_tree(cut, tmp_path / "again", "gfx803").files] == ["kept"]


def test_what_is_not_understood_is_left_whole_and_reported(source, cut):
    fat = bundle(codes(TARGETS))
    pointing_inside = (
        'extern char bundle0[]; asm(".data\\n.quad .hip_fatbin + 5000\\n.section .hip_fatbin,\\"a\\"\\n.text");'
    )
    library(source / "libnew.so", [b"CCOB\x09\0\1\0" + bytes(99)])
    library(source / "libinside.so", [fat], source=pointing_inside)
    plain = library(source / "libplain.so", [fat]).read_bytes()
    write(
        source,
        {
            "libshort.so": plain[:-100],
            "liba.a": ar({"a.o": plain}),
            "a.kpack": kpack({"a": ["gfx803", "gfx900"]}),
            "TensileLibrary.yaml": "solutions: []",
        },
    )
    report = cut_tree(source, cut, "gfx803")
    whole = {each["path"] for each in report.left_whole}
    assert whole == {path.name for path in source.iterdir()} - {"libplain.so"}
    assert all(each["reason"] for each in report.left_whole)
    assert all((cut / name).read_bytes() == (source / name).read_bytes() for name in whole)
    assert {Path(line.split()[0]).name for line in audit(cut, "gfx803")[1]} == whole - {"TensileLibrary.yaml"}


def test_other_files_links_and_modes_are_kept(source, cut):
    own, other = code_object("gfx803", filler=os.urandom(70_000)), code_object("gfx900")
    files = {"doc/copyright": "text", "a.hsaco": own, "twin.hsaco": own, "b_gfx900.hsaco": other}
    write(source, files | {"live": Path("a.hsaco"), "dead": Path("b_gfx900.hsaco")})
    (source / "doc/copyright").chmod(0o640)
    for name in files:
        os.utime(source / name, (1, 1))
    cut_tree(source, cut, "gfx803")
    assert {path.name for path in cut.iterdir()} == {"doc", "a.hsaco", "twin.hsaco", "live"}
    status = (cut / "doc/copyright").stat()
    assert (status.st_mode & 0o777, status.st_mtime) == (0o640, 1)
    assert (cut / "live").readlink() == Path("a.hsaco")
    assert (cut / "twin.hsaco").samefile(cut / "a.hsaco")


def test_refusals(source, cut):
    write(source, {"a.hsaco": code_object("gfx900")})
    with pytest.raises(Refusal, match="no device code for gfx803; it has gfx900"):
        cut_tree(source, cut, "gfx803")
    with pytest.raises(Refusal, match="lies inside"):
        cut_tree(source, source / "cut", "gfx900")
    with pytest.raises(Refusal, match="not empty"):
        cut_tree(source, write(cut, {"mine": "kept"}), "gfx900")
    assert (cut / "mine").read_text() == "kept"


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@pytest.mark.parametrize("layout", [lazy_tensile, single_file_tensile, hipblaslt_files])
@pytest.mark.parametrize("processor", ["gfx803", "gfx90a"])
def test_a_cut_tensile_directory_is_what_a_build_for_one_target_makes(source, cut, catalog, layout, processor):
    others = [each for each in ("gfx803", "gfx90a", "gfx1030") if each != processor]
    write(source, layout(processor, *others))
    assert audit(source, processor)[1]
    cut_tree(source, cut, processor)
    assert contents(cut) == layout(processor)
    assert audit(cut, processor)[1] == []
    assert inspect_path(catalog, cut, processor).ok


@pytest.mark.parametrize(
    ("layout", "left"),
    [
        (lazy_tensile, {"TensileLibrary_lazy_gfx803.dat", f"{SHARD}_fallback.dat", f"{SHARD}_fallback_gfx803.hsaco"}),
        (single_file_tensile, {"TensileLibrary.dat"}),
    ],
)
def test_no_asm_leaves_only_source_kernels(source, cut, catalog, layout, left):
    write(source, layout("gfx803", "gfx900"))
    assert [each.rule for each in inspect_path(catalog, source, "gfx803").findings] == ["known-bad-kernels"]
    cut_tree(source, cut, "gfx803", no_asm=True)
    assert contents(cut).keys() == left | {"Kernels.so-000-gfx803.hsaco"}
    everything = b"".join(contents(cut).values())
    assert SOURCE_KERNEL.encode() in everything
    assert b"_KLA_" not in everything
    assert inspect_path(catalog, cut, "gfx803").findings == ()


def test_no_asm_spares_hipblaslt_which_has_nothing_else(source, cut):
    cut_tree(write(source, hipblaslt_files("gfx90a", "gfx1100")), cut, "gfx90a", no_asm=True)
    assert contents(cut) == hipblaslt_files("gfx90a")


@pytest.mark.parametrize(
    ("rows", "reason"),
    [({"gfx803": matching(1)}, "no source kernels"), ({None: matching(1)}, "fallback kernels include assembly")],
)
def test_no_asm_is_refused_where_it_cannot_be_had(source, cut, rows, reason):
    write(source, {"TensileLibrary.dat": msgpack.packb(index([solution(1, "k", assembly=True)], rows))})
    with pytest.raises(Refusal, match=reason):
        cut_tree(source, cut, "gfx803", no_asm=True)


def test_solutions_stay_if_the_tree_has_a_node_that_is_not_known(source, cut):
    solutions = [solution(number, f"k{number}", assembly=True) for number in (1, 2)]
    rows = {"gfx803": {"type": "Novel", "picks": [1]}, "gfx900": matching(2)}
    cut_tree(write(source, {"TensileLibrary.dat": msgpack.packb(index(solutions, rows))}), cut, "gfx803")
    assert msgpack.unpackb((cut / "TensileLibrary.dat").read_bytes()) == index(solutions, {"gfx803": rows["gfx803"]})


def test_the_package_runs_by_itself_as_a_build_stage_runs_it(source, cut, tmp_path):
    alone = write(tmp_path / "alone", {"binaries": paths.PACKAGE / "binaries", "gfxforge.py": "raise SystemExit(99)"})

    def run(*arguments):
        command = [sys.executable, "-m", "binaries", *arguments, "--arch", "gfx803"]
        return subprocess.run(command, cwd=alone, capture_output=True, text=True)

    write(source, lazy_tensile("gfx803", "gfx900"))
    assert run("cut", source, cut, "--no-asm", "--report", tmp_path / "report.json").returncode == 0
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["format"], report["no_asm"], report["targets"]) == (1, True, ["gfx803", "gfx900"])
    assert report["bytes_after"] == sum(map(len, contents(cut).values()))
    assert run("audit", cut).returncode == 0
    fat = run("audit", source)
    assert fat.returncode == 1
    assert "holds gfx900" in fat.stderr
