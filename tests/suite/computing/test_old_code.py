"""Kernels that ROCm 4.0's compiler made, of code object version 3, launched through that release's interface."""

import re
import subprocess
from pathlib import Path

import pytest

from support import require_tool
from support.rocm4_wheel import rocm4_libraries

# The wheel has no runtime, so the image's takes the name of that release's.
SCRIPT = """ln -s /usr/lib/x86_64-linux-gnu/libamdhip64.so.6 /tmp/libamdhip64.so.4
LD_LIBRARY_PATH=/tmp python3 /programs/cub.py"""


@pytest.mark.slow
def test_a_library_of_rocm_4_0_computes_on_the_emulator(emulate, tmp_path):
    # The library is also a module for Python 3.8, and needs this one of its variables.
    command = [require_tool("gcc"), "-shared", "-nostdlib", "-xc", "-", "-o", tmp_path / "old-python.so"]
    subprocess.run(command, input=b"int _Py_CheckRecursionLimit;", check=True)
    programs = Path(__file__).with_name("programs")
    mounts = ["--mount", f"{rocm4_libraries(tmp_path)}:/wheel", "--mount", f"{programs}:/programs"]
    run = emulate(*mounts, "--", "sh", "-ec", SCRIPT)
    given = [number % 101 - 40 for number in range(100_000)]
    assert re.findall(r"^result (\S+)$", run["printed"], re.MULTILINE) == [str(each(given)) for each in (sum, min, max)]
    assert run["status"] == "emulated"
