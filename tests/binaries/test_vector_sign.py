"""The load that gives an eigenvector its sign, against what LLVM assembles of a zero in its place."""

import json

import pytest

from gfxforge.image.render.mends import Mends
from support.device_code import write

LOAD, WAIT = "global_load_dwordx2 v[4:5], v[2:3], off", "s_waitcnt vmcnt(0)"
# The index comes from LDS. The last load's address is in the same registers, and comes from elsewhere.
KERNEL = f"""
    .text
    .globl stein_kernel
    .p2align 8
    stein_kernel: ds_read_b32 v1, v0
    v_lshlrev_b32 v2, 3, v1
    {LOAD}
    {WAIT}
    v_mov_b32 v2, v0
    global_load_dword v6, v[2:3], off
    s_endpgm
    .rodata
    .p2align 6
    .amdhsa_kernel stein_kernel
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 8
    .end_amdhsa_kernel
"""
SOURCES = {
    "faulty": KERNEL,
    "wanted": KERNEL.replace(LOAD, "v_mov_b32 v4, 0\nv_mov_b32 v5, 0"),
    "two-loads": KERNEL.replace("v_mov_b32 v2, v0", ""),
    "partial-wait": KERNEL.replace(WAIT, "s_waitcnt vmcnt(1)"),
}


@pytest.fixture(scope="module")
def cases(in_sdk, catalog, tmp_path_factory):
    issue = catalog.issues["rocsolver-bisection-race"]
    own = [mend for mend in issue.mends_for("gfx906", catalog.stacks["trixie"], "full") if mend.kind == "vector-sign"]
    (mends,) = Mends("library", tuple((issue.id, mend) for mend in own)).files.values()
    files = {f"{name}/a.s": text for name, text in SOURCES.items()} | {"mends.json": json.dumps(json.loads(mends))}
    work = write(tmp_path_factory.mktemp("sign"), files)
    script = """cd /work
        for tree in */; do
            $(hipconfig --hipclangpath)/clang -target amdgcn-amd-amdhsa -mcpu=gfx906 $tree/a.s -o $tree/before
            cp $tree/before $tree/librocsolver.so
            python3 -m binaries mend $tree mends.json >$tree/log 2>&1 || true
        done"""
    done = in_sdk(work, script)
    assert done.exit_code == 0, done.stderr
    return work


def test_the_load_becomes_a_zero(cases):
    assert (cases / "faulty/librocsolver.so").read_bytes() == (cases / "wanted/before").read_bytes()


@pytest.mark.parametrize(
    ("name", "refusal"),
    [("wanted", "0 loads take"), ("two-loads", "2 loads take"), ("partial-wait", "not followed by a wait for all")],
)
def test_other_code_is_refused_and_left_as_it_is(cases, name, refusal):
    assert refusal in (cases / name / "log").read_text()
    assert (cases / name / "librocsolver.so").read_bytes() == (cases / name / "before").read_bytes()
