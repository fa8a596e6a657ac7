"""Builds emulator/ with CMake, and runs its own tests under ASan and UBSan."""

import os
import subprocess
import sys

import pytest

from support import CHECKOUT, require_tool


@pytest.mark.heavy
@pytest.mark.parametrize(
    "vectors",
    ["", *(pytest.param(each, marks=pytest.mark.slow) for each in ("avx2", "plain"))],
    ids=lambda x: x or "widest",
)
def test_the_emulators_own_tests_pass(vectors, request):
    for tool in ("cmake", "clang-19", "ld.lld-19"):
        require_tool(tool)
    build = request.config.cache.mkdir(f"emulator-{vectors}")
    options = [f"-DGFXEMU_VECTORS={vectors}", "-DGFXEMU_SANITIZE=ON", f"-DPython_EXECUTABLE={sys.executable}"]
    for command in (
        ["cmake", "-S", CHECKOUT / "emulator", "-B", build, *options],
        ["cmake", "--build", build, "--parallel", str(os.cpu_count())],
        ["ctest", "--test-dir", build, "--output-on-failure", "--no-tests=error"],
    ):
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-8000:]
