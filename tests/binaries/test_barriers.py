"""The barriers that a mend adds, against what LLVM assembles of the same change."""

import json
import re

import pytest

from support.device_code import write

ISSUES = [f"rocsolver-{name}-race" for name in ("cholesky", "jacobi", "lu", "bisection")] + ["hipblaslt-extop-race"]
# The wait that comes first in a detour, and the barrier.
BARRIERS = {
    "gfx803": ("s_waitcnt 0", "s_barrier"),
    "gfx908": ("s_waitcnt 0", "s_barrier"),
    "gfx1010": ("s_waitcnt 0\ns_waitcnt_vscnt null, 0", "s_barrier"),
    "gfx1100": ("s_waitcnt 0", "s_barrier"),
    "gfx1200": ("s_wait_dscnt 0", "s_barrier_signal -1\ns_barrier_wait -1"),
}
AMAX, CHOLESKY, JACOBI, LU = "AMax_Ti_S", "potf2_kernel_small", "syevj_small_kernel", "getf2_small_kernel"
READ, WRITE, ADD = "ds_read_b32 v1, v0", "ds_write_b32 v0, v1", "v_add_f32 v1, v1, v2"
# SITE is the instruction that moves to the detour.
KERNELS = {
    "Softmax_DT_S": ("s_nop 0; SITE; label_exp: v_exp_f32 v1, v1", "v_sub_f32 v1, v1, v2"),
    AMAX: (
        "s_mov_b32 s15, 4; label_inter: s_lshr_b32 s15, s15, 1; SITE; s_cbranch_scc1 4f; s_cbranch_vccz 3f; "
        f"{WRITE}; BARRIER; s_branch label_inter; 3: BARRIER; {READ}; s_branch label_inter; 4:",
        "s_cmp_eq_u32 s15, 0",
    ),
    # This form of the root takes two words.
    CHOLESKY: (f"3: {READ}; SITE; s_cbranch_execz 4f; {WRITE}; 4: BARRIER; s_cbranch_scc0 3b", "v_sqrt_f32 v1, |v1|"),
    JACOBI: (
        f"{READ}; 3: SITE; s_cbranch_execz 4f; s_nop 1; v_sqrt_f32 v1, v1; {WRITE}; 4: BARRIER; s_cbranch_scc0 3b; "
        "v_sqrt_f32 v1, v1; BARRIER",
        ADD,
    ),
    LU: (f"{WRITE}; BARRIER; 3: {READ}; s_cbranch_scc0 3b; SITE; {WRITE}; BARRIER", ADD),
    "stebz_splitting_kernel": (f"{WRITE}; BARRIER; 3: {READ}; s_cbranch_execnz 3b; SITE; {WRITE}; BARRIER", ADD),
    "stein_kernel": (f"3: {WRITE}; BARRIER; {READ}; SITE; s_cbranch_scc0 3b", ADD),
}
NO_TURNS = "nothing between the read and the write takes turns with the barrier"
NOT_ONE = "a path through the loop has no barrier, or several"
# A kernel, a change to its text, and the refusal.
REFUSED = {
    "other-instruction": (AMAX, "s_cmp_eq_u32 s15, 0", "s_nop 1", "in AMax_Ti_S, the reduction is not the one"),
    "other-kernel": (AMAX, AMAX, "Gelu", "hipblaslt-extop-race matches nothing in extop_*.co"),
    "no-room": (AMAX, ".fill 8", ".fill 3", "no padding is left"),
    "not-padding": (AMAX, "2: ", "2: s_nop 7", "no padding is left"),
    "not-code": (AMAX, "2: ", "2: .long -1", "LLVM cannot decode byte"),
    "path-with-no-barrier": (AMAX, "3: BARRIER", "3:", NOT_ONE),
    "path-with-two-barriers": (AMAX, "3: BARRIER", "3: BARRIER; BARRIER", NOT_ONE),
    "path-around-the-barrier": (AMAX, "3: BARRIER", "3: s_cbranch_execz label_inter; BARRIER", NOT_ONE),
    "path-out-of-the-loop": (AMAX, READ, "s_cbranch_execz 4f", "the loop has another way in or out"),
    "path-into-the-loop": (AMAX, "; 4:", "; 4: s_cbranch_execz 3b", "the loop has another way in or out"),
    "path-around-the-loop": (AMAX, "s_mov_b32", "s_cbranch_execz 4f; s_mov_b32", "not every wave enters the loop"),
    "counter-of-one-wave": (AMAX, READ, "s_mov_b64 s[14:15], vcc", "the loop changes its counter"),
    "counter-from-elsewhere": (AMAX, "s15, 4", "s15, s2", "the reduction is not the one"),
    "softmax-with-a-branch": ("Softmax_DT_S", "s_nop 0", "s_cbranch_execz label_exp", "there is a branch"),
    "two-roots": (CHOLESKY, READ, "v_rsq_f32 v1, v1", "there are 2 square roots"),
    "branch-out": (CHOLESKY, "s_cbranch_execz 4f", "s_cbranch_execz 3b", NO_TURNS),
    "branch-in": (CHOLESKY, READ, "s_cbranch_execz 4f", NO_TURNS),
    "early-end": (CHOLESKY, WRITE, "s_endpgm", NO_TURNS),
    "unknown-jump": (CHOLESKY, WRITE, "s_setpc_b64 s[0:1]", "`s_setpc_b64 s[0:1]` at byte 20 cannot be followed"),
    "jump-out-of-the-kernel": (CHOLESKY, WRITE, "s_cbranch_vccz 100", "where no instruction starts"),
    "rotation-with-no-common-start": (JACOBI, f"3: {ADD}", "3:", NO_TURNS),
    "no-place-after-the-search": (LU, ADD, "", NO_TURNS),
}
# The pivot's row is written behind two branches, each past code that only some lanes run.
SKIPS = f"FIRST; {{skipped}}; 5: {ADD}; SECOND; {WRITE}; 6: BARRIER"
FIRST, SECOND = "s_cbranch_execz 5f", "s_cbranch_execz 6f"


def source(name, body, padding=""):
    return f"""
        .text
        .globl {name}
        .p2align 8
        {name}: {body}
        s_endpgm
        2: {padding}; .fill 8 - (. - 2b) / 4, 4, 0
        .rodata
        .p2align 6
        .amdhsa_kernel {name}
        .amdhsa_next_free_vgpr 4
        .amdhsa_next_free_sgpr 16
        .end_amdhsa_kernel
    """


def faulty(kernel):
    body, site = KERNELS[kernel]
    return source(kernel, body.replace("SITE", site))


def with_detour(kernel, wait):
    body, site = KERNELS[kernel]
    leave = "s_branch 2f; s_nop 0; 1:" if kernel == CHOLESKY else "s_branch 2f; 1:"
    return source(kernel, body.replace("SITE", leave), f"{wait}; BARRIER; {site}; s_branch 1b")


def with_skips(first=FIRST, second=SECOND, skipped="v_mov_b32 v2, v1", place=ADD, padding=""):
    rest = SKIPS.format(skipped=skipped).replace("FIRST", first).replace("SECOND", second).replace(ADD, place)
    return source(LU, f"{READ}; {rest}", padding)


def pairs():
    """By target and name: the kernel, its faulty text, and the text that the mend should make of it."""
    for target, (wait, barrier) in BARRIERS.items():
        for kernel in KERNELS:
            yield (target, kernel), (kernel, faulty(kernel), with_detour(kernel, wait))
        *signal, last = barrier.split("\n")
        yield (target, "in-place"), (LU, with_skips(), with_skips(*signal or [FIRST], last))
    # With no lanes this would still change a scalar register, so the branch past it must stay.
    needed = {"skipped": "v_readfirstlane_b32 s2, v1", "second": "s_cbranch_vccz 6f"}
    detour = {"place": "s_branch 2f; 1:", "padding": f"s_waitcnt 0; BARRIER; {ADD}; s_branch 1b"}
    # The compiler has copied the way to the write, so each copy needs a barrier.
    copied = f"{READ}; s_cbranch_scc0 3f; %s; 5: s_cbranch_execz 6f; 4: {WRITE}; 6: BARRIER; s_endpgm; "
    copied += "3: %s; 7: s_cbranch_execnz 4b; s_branch 6b"
    detours = "; ".join(f"{start}: s_waitcnt 0; BARRIER; {ADD}; s_branch {end}b" for start, end in ((8, 5), (9, 7)))
    mended = source(LU, copied % ("s_branch 8f", "s_branch 9f"), detours)
    yield ("gfx908", "copied"), (LU, source(LU, copied % (ADD, ADD)), mended)
    yield ("gfx908", "needed-branches"), (LU, with_skips(**needed), with_skips(**needed, **detour))


PAIRS = dict(pairs())


@pytest.fixture(scope="module")
def cases(in_sdk, shipped_mends, tmp_path_factory):
    """Each case's tree in `from`, the mended in `to`, and what the mend said. `wanted` has the mended as assembled."""
    given = {("gfx908", name): (kernel, faulty(kernel).replace(a, b)) for name, (kernel, a, b, _) in REFUSED.items()}
    shipped, files = shipped_mends("gfx908", *ISSUES), {}
    for (target, name), (kernel, *texts) in (given | PAIRS).items():
        for side, text in zip(("from", "wanted"), texts, strict=False):
            files[f"{side}/{target}/{name}/a.s"] = text.replace("BARRIER", BARRIERS[target][1]).replace(";", "\n")
        own = [mend | {"files": ["extop_*.co"]} for mend in shipped["mends"] if re.search(mend["kernels"], kernel)]
        files[f"from/{target}/{name}/mends.json"] = json.dumps(shipped | {"mends": own})
    work = write(tmp_path_factory.mktemp("barriers"), files)
    script = """cd /work; set -e
        clang=$(hipconfig --hipclangpath)/clang
        for tree in */gfx*/*; do
            $clang -target amdgcn-amd-amdhsa -mcpu=$(echo $tree | cut -d/ -f2) $tree/a.s -o $tree/extop_a.co
        done
        cp -r from to
        for tree in from/*/*; do
            python3 -m binaries mend to/${tree#from/} $tree/mends.json >$tree.log 2>&1 || echo failed >>$tree.log
        done"""
    done = in_sdk(work, script)
    assert done.exit_code == 0, done.stderr
    return work


@pytest.mark.parametrize(("target", "name"), PAIRS)
def test_the_mended_code_is_what_the_assembler_makes_of_the_same_change(cases, target, name):
    before, after, wanted = (cases / tree / target / name / "extop_a.co" for tree in ("from", "to", "wanted"))
    log = (cases / f"from/{target}/{name}.log").read_text()
    assert before.read_bytes() != after.read_bytes() == wanted.read_bytes(), log
    (listed,) = json.loads((after.parent / "usr/share/gfxforge/mends/library.json").read_text())["mends"]
    changes = [(each["file"], each["kernel"], each["barriers"]) for each in listed["changes"]]
    assert changes == [("/extop_a.co", PAIRS[target, name][0], 2 if name == "copied" else 1)]


@pytest.mark.parametrize("name", REFUSED)
def test_other_code_is_refused_and_left_as_it_is(cases, name):
    log = (cases / f"from/gfx908/{name}.log").read_text()
    assert (REFUSED[name][-1] in log, log.endswith("\nfailed\n")) == (True, True), log
    before, after = (cases / tree / "gfx908" / name / "extop_a.co" for tree in ("from", "to"))
    assert before.read_bytes() == after.read_bytes()
