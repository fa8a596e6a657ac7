"""The names by which a library's host code registers its kernels."""

import subprocess

import pytest

from gfxforge.binaries.errors import Refusal
from gfxforge.binaries.patches import twin
from support import require_tool

MEND = {"kernels": r"(productILb\dE)Lb0E", "put": r"\1Lb1E"}
FAULTY, SOUND, OTHER = "_Z7productILb1ELb0EEvv", "_Z7productILb1ELb1EEvv", "_Z3sumILb1ELb0EEvv"


def program(directory, *names):
    require_tool("cc")
    source = "#include <stdio.h>\nint main(void) {" + "".join(f'puts("{name}");' for name in names) + "}"
    subprocess.run(["cc", "-x", "c", "-", "-o", directory / "program"], input=source, text=True, check=True)
    return directory / "program"


def test_only_the_faulty_name_becomes_its_twins(tmp_path):
    path = program(tmp_path, FAULTY, SOUND, OTHER)
    assert twin.mend(path, MEND) == [{"kernel": FAULTY}]
    assert subprocess.check_output([path], text=True).split() == [SOUND, SOUND, OTHER]


def test_a_kernel_with_no_twin_is_refused(tmp_path):
    with pytest.raises(Refusal, match="no such twin"):
        twin.mend(program(tmp_path, FAULTY, OTHER), MEND)
