"""Occupancy against LLVM's own, which it writes into a kernel's assembly."""

import re
import shutil
import subprocess

import pytest

from gfxforge.host.virtual_gpu import VirtualCard
from gfxforge.suite.occupancy import Needs, occupancy
from support import unavailable

KERNEL = """
__attribute__((amdgpu_flat_work_group_size(256, 256))) __kernel void k{vgprs}_{lds}(__global int* out) {{
    __local volatile char lds[{lds}];
    lds[*out] = 1;
    __asm__ volatile("" ::: "v{last}");
}}
"""
CASES = [(vgprs, lds) for vgprs in (24, 41, 97, 129, 256) for lds in (4, 20000, 40000)]


@pytest.mark.heavy
@pytest.mark.parametrize("arch", ["gfx803", "gfx908", "gfx90a", "gfx1010", "gfx1030", "gfx1100", "gfx1102", "gfx1200"])
def test_as_llvm_has_it(catalog, arch):
    clang = shutil.which("clang-19") or unavailable("clang-19 is not installed")
    source = "".join(KERNEL.format(vgprs=vgprs, last=vgprs - 1, lds=lds) for vgprs, lds in CASES)
    command = [clang, "-target", "amdgcn-amd-amdhsa", f"-mcpu={arch}", "-nogpulib", "-x", "cl", "-S", "-o", "-", "-"]
    assembly = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout
    card = VirtualCard.of(catalog.targets[arch], catalog)
    ours = [occupancy(Needs(256, card.target.wave_size, lds, vgprs, 16), card) for vgprs, lds in CASES]
    assert ours == list(map(int, re.findall(r"; Occupancy: (\d+)", assembly)))
