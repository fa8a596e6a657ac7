"""Has Clang compile C for a GPU or for the host."""

import ctypes
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from dialect import FLAGS, GPU, GPU_FLAGS, TYPES
from gfxemu import Device

# One of each generation, and those within one that differ in their instructions.
TARGETS = "gfx803 gfx900 gfx906 gfx908 gfx90a gfx942 gfx1010 gfx1030 gfx1100 gfx1151 gfx1201".split()  # noqa: SIM905


def clang(source, output, *flags):
    environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    command = ["clang-19", *FLAGS, *flags, "-xc", "-", "-o", output]
    done = subprocess.run(command, input=TYPES + source, text=True, capture_output=True, env=environment)
    assert done.returncode == 0, done.stderr


@cache
def for_gpu(target, source, *flags):
    with tempfile.NamedTemporaryFile() as file:
        clang(GPU + source, file.name, f"-mcpu={target}", *GPU_FLAGS, *flags)
        return Path(file.name).read_bytes()


@cache
def for_host(source):
    with tempfile.NamedTemporaryFile() as file:
        clang(source, file.name, "-shared", "-fPIC", "-lm")
        return ctypes.CDLL(file.name)


def device_with(body, target="gfx803", **options):
    """Its kernel `k` takes `u32* p`."""
    return Device(target, for_gpu(target, f"KERNEL k(u32* p) {{ {body} }}"), **options)


def words(count=64):
    return np.arange(count, dtype=np.uint32)
