"""Archives and compressed files inside the input."""

import bz2
import gzip
import lzma

import pytest
import zstandard

from gfxforge.base.errors import BadInput
from gfxforge.inspect.reading.limits import MAX_DEPTH, MAX_INNER_ARCHIVES
from support.device_code import PACKERS, bundle, code_object, lazy_tensile, tar, wheel, write, zeros

FILES = lazy_tensile("gfx900")
CODE = {"lib/kernels.bin": bundle(["gfx900"])}
COMPRESSORS = {"gz": gzip.compress, "xz": lzma.compress, "zst": zstandard.compress, "bz2": bz2.compress}


def found(inspection):
    return [(each.severity, each.rule, each.path) for each in inspection.findings]


@pytest.fixture(params=["directory", "wheel", "tar-gz", "deb-xz"])
def holding(request, tmp_path):
    """An input that holds these files."""
    if request.param == "directory":
        return lambda files: write(tmp_path, files)
    return lambda files: write(tmp_path, {"outer": PACKERS[request.param](files)}) / "outer"


@pytest.mark.parametrize("packer", ["wheel", "deb-zst", "tar-", "tar-zst"])
def test_an_inner_archive_is_judged_whatever_its_name(holding, inspect, packer):
    path = holding({"a/inner": PACKERS[packer](CODE), "z": b"after it"})
    assert found(inspect(path, "gfx803")) == [("error", "target-missing", "a/inner!/lib/kernels.bin")]
    sound = inspect(path, "gfx900")
    assert (found(sound), sound.files_with_code) == ([], 1)


def test_a_conda_package(tmp_path, inspect):
    parts = {"metadata.json": b"{}", "info-a-1.tar.zst": tar({"info/files": b""}, "zst")}
    write(tmp_path, {"a-1.conda": wheel(parts | {"pkg-a-1.tar.zst": tar(CODE, "zst")})})
    assert found(inspect(tmp_path / "a-1.conda", "gfx803")) == [
        ("error", "target-missing", "pkg-a-1.tar.zst!/lib/kernels.bin")
    ]
    assert found(inspect(tmp_path, "gfx803"))[0][2] == "a-1.conda!/pkg-a-1.tar.zst!/lib/kernels.bin"


def test_one_package_does_not_stand_in_for_another(holding, inspect):
    lacking = {name: data for name, data in FILES.items() if not name.endswith("fallback.dat")}
    ((_, rule, path),) = found(inspect(holding({"a.whl": wheel(FILES), "b.whl": wheel(lacking)}), "gfx900"))
    assert (rule, path.partition("!")[0]) == ("index-file-missing", "b.whl")


def test_no_device_code_is_said_once_if_all_was_read(holding, inspect):
    path = holding({"a.whl": wheel({"a.py": b""}), "b.whl": wheel({}), "page.1.gz": gzip.compress(b"text")})
    assert found(inspect(path)) == [("note", "no-device-code", ".")]


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.whl", wheel(CODE)[:-30], "damaged or cut off"),
        ("a.whl", b"", "empty, cut off"),
        ("a.tar.gz", tar({"../evil": b""}, "gz"), "leaves the archive's root"),
        ("a.hsaco.gz", gzip.compress(code_object("gfx900"))[:-20], "damaged or cut off"),
        ("a.rpm", b"\xed\xab\xee\xdb" + bytes(99), "does not read RPM"),
        ("a.7z", b"7z\xbc\xaf\x27\x1c", "does not read 7z"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_is_named(holding, inspect, name, data, reason):
    inspection = inspect(holding({name: data}), "gfx803")
    assert found(inspection) == [("warning", "archive-unread", name)]
    assert reason in inspection.findings[0].message


def test_the_limits_hold_for_inner_archives(tmp_path, inspect):
    nested = wheel(CODE)
    for _ in range(MAX_DEPTH):
        nested = wheel({"a.zip": nested})
    many = {f"{number}.zip": wheel({}) for number in range(MAX_INNER_ARCHIVES + 1)}
    bomb = zstandard.compress(code_object("gfx900")) + zeros(400)
    inputs = {"depth of": {"a.zip": nested}, "1,000 archives": many, "expands past": {"a.zst": bomb}}
    for reason, files in inputs.items():
        (finding,) = inspect(write(tmp_path / reason, files)).findings
        assert (finding.rule, reason in finding.message) == ("archive-unread", True)


def test_in_a_root_file_system_only_what_is_installed_counts(tmp_path, inspect):
    write(tmp_path, {"lib64/ld-linux-x86-64.so.2": b"", "cache/a.whl": wheel(CODE), "k.bin": bundle(["gfx803"])})
    (note,) = inspect(tmp_path, "gfx803").findings
    assert (note.severity, note.rule, "cache/a.whl" in note.message) == ("note", "archive-unread", True)


@pytest.mark.parametrize("suffix", COMPRESSORS)
@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("k.hsaco", code_object("gfx900")),
        ("a.whl", wheel(CODE)),
        ("TensileLibrary_lazy_gfx900.dat", FILES["TensileLibrary_lazy_gfx900.dat"]),
    ],
    ids=["code", "wheel", "index"],
)
def test_a_compressed_file_is_read(tmp_path, inspect, suffix, name, data):
    path = write(tmp_path, {f"{name}.{suffix}": COMPRESSORS[suffix](data)}) / f"{name}.{suffix}"
    assert found(inspect(path, "gfx900")) == []
    for given in [path] if name.endswith(".dat") else [path, tmp_path]:
        assert [each.rule for each in inspect(given, "gfx803").errors] == ["target-missing"]


def test_compressed_text_is_refused_as_text_is(tmp_path, inspect):
    with pytest.raises(BadInput, match="in no format"):
        inspect(write(tmp_path, {"log.gz": gzip.compress(b"text")}) / "log.gz")
