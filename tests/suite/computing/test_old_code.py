"""Kernels that ROCm 4.0's compiler made, of code object version 3, launched through that release's interface."""

import re
import subprocess
from pathlib import Path

import pytest

from support import build_image, require_tool
from support.rocm4_wheel import rocm4_libraries

pytestmark = pytest.mark.slow

# The wheel has no runtime, so the image's takes the name of that release's.
SCRIPT = """ln -s /usr/lib/x86_64-linux-gnu/libamdhip64.so.[56] /tmp/libamdhip64.so.4
LD_LIBRARY_PATH=/tmp python3 /programs/cub.py"""


@pytest.fixture(scope="module")
def reduce(emulate, tmp_path_factory):
    wheel = rocm4_libraries(tmp_path_factory.mktemp("wheel"))
    # The library is also a module for Python 3.8, and needs this one of its variables.
    command = [require_tool("gcc"), "-shared", "-nostdlib", "-xc", "-", "-o", wheel / "old-python.so"]
    subprocess.run(command, input=b"int _Py_CheckRecursionLimit;", check=True)
    mounts = ["--mount", f"{wheel}:/wheel", "--mount", f"{Path(__file__).with_name('programs')}:/programs"]
    return lambda **options: emulate(*mounts, "--", "sh", "-ec", SCRIPT, **options)


def test_a_library_of_rocm_4_0_computes_on_the_runtime_of_5_7(reduce):
    run = reduce(image=build_image("--arch", "gfx803", "--rocm", "5.7"))
    given = [number % 101 - 40 for number in range(100_000)]
    assert re.findall(r"^result (\S+)$", run["printed"], re.MULTILINE) == [str(each(given)) for each in (sum, min, max)]
    assert run["status"] == "emulated"


def test_the_runtime_of_6_4_does_not_load_it(reduce):
    run = reduce(exit_code=1)
    assert run["status"] == "failed"
    assert "/wheel/cub.so has code of version 3 for this GPU, which the runtime does not load" in run["reason"]
