"""What is listed for each format, and the verdict on each library and target."""

import os
from pathlib import Path

import msgpack
import pytest

from support.device_code import ar, bundle, code_object, compressed, kpack, library, write

FORMS = {
    "plain": lambda plain: plain,
    **{
        f"{method}-v{version}": lambda plain, version=version, method=method: compressed(plain, version, method)
        for version in (1, 2, 3)
        for method in ("zstd", "zlib")
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_every_bundle_of_a_section_is_read(tmp_path, inspect, form):
    first = {"gfx803": code_object("gfx803", version=4), "gfx906:xnack-": code_object("gfx906:xnack-", version=4)}
    last = {"gfx803": code_object("gfx803", version=6, filler=bytes(999))}
    path = library(tmp_path / "liba.so", [FORMS[form](bundle(codes)) for codes in (*[first] * 63, last)])
    (file,) = inspect(path).to_json()["files"]
    assert file["targets"] == ["gfx803", "gfx906:xnack-"]
    assert file["compressed"] == (form != "plain")
    size = 63 * len(first["gfx803"]) + len(last["gfx803"])
    assert file["code"][0] == {"target": "gfx803", "size_bytes": size, "code_objects": 64, "versions": [4, 6]}


def test_content_decides_and_not_the_suffix_or_strings(tmp_path, inspect):
    write(tmp_path, {"a.txt": compressed(bundle(["gfx900"])), "b": code_object("gfx1030"), "c.md": "CCOB gfx803"})
    library(tmp_path / "libtext.so", source='const char *name = "hipv4-amdgcn-amd-amdhsa--gfx803";')
    assert {file.path: file.targets for file in inspect(tmp_path).files} == {"a.txt": ("gfx900",), "b": ("gfx1030",)}


def test_a_static_library_is_read(tmp_path, inspect):
    member = library(tmp_path / "member", [bundle(["gfx900"])]).read_bytes()
    (file,) = inspect(write(tmp_path, {"liba.a": ar({"a.o": member})}) / "liba.a").files
    assert (file.kind, file.targets) == ("static", ("gfx900",))


def test_a_library_without_device_code_is_no_fault(tmp_path, inspect):
    found = inspect(library(tmp_path / "libhipblas.so.2"), "gfx803")
    assert found.ok
    assert [file.targets for file in found.files] == [()]
    assert [(finding.rule, finding.severity) for finding in found.findings] == [("no-device-code", "note")]


def test_every_library_and_target_gets_its_own_verdict(tmp_path, faults):
    library(tmp_path / "librocblas.so.4", [bundle(["gfx900", "gfx906", "gfx1030"])])
    library(tmp_path / "librocsolver.so.0", [bundle(["gfx900", "gfx908"])])
    library(tmp_path / "librocfft.so.0", [bundle(["gfx1030"])])
    assert [line.partition(", only")[0] for line in faults(tmp_path, "gfx906, gfx1030")] == [
        "error target-missing librocfft.so.0: It has no code for gfx906",
        "error target-missing librocsolver.so.0: It has no code for gfx906",
        "error target-missing librocsolver.so.0: It has no code for gfx1030",
    ]


def test_the_cure_names_a_compatible_target(tmp_path, faults):
    (line,) = faults(library(tmp_path / "liba.so", [bundle(["gfx1030"])]), "RX 6700 XT")
    assert "no code for gfx1031" in line
    assert "HSA_OVERRIDE_GFX_VERSION=10.3.0" in line


def test_a_target_that_only_some_bundles_have(tmp_path, faults):
    (line,) = faults(library(tmp_path / "liba.so", [bundle(["gfx803", "gfx900"]), bundle(["gfx900"])]), "gfx803")
    assert line.startswith("warning target-partial liba.so: 1 of its 2 bundles")


@pytest.mark.parametrize(
    ("target", "arch", "served"),
    [("gfx10-3-generic", "gfx1031", True), ("gfx9-generic", "gfx906", True), ("gfx9-generic", "gfx908", False)],
)
def test_generic_targets(tmp_path, inspect, target, arch, served):
    assert inspect(write(tmp_path, {"a": bundle([target], version=6)}) / "a", arch).ok == served


@pytest.mark.parametrize(
    ("held", "arch", "severity", "words"),
    [
        (["gfx906:xnack-"], "gfx906:xnack+", "error", "HSA_XNACK=0"),
        (["gfx906:sramecc-"], "gfx906:sramecc+:xnack-", "error", "gfx906:sramecc-"),
        (["gfx906:xnack-"], "gfx906", "note", "is for gfx906:xnack-"),
        (["gfx906:xnack+"], "gfx906", "warning", "HSA_XNACK=1"),
        (["gfx906:sramecc+:xnack-"], "gfx906", "warning", "gfx906:sramecc-:xnack-"),
        (["gfx906:xnack-", "gfx906:xnack+"], "gfx906", None, ""),
        (["gfx906"], "gfx906:sramecc+:xnack+", None, ""),
    ],
)
def test_features(tmp_path, inspect, held, arch, severity, words):
    findings = inspect(write(tmp_path, {"a": bundle(held)}) / "a", arch).findings
    assert [(each.rule, each.severity) for each in findings] == ([("target-features", severity)] if severity else [])
    assert all(words in each.message + each.cure for each in findings)


def test_a_name_or_label_does_not_make_code_fit(tmp_path, faults):
    write(tmp_path, {"a_gfx906.hsaco": code_object("gfx900"), "b": bundle({"gfx906": code_object("gfx908")})})
    errors = [line.partition(". ")[0] for line in faults(tmp_path, "gfx906") if line.startswith("error")]
    assert errors == [
        "error target-mislabelled a_gfx906.hsaco: It is named for gfx906, but its code is for gfx900",
        "error target-mislabelled b: Its entry for gfx906 holds code for gfx908",
    ]


def test_files_named_for_their_targets_are_alternatives(tmp_path, faults):
    write(tmp_path, {f"hsa/{target}/add.co": code_object(target) for target in ("gfx900", "gfx90a")})
    assert faults(tmp_path, "gfx900") == []
    (line,) = faults(tmp_path, "gfx803")
    assert line.startswith("error target-missing gfx*: ")


@pytest.mark.parametrize(
    "data",
    [
        b"CCOB\4\0\1\0" + bytes(99),
        b"some new container",
        code_object("gfx803", machine=0xEE),
        bundle({"gfx803": b"x" * 99}),
    ],
)
def test_an_unknown_format_is_neither_present_nor_missing(tmp_path, inspect, data):
    found = inspect(write(tmp_path, {"a.hsaco": data}), "gfx900")
    assert [(each.rule, each.severity) for each in found.findings] == [("format-unknown", "warning")]
    assert found.files[0].targets == ()


@pytest.mark.parametrize(
    ("data", "rule"),
    [
        (b"", "code-empty"),
        (bundle({"gfx803": b""}), "code-empty"),
        (bytes(4096), "file-damaged"),
        (b"\x7fEL", "file-damaged"),
        (code_object("gfx803")[:-1], "file-damaged"),
        (bundle(["gfx803"])[:-1], "file-damaged"),
        (bundle({"gfx803": code_object("gfx803")[:-1]}), "file-damaged"),
        (compressed(bundle(["gfx803"]))[:-1], "file-damaged"),
        (compressed(bundle(["gfx803"])[:-1], claimed_size=len(bundle(["gfx803"]))), "file-damaged"),
    ],
)
def test_empty_and_cut_off_code(tmp_path, inspect, data, rule):
    assert [each.rule for each in inspect(write(tmp_path, {"a.hsaco": data}), "gfx803").errors] == [rule]


def test_a_library_whose_bundles_were_zeroed(tmp_path, faults):
    (line,) = faults(library(tmp_path / "liba.so", [bytes(5000)]), "gfx803")
    assert line.startswith("error file-damaged liba.so")


@pytest.mark.parametrize(("runtime", "too_new"), [("5.7.31921", True), ("6.2.41134", True), ("6.3.42131", False)])
def test_code_newer_than_the_runtime(tmp_path, faults, runtime, too_new):
    hip = library(tmp_path / f"libamdhip64.so.{runtime}", soname=f"libamdhip64.so.{runtime[0]}")
    library(tmp_path / "liba.so", [bundle(["gfx900"], version=6)], links=[hip])
    library(tmp_path / "libb.so", [bundle(["gfx900"], version=5)], links=[hip])
    lines = faults(tmp_path, "gfx900")
    assert len(lines) == too_new
    for line in lines:
        assert line.startswith("error code-too-new liba.so: Code object version 6 needs ROCm 6.3")
        assert f"(ROCm {runtime[:3]})" in line
        assert "-mcode-object-version=5" in line


@pytest.mark.parametrize(("major", "ok"), [(5, False), (6, True)])
def test_with_no_runtime_at_hand_its_soname_tells(tmp_path, inspect, major, ok):
    hip = library(tmp_path / f"libamdhip64.so.{major}")
    assert inspect(library(tmp_path / "liba.so", [bundle(["gfx900"], version=6)], links=[hip])).ok == ok


def test_known_bad_kernels_count_only_on_their_target(tmp_path, faults):
    path = library(tmp_path / "liba.so", [bundle(["gfx803", "gfx900"], kernels=["Cijk_KLA_WGM8", "Cijk_KLS"])])
    assert faults(path, "gfx900") == []
    (line,) = faults(path, "gfx803")
    assert line.startswith("warning known-bad-kernels")
    assert "1 such kernel " in line
    assert "--tensile no-asm" in line


@pytest.fixture
def split_library(tmp_path):
    reference = {"kernel_name": "lib/liba.so", "kpack_search_paths": ["../.kpack/blas_@GFXARCH@.kpack"]}
    library(tmp_path / "lib/liba.so", sections={".rocm_kpack_ref": msgpack.packb(reference)})
    return tmp_path


@pytest.mark.parametrize("zstd", [True, False])
def test_a_library_gets_its_code_from_kpack_archives(split_library, inspect, zstd):
    for target in ("gfx900", "gfx1100"):
        contents = {"lib/liba.so#0": [target], "lib/liba.so#1": [target], "lib/other.so#0": [target, "gfx803"]}
        write(split_library, {f".kpack/blas_{target}.kpack": kpack(contents, zstd=zstd)})
    found = inspect(split_library, "gfx1100")
    assert found.findings == ()
    assert [(code.target, code.code_objects) for code in found.files[-1].code] == [("gfx900", 2), ("gfx1100", 2)]
    assert [(each.rule, each.path) for each in inspect(split_library, "gfx803").errors] == [
        ("target-missing", "lib/liba.so")
    ]


def test_a_kpack_archive_that_is_absent_or_from_another_build(split_library, faults):
    assert faults(split_library)[0].startswith("warning index-file-missing liba.so")
    write(split_library, {".kpack/blas_gfx900.kpack": kpack({"lib/other.so#0": ["gfx900"]})})
    assert faults(split_library)[0].startswith("error index-kernel-missing liba.so")


def test_a_directory_is_never_left_and_no_pipe_is_opened(tmp_path, inspect):
    outside = library(tmp_path / "outside/librocblas.so.4", [bundle(["gfx900"])])
    root = write(tmp_path / "root", {"librocblas.so": outside, "librocfft.so": Path("../outside/librocblas.so.4")})
    write(root, {"up": Path(".."), "loop": Path("loop")})
    os.mkfifo(root / "a.hsaco")
    found = inspect(root, "gfx803")
    assert found.files == ()
    assert [(each.rule, each.path) for each in found.warnings] == [
        ("link-leaves-root", "librocblas.so"),
        ("link-leaves-root", "librocfft.so"),
    ]
