"""The barriers that the cutter adds, against what LLVM assembles of the same detour."""

import json
import re

import pytest

from device_code import write

BARRIERS = dict.fromkeys(("gfx803", "gfx908", "gfx1010", "gfx1100"), "s_barrier")
BARRIERS["gfx1200"] = "s_barrier_signal -1\ns_barrier_wait -1"
CHOLESKY = "potf2_kernel_small"
# What stands before the place, the instruction there, and what follows.
KERNELS = {
    "Softmax_DT_S": ("s_nop 0", "v_sub_f32 v1, v1, v2", "label_exp: v_exp_f32 v1, v1"),
    "AMax_Ti_S": ("label_inter: s_lshr_b32 s15, s15, 1", "s_cmp_eq_u32 s15, 0", "s_cbranch_scc0 label_inter"),
    # This form of the root takes two words.
    CHOLESKY: ("3: s_nop 0", "v_sqrt_f32 v1, |v1|", "ds_write_b32 v0, v1\n{barrier}\ns_cbranch_scc0 3b"),
}
NOT_STRAIGHT = "the square root is not in one straight run with a barrier"
REFUSED = {
    "other-instruction": ({"place": "s_nop 1"}, "in AMax_Ti_S, the reduction is not the one that is known"),
    "other-kernel": ({"name": "Gelu"}, "hipblaslt-extop-race matches nothing in extop_*.co"),
    "no-room": ({"padding": ".fill 2, 4, 0"}, "no padding is left"),
    "not-padding": ({"padding": "s_nop 7\n.fill 8, 4, 0"}, "no padding is left"),
    "not-code": ({"padding": ".long -1"}, "LLVM cannot decode byte 16"),
    "softmax-with-a-branch": ({"kernel": "Softmax_DT_S", "padding": "s_branch 1b"}, "there is a branch"),
    "two-roots": ({"kernel": CHOLESKY, "place": "v_sqrt_f32 v1, v1\nv_rsq_f32 v1, v1"}, "there are 2 square roots"),
    "branch-out": ({"kernel": CHOLESKY, "place": "v_sqrt_f32 v1, v1\ns_cbranch_vccz 3b"}, NOT_STRAIGHT),
    "branch-in": ({"kernel": CHOLESKY, "place": "s_cbranch_execz 1f\nv_sqrt_f32 v1, v1"}, NOT_STRAIGHT),
}


def source(kernel="AMax_Ti_S", *, name=None, place=None, padding=".fill 5, 4, 0", barrier="s_barrier"):
    before, there, after = (part.format(barrier=barrier) for part in KERNELS[kernel])
    name = name or kernel
    return f"""
        .text
        .globl {name}
        .p2align 8
        {name}: {before}
        {place or there}
        1: {after}
        s_endpgm
        2: {padding}
        .rodata
        .p2align 6
        .amdhsa_kernel {name}
        .amdhsa_next_free_vgpr 4
        .amdhsa_next_free_sgpr 16
        .end_amdhsa_kernel
    """


@pytest.fixture(scope="module")
def cases(in_sdk, shipped_mends, tmp_path_factory):
    """Each case's tree in `from`, its cut in `to`, and what the cutter said. `wanted` has the mended as assembled."""
    sources = {f"from/gfx908/{name}": source(**options) for name, (options, _) in REFUSED.items()}
    for target, barrier in BARRIERS.items():
        for kernel, (_, there, _) in KERNELS.items():
            detour = f"{barrier}\n{there}\ns_branch 1b\n.fill 5 - (. - 2b) / 4, 4, 0"
            sources[f"from/{target}/{kernel}"] = source(kernel, barrier=barrier)
            place = "s_branch 2f" + "\ns_nop 0" * (kernel == CHOLESKY)
            sources[f"wanted/{target}/{kernel}"] = source(kernel, place=place, padding=detour, barrier=barrier)
    work = write(tmp_path_factory.mktemp("barriers"), {f"{name}/a.s": text for name, text in sources.items()})
    wanted = shipped_mends("gfx908", "hipblaslt-extop-race", "rocsolver-cholesky-race")
    kernels = {f"from/gfx908/{name}": options.get("kernel", "AMax_Ti_S") for name, (options, _) in REFUSED.items()}
    for tree in (name for name in sources if name.startswith("from/")):
        own = [mend for mend in wanted["mends"] if re.search(mend["kernels"], kernels.get(tree, tree))]
        own = [mend | {"files": ["extop_*.co"]} for mend in own]
        (work / tree / "mends.json").write_text(json.dumps(wanted | {"mends": own}))
    script = """cd /work; set -e
        for tree in */gfx*/*; do
            target=$(echo $tree | cut -d/ -f2)
            $(hipconfig --hipclangpath)/clang -target amdgcn-amd-amdhsa -mcpu=$target $tree/a.s -o $tree/extop_a.co
        done
        cp -r from to
        for tree in from/*/*; do
            python3 -m binaries mend to/${tree#from/} $tree/mends.json >$tree.log 2>&1 || echo failed >>$tree.log
        done"""
    done = in_sdk(work, script)
    assert done.exit_code == 0, done.stderr
    return work


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("target", BARRIERS)
def test_the_mended_code_is_what_the_assembler_makes_of_a_detour(cases, target, kernel):
    before, after, wanted = (cases / tree / target / kernel / "extop_a.co" for tree in ("from", "to", "wanted"))
    assert before.read_bytes() != after.read_bytes() == wanted.read_bytes()
    (listed,) = json.loads((after.parent / "usr/share/gfxforge/mends/library.json").read_text())["mends"]
    assert [(each["file"], each["kernel"]) for each in listed["changes"]] == [("/extop_a.co", kernel)]


@pytest.mark.parametrize("name", REFUSED)
def test_other_code_is_refused_and_left_as_it_is(cases, name):
    log = (cases / f"from/gfx908/{name}.log").read_text()
    assert (REFUSED[name][1] in log, log.endswith("\nfailed\n")) == (True, True), log
    before, after = (cases / tree / "gfx908" / name / "extop_a.co" for tree in ("from", "to"))
    assert before.read_bytes() == after.read_bytes()
