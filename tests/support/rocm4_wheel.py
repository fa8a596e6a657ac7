"""CuPy's wheel for ROCm 4.0, which that release's own compiler made. PyPI has no other library of that age."""

import hashlib
import subprocess
import sys
import zipfile

from support import unavailable

REQUIREMENT = "cupy-rocm-4-0==10.6.0"
SHA256 = "94ef68becc9a096e971ea507da03b78597990a22fab876da3587a5c52f78d5f5"


def rocm4_libraries(directory):
    """Writes its two libraries with device code into `directory` as cub.so and thrust.so."""
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
    command += ["--python-version=3.8", "--platform=manylinux1_x86_64", "--dest", directory, REQUIREMENT]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        unavailable(f"{REQUIREMENT} cannot be downloaded: {done.stderr[-300:]}")
    (wheel,) = directory.glob("*.whl")
    assert hashlib.sha256(wheel.read_bytes()).hexdigest() == SHA256
    with zipfile.ZipFile(wheel) as archive:
        for name in ("cub", "thrust"):
            (directory / f"{name}.so").write_bytes(archive.read(f"cupy/cuda/{name}.cpython-38-x86_64-linux-gnu.so"))
    wheel.unlink()
    return directory
