"""Damaged Tensile files that a card's loader would refuse, or the card choke on."""

import re

import pytest

from support import gfxforge_json
from support.damage import F32_CODE, changed_image, damaged_image, files_of

FILE = r"TensileLibrary_Type_SS_\w+_gfx803\.hsaco"
CASES = [
    ("text-zeroed", f"{FILE} has zeros for the code of kernel "),
    ("descriptors-zeroed", f"{FILE} has a blank descriptor for kernel "),
    ("entry-outside", f"{FILE} has no code at the entry point of kernel "),
    ("note-zeroed", f"{FILE} has no metadata for kernel "),
    ("no-program-headers", f"{FILE} has no segment to load"),
    ("version-9", f"{FILE} is of code object version 9, and this runtime reads up to 6"),
    ("flags-zero", f"{FILE} names no processor"),
    ("flags-of-gfx900", f"{FILE} has no code for gfx803, only for gfx900"),
    ("more-arguments", r"kernel Cijk_\w+ was launched with 116 bytes of arguments, and takes 100"),
    ("cut-short", f"{FILE} is cut short"),
    ("note-garbled", f"{FILE} has malformed metadata"),
    ("one-undescribed", f"{FILE} has no metadata for kernel "),
    ("kernels-renamed", "no loaded module has the kernel Cijk_"),
]
# More kinds than support.damage has. The notes come first in a file.
IN_CODE = {
    "cut-short": lambda data: data[: len(data) * 9 // 10],
    "note-garbled": lambda data: data.replace(b"\xaeamdhsa.kernels", b"\xc1amdhsa.kernels"),
    "one-undescribed": lambda data: data.replace(b".kd", b".kx", 1),
    "kernels-renamed": lambda data: data.replace(b"Cijk_A", b"Cijk_X"),
}


def damaged(engine, image, kind):
    if kind not in IN_CODE:
        return damaged_image(engine, image, kind)
    files = files_of(engine, image, F32_CODE)
    return changed_image(engine, image, {path: IN_CODE[kind](data) for path, data in files.items()})


@pytest.mark.parametrize(
    ("kind", "named"),
    [pytest.param(*case, marks=[pytest.mark.slow] * (number > 1)) for number, case in enumerate(CASES)],
)
def test_the_damage_is_named_first(engine, default_image, kind, named):
    with damaged(engine, default_image, kind) as image:
        flags = ["--image", image, "--check", "rocblas-gemm", "--step", "f32 NN *"]
        (run,) = gfxforge_json("rehearse", *flags, exit_code=1)["runs"]
    assert run["status"] == "failed"
    assert re.match(rf"rocblas-gemm: f32 NN 96x80x64: \S*{named}", run["reason"]), run["reason"]
