"""Wheels, .debs and tar archives, sound and hostile."""

import lzma
import struct
import tarfile
import zipfile
import zlib
from pathlib import Path

import pytest
import zstandard

from gfxforge.base.errors import BadInput
from support.device_code import (
    PACKERS,
    ar,
    bundle,
    code_object,
    compressed,
    deb,
    lazy_tensile,
    tar,
    wheel,
    write,
    zeros,
)

FILES = {f"lib/rocblas/library/{name}": data for name, data in lazy_tensile("gfx900").items()}

NESTED_LISTS = b"\x82\xa9solutions\x90\xa7library\x81\xa1x\xdc\x01\x00" + (b"\xdc\xff\xff" + b"\x90" * 0xFFFF) * 256


@pytest.fixture
def saved(tmp_path):
    return lambda data, name="input": write(tmp_path, {name: data}) / name


@pytest.mark.parametrize("packer", PACKERS)
def test_an_archive_is_judged_as_its_unpacked_tree_is(tmp_path, saved, inspect, packer):
    moved = "lib/rocblas/library/Kernels.so-000-gfx900.hsaco"
    files = FILES | {"lib/helpers.bin": FILES[moved], moved: Path("../../helpers.bin"), "big": bytes(3 << 20)}
    del files[next(name for name in files if name.endswith("fallback.dat"))]
    unpacked = inspect(write(tmp_path / "tree", files), "gfx900")
    packed = inspect(saved(PACKERS[packer](files)), "gfx900")
    assert [finding.rule for finding in packed.findings] == ["index-file-missing"]
    assert (packed.files, packed.findings) == (unpacked.files, unpacked.findings)


@pytest.mark.parametrize("compress", [lzma.compress, zstandard.compress])
def test_several_compressed_streams_in_a_row(saved, inspect, compress):
    plain = tar(FILES)
    assert len(inspect(saved(compress(plain[:2000]) + compress(plain[2000:])), "gfx900").files) == len(FILES)


@pytest.mark.parametrize("packer", PACKERS)
@pytest.mark.parametrize("share", [0, 0.01, 0.3, 0.6])
def test_a_cut_off_archive_is_refused(saved, inspect, packer, share):
    data = PACKERS[packer](FILES)
    with pytest.raises(BadInput, match="cut off"):
        inspect(saved(data[: int(len(data) * share)], "input.whl"))


def test_a_tar_that_is_cut_or_damaged_between_members_is_refused(saved, inspect):
    data = tar({"a": b"x", "b": b"y"})
    for damaged in (data[:1024], data[:1024] + b"?" + data[1025:]):
        with pytest.raises(BadInput, match="damaged or cut off"):
            inspect(saved(damaged))


@pytest.mark.parametrize("packer", ["wheel", "deb-gz", "tar-"])
@pytest.mark.parametrize(
    "files",
    [
        {"../evil": b""},
        {"a/../../evil": b""},
        {"/evil": b""},
        {"a/link": Path("../../evil")},
        {"link": Path("/evil"), "link/file": b""},
    ],
)
def test_paths_and_links_that_leave_the_root_are_refused(saved, inspect, packer, files):
    with pytest.raises(BadInput, match="leaves the archive's root"):
        inspect(saved(PACKERS[packer](files)))


def test_an_absolute_link_in_a_package_means_the_packages_root(tmp_path, saved, inspect):
    real = write(tmp_path, {"real": code_object("gfx803")}) / "real"
    assert inspect(saved(deb({"a_gfx900.hsaco": real}))).ok
    assert not inspect(saved(deb({"a_gfx900.hsaco": real, str(real)[1:]: real.read_bytes()}))).ok


def header(size, kind=tarfile.REGTYPE):
    info = tarfile.TarInfo("member")
    info.size, info.type = size, kind
    return info.tobuf(tarfile.GNU_FORMAT)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (zstandard.compress(header(1 << 40)), "expands past the limit"),
        (zstandard.compress(tar({"a": b""})) + zeros(400), "expands past the limit"),
        (zstandard.compress(header(1 << 27, tarfile.XHDTYPE)) + zeros(128), "headers take more than"),
        (
            wheel({"a": b"x"}).replace(struct.pack("<II", 3, 1), struct.pack("<II", 3, 1 << 31)),
            "expands past the limit",
        ),
        (wheel({"a": b"x"}, zipfile.ZIP_BZIP2), "compressed by method 12"),
        (ar({"debian-binary": b"2.0\n"}), "damaged"),
        (header(-512) + bytes(2048), "damaged"),
        (tar({"manifest.json": b"[]", "1/layer.tar": b""}), "is a saved image"),
    ],
    ids=range(8),
)
def test_absurd_archives_are_refused(saved, inspect, data, reason):
    with pytest.raises(BadInput, match=reason):
        inspect(saved(data))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.co", b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", 1 << 60)),
        ("a.co", b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<QQQQ", 1, 0, 0, 1 << 60)),
        ("a.co", compressed(bundle(["gfx803"]), 3, claimed_size=1 << 50)),
        ("a.co", compressed(bundle(["gfx803"]), 3, claimed_size=1 << 31)),
        ("a.co", compressed(bundle(["gfx803"]) + bytes(1 << 24), claimed_size=len(bundle(["gfx803"])))),
        ("a.co", b"".join(bundle({f"gfx{number}": b""}, alignment=1) for number in range(1000, 1300))),
        ("TensileLibrary.dat", b"\x82\xa9solutions\xdd\xff\xff\xff\xff"),
        ("TensileLibrary.dat.zlib", zlib.compress(NESTED_LISTS)),
        ("TensileLibrary.yaml", b"[" * 1000),
        ("TensileLibrary.yaml", b"- &0 [x]\n" + b"".join(b"- &%d [*%d, *%d]\n" % (n + 1, n, n) for n in range(64))),
    ],
    ids=range(10),
)
def test_absurd_files_are_refused(saved, inspect, name, data):
    assert [finding.rule for finding in inspect(saved(data, name)).errors] == ["over-limit"]
