"""The branch that keeps a layer norm's first wave from the shared sums, against what LLVM assembles of the change."""

import json

import pytest

from support.device_code import write

KERNEL = """
    .text
    .globl LayerNorm_DT_S
    .p2align 8
    LayerNorm_DT_S: v_cmp_eq_u32_e64 {vcc}, v4, 0
    s_cbranch_vccz 1f
    ds_write_b32 v4, v1; ds_write_b32 v4, v2 offset:4; ds_write_b32 v4, v3 offset:8; {wait}; {barrier}
    s_branch 3f
    1: {barrier}
    2: v_mov_b32 v5, 0
    ds_read_b32 v1, v5; ds_read_b32 v2, v5 offset:4; ds_read_b32 v3, v5 offset:8; {wait}
    3: s_endpgm
    .rodata
    .p2align 6
    .amdhsa_kernel LayerNorm_DT_S
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 8
    .end_amdhsa_kernel
"""
FAULTY = {
    "gfx908": KERNEL.format(vcc="vcc", wait="s_waitcnt lgkmcnt(0)", barrier="s_barrier"),
    "gfx1100": KERNEL.format(vcc="vcc_lo", wait="s_waitcnt lgkmcnt(0)", barrier="s_barrier"),
    "gfx1200": KERNEL.format(vcc="vcc_lo", wait="s_wait_dscnt 0", barrier="s_barrier_signal -1; s_barrier_wait -1"),
}
SOURCES = {
    **{f"{target}/faulty": text for target, text in FAULTY.items()},
    **{f"{target}/wanted": text.replace("s_branch 3f", "s_branch 2f") for target, text in FAULTY.items()},
    "gfx908/other-register": FAULTY["gfx908"].replace("ds_read_b32 v2", "ds_read_b32 v6"),
}


@pytest.fixture(scope="module")
def cases(in_sdk, shipped_mends, tmp_path_factory):
    files = {f"{name}/a.s": text.replace(";", "\n") for name, text in SOURCES.items()}
    files["mends.json"] = json.dumps(shipped_mends("gfx908", "hipblaslt-mean-race"))
    work = write(tmp_path_factory.mktemp("mean"), files)
    script = """cd /work
        for tree in */*/; do
            $(hipconfig --hipclangpath)/clang -target amdgcn-amd-amdhsa -mcpu=${tree%%/*} $tree/a.s -o $tree/before
            cp $tree/before $tree/extop_a.co
            python3 -m binaries mend $tree mends.json >$tree/log 2>&1 || true
        done"""
    done = in_sdk(work, script)
    assert done.exit_code == 0, done.stderr
    return work


@pytest.mark.parametrize("target", FAULTY)
def test_the_first_wave_goes_on_at_the_loads(cases, target):
    mended, wanted = (cases / target / name for name in ("faulty/extop_a.co", "wanted/before"))
    assert mended.read_bytes() == wanted.read_bytes(), (mended.parent / "log").read_text()


@pytest.mark.parametrize(
    ("name", "refusal"), [("wanted", "does not branch past"), ("other-register", "not handed over")]
)
def test_other_code_is_refused_and_left_as_it_is(cases, name, refusal):
    tree = cases / "gfx908" / name
    assert refusal in (tree / "log").read_text()
    assert (tree / "extop_a.co").read_bytes() == (tree / "before").read_bytes()
