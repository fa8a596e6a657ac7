"""The subtraction whose clamp LLVM drops on gfx8, as the real compiler makes it and as LLVM reads its mend."""

import json
import re

import pytest

from gfxforge.image.render.mends import Mends
from support.device_code import write

KERNEL = """
define amdgpu_kernel void @{name}(ptr addrspace(1) %all) section ".text.{name}" {{
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %all, i32 %thread
  %x = load i32, ptr addrspace(1) %own
  %y = {operation}
  store i32 %y, ptr addrspace(1) %own
  ret void
}}
"""
OPERATIONS = {"saturating": "call i32 @llvm.usub.sat.i32(i32 %x, i32 512)", "plain": "sub i32 %x, 512"}


@pytest.fixture(scope="module")
def cases(in_sdk, catalog, tmp_path_factory):
    issue = catalog.issues["gfx803-pytorch-sort"]
    (mends,) = Mends("library", tuple((issue.id, mend) for mend in issue.mends)).files.values()
    files = {"mends.json": json.dumps(json.loads(mends))}
    for name, operation in OPERATIONS.items():
        kernels = (KERNEL.format(name=each, operation=operation) for each in ("rocprim_block_sort_kernel", "other"))
        files[f"{name}/a.ll"] = "".join(kernels)
    work = write(tmp_path_factory.mktemp("saturation"), files)
    script = """cd /work
        llvm=$(hipconfig --hipclangpath)
        for tree in */; do
            $llvm/clang -w -O3 -nogpulib -target amdgcn-amd-amdhsa -mcpu=gfx803 $tree/a.ll -o $tree/libtorch_hip.so
            python3 -m binaries mend $tree mends.json >$tree/log 2>&1 || true
            $llvm/llvm-objdump --disassemble $tree/libtorch_hip.so >$tree/listing
        done"""
    done = in_sdk(work, script)
    assert done.exit_code == 0, done.stderr
    return work


def test_the_operand_is_first_raised_to_the_constant(cases):
    listing = re.sub(r"\s*//.*", "", (cases / "saturating/listing").read_text())
    mended, other = listing.split("<other>:")
    detour = r"v_max_u32_e32 (v\d+), 0x200, v\d+\s+v_subrev_u32_e32 \1, vcc, 0x200, \1\s+s_branch"
    assert (len(re.findall(detour, mended)), mended.count("v_subrev_u32"), mended.count("s_branch")) == (1, 1, 2)
    assert ("v_subrev_u32" in other, "v_max_u32" in other) == (True, False)


def test_a_plain_subtraction_leaves_no_such_trace(cases):
    assert "matches nothing" in (cases / "plain/log").read_text()
