"""Cuts what clang really makes, and has the loader and comgr judge it: right cuts pass and wrong ones do not."""

import shutil
import struct

import pytest
from elftools.elf.elffile import ELFFile

from gfxforge.binaries.cut.tree import cut_tree
from gfxforge.inspect import inspect_path
from support.device_code import write
from support.rocm4_wheel import rocm4_libraries

# HIP's headers would take seconds for each target.
KERNEL = """
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
__attribute__((global)) void NAME(int *out) { *out = __LINE__; }
"""
COMPILE = """
cd /work
clang=$(hipconfig --hipclangpath)/clang++
compile() {
    for name in first second; do
        $clang -x hip -nogpuinc -nogpulib -O1 -fPIC -DNAME=$name -c kernel.hip -o $name.o "$@" \\
            --offload-arch=gfx803 --offload-arch=gfx906:xnack- --offload-arch=gfx906:xnack+ --offload-arch=gfx1030
    done
}
link() { $clang first.o second.o -lamdhip64 -Wl,--build-id "$@"; }
compile
link -shared -o fat/libplain.so
link -shared -o fat/liblld.so -fuse-ld=lld
link -shared -o fat/librelr.so -Wl,-z,pack-relative-relocs
link main.cpp -o fat/program
link main.cpp -o fat/fixed-program -no-pie
for version in 2 3; do
    COMPRESSED_BUNDLE_FORMAT_VERSION=$version compile --offload-compress
    link -shared -o fat/libcompressed$version.so
done
"""
FILES = ["fixed-program", "libcompressed2.so", "libcompressed3.so", "liblld.so", "libplain.so", "librelr.so", "program"]


@pytest.fixture(scope="module")
def fat(in_sdk, tmp_path_factory):
    directory = write(tmp_path_factory.mktemp("clang"), {"kernel.hip": KERNEL, "main.cpp": "int main() {}"})
    (directory / "fat").mkdir()
    done = in_sdk(directory, COMPILE)
    assert done.exit_code == 0, done.stderr
    return directory / "fat"


@pytest.fixture
def work(fat, tmp_path):
    shutil.copytree(fat, tmp_path / "fat")
    assert cut_tree(fat, tmp_path / "cut", "gfx906").left_whole == []
    return tmp_path


VERIFY = "python3 -m binaries verify /work/cut --arch gfx906 --original /work/fat"


def test_inspect_reads_what_clang_writes(fat, catalog):
    found = inspect_path(catalog, fat)
    assert found.ok
    assert all(b"CCOB" + bytes([n]) in (fat / f"libcompressed{n}.so").read_bytes() for n in (2, 3))
    targets = ("gfx803", "gfx906:xnack+", "gfx906:xnack-", "gfx1030")
    assert [(file.path, file.targets, file.compressed) for file in found.files] == [
        (name, targets, "compressed" in name) for name in FILES
    ]


def test_right_cuts_pass(work, in_sdk, catalog):
    assert {file.targets for file in inspect_path(catalog, work / "cut").files} == {("gfx906:xnack+", "gfx906:xnack-")}
    done = in_sdk(work, f"{VERIFY}; /work/cut/program; /work/cut/fixed-program")
    assert done.exit_code == 0, done.stdout + done.stderr
    confirmed = [line.split()[0] for line in done.stdout.splitlines() if "2 wrappers lead to code for gfx906" in line]
    assert confirmed == FILES


def wrong_cuts(path):
    """Each is a set of patches to the cut library, by offset, with the words that must name it."""
    data = path.read_bytes()
    with path.open("rb") as file:
        parsed = ELFFile(file)
        fatbin, wrappers, table, note = map(
            parsed.get_section_by_name, (".hip_fatbin", ".hipFatBinSegment", ".rela.dyn", ".note.gnu.build-id")
        )
        relocations = {each["r_offset"]: (n, each["r_addend"]) for n, each in enumerate(table.iter_relocations())}
        segments = [
            (n, each["p_offset"]) for n, each in enumerate(parsed.iter_segments()) if each["p_type"] == "PT_LOAD"
        ]
        last_segment = parsed["e_phoff"] + 56 * segments[-1][0] + 8
    (first, one), (second, two) = (relocations[wrappers["sh_addr"] + 24 * number + 8] for number in (0, 1))
    first, second = (table["sh_offset"] + 24 * number + 16 for number in (first, second))
    code = data.index(b"\x7fELF", fatbin["sh_offset"])
    quad = struct.Struct("<Q").pack
    return {
        "swapped": ({first: quad(two), second: quad(one)}, "other code for gfx906"),
        "stale-pointer": ({second: quad(fatbin["sh_addr"] + (1 << 20))}, "points outside"),
        "unaligned": ({second: quad(two + 8)}, "4096-byte boundary"),
        "no-bundle": ({fatbin["sh_offset"]: bytes(8)}, "wrapper 0"),
        "variant-lost": ({data.index(b"gfx906:xnack+", fatbin["sh_offset"]): b"gfx908"}, "other code for gfx906"),
        "one-byte": ({code + 15: b"\1"}, "other code for gfx906"),
        "other-target": ({code + 48: b"\x30"}, "gfx908"),
        "build-id": ({note["sh_offset"] + 16: bytes(8)}, "build ID differs"),
        "segment-moved": ({last_segment: quad(segments[-1][1] - 4096)}, "load"),
    }


def test_wrong_cuts_fail(work, in_sdk):
    right = (work / "cut/libplain.so").read_bytes()
    expected = {"lost": "missing", "compressed": "comgr rejects it"}
    for name, (patches, words) in wrong_cuts(work / "cut/libplain.so").items():
        data = bytearray(right)
        for offset, patch in patches.items():
            data[offset : offset + len(patch)] = patch
        write(work, {f"cut/{name}": bytes(data), f"fat/{name}": (work / "fat/libplain.so").read_bytes()})
        expected[name] = words
    shutil.copy(work / "fat/libplain.so", work / "fat/lost")
    data = bytearray((work / "cut/libcompressed2.so").read_bytes())
    start = data.index(b"CCOB") + 40
    data[start : start + 64] = bytes(64)
    write(work, {"cut/compressed": bytes(data)})

    done = in_sdk(work, VERIFY)
    assert done.exit_code == 1
    lines = (done.stdout + done.stderr.replace("gfxforge: error: the cut to gfx906 is wrong: ", "")).splitlines()
    for name, words in expected.items():
        assert any(line.startswith(f"{name}: ") and words in line for line in lines), (name, lines)
    assert not any(line.startswith(f"{name}: ") for line in lines for name in FILES)


# No comgr of today reads bundles of this age. So this takes the place of HIP 4.0, and prints the code that it is given.
RUNTIME_4_0 = r"""
#include <stdio.h>
#include <string.h>
void* __hipRegisterFatBinary(const char** wrapper) {
    const char *bundle = wrapper[1], *entry = bundle + 32, name[] = "hip-amdgcn-amd-amdhsa-gfx803";
    for (long left = *(const long*)(bundle + 24); left; left--) {
        long place[3];
        memcpy(place, entry, sizeof place);
        if (!memcmp(entry + sizeof place, name, sizeof name - 1)) fwrite(bundle + place[0], 1, place[1], stdout);
        entry += sizeof place + place[2];
    }
    return 0;
}
"""
# Whatever else a library wants of HIP and of Python 3.8 gets an empty body.
LOAD_EACH = r"""
cd /work
nm -D --undefined-only fat/*.so | sed -nE 's/.* U (_*(hip|Py)[A-Za-z0-9_]*).*/\1/p' | sort -u |
    awk '!/RegisterFatBinary/ { print "long " $1 "() { return 0; }" }' >absent.c
gcc -shared -fPIC runtime.c absent.c -o libamdhip64.so.4
for library in fat/*.so cut/*.so; do
    LD_LIBRARY_PATH=. LD_BIND_NOW=1 LD_PRELOAD=$library /bin/true >$library.code
done
"""


def test_libraries_of_rocm_4_0_are_cut_though_nothing_in_them_is_aligned(in_sdk, catalog, tmp_path):
    report = cut_tree(rocm4_libraries(tmp_path / "fat"), tmp_path / "cut", "gfx803")
    assert (report.left_whole, len(report.targets)) == ([], 9)
    assert report.bytes_after < report.bytes_before / 4
    found = inspect_path(catalog, tmp_path / "cut")
    assert [(file.path, file.targets) for file in found.files] == [("cub.so", ("gfx803",)), ("thrust.so", ("gfx803",))]
    done = in_sdk(write(tmp_path, {"runtime.c": RUNTIME_4_0}), LOAD_EACH)
    assert (done.exit_code, done.stderr) == (0, "")
    for name in ("cub.so.code", "thrust.so.code"):
        code = (tmp_path / "cut" / name).read_bytes()
        assert (code[:4], code == (tmp_path / "fat" / name).read_bytes()) == (b"\x7fELF", True)
