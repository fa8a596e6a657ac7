"""gfx803's real libraries on the emulator's caches, against what spy1134/rocm-gfx803 measured on an RX 590.

emulator/tests/test_caches.py has the rows that need no library. Run these with -s for the figures of docs/emulator.md.
"""

import re

import msgpack
import pytest

from support import build_image
from support.damage import TENSILE, files_of

pytestmark = pytest.mark.slow

MIOPEN = "/usr/lib/x86_64-linux-gnu/libMIOpen.so.1"
AS_THE_CARD = "GFXFORGE_GPU_CUS=36"


def wrong(verdicts):
    return sum(verdict == "wrong" for verdict, _ in verdicts)


@pytest.fixture
def refilled(solutions):
    """Has rocBLAS choose the kernel, and gives it new operands in the same memory for each call."""

    def run(image, problem, calls, scatter=0):
        before = f"REFILL=1 {AS_THE_CARD} GFXFORGE_EMULATOR_SCATTER={scatter}"
        verdicts, done = solutions(image, problem + " 0" * calls, before=before)
        assert len(verdicts) == calls
        return verdicts, done

    return run


@pytest.mark.parametrize("problem", ["s NN 16 16 16", "s NN 32 32 32", "s NN 40 800 72"])
def test_small_products_are_wrong_after_the_first_call(refilled, full_image, repaired_image, problem):
    verdicts, run = refilled(full_image, problem, 500)
    scattered = wrong(refilled(full_image, problem, 500, scatter=1)[0])
    print(problem, wrong(verdicts), scattered)
    assert (verdicts[0][0], wrong(verdicts), scattered > 450) == ("right", 499, True)
    assert "stale-cache in kernel Cijk_" in run["reason"]

    verdicts, run = refilled(repaired_image, problem, 20)
    assert (wrong(verdicts), "_KLA_" in verdicts[0][1], run["status"]) == (0, True, "emulated")


def test_large_operands_push_the_lines_out(refilled, full_image):
    verdicts, run = refilled(full_image, "s NN 768 3072 768", 3)
    assert (wrong(verdicts), "_KLA_" in verdicts[0][1], run["status"]) == (0, True, "emulated")


def test_fp64_is_right_only_because_no_assembly_kernel_is_chosen(engine, refilled, solutions, full_image):
    for problem in ("d NN 16 16 16", "d NN 40 800 72", "d TN 512 512 64"):
        verdicts, run = refilled(full_image, problem, 5)
        assert ({"_KLS_" in kernel for _, kernel in verdicts}, wrong(verdicts)) == ({True}, 0)
        assert run["status"] == "emulated"
    (index,) = files_of(engine, full_image, f"{TENSILE}/TensileLibrary_Type_DD_*Ailk_Bljk*Dijk_gfx803.dat").values()
    number = msgpack.unpackb(index)["solutions"][0]["index"] + 1
    _, forced = solutions(full_image, f"d NN 64 64 16 {number} {number}", before="REFILL=1")
    assert "stale-cache in kernel Cijk_Ailk_Bljk_DB_" in forced["reason"]


def test_source_kernels_read_the_lines_that_assembly_kernels_left(solutions, full_image):
    """Schaka/rocm-gfx803 found all 55 solutions of this product wrong at times."""
    verdicts, _ = solutions(full_image, "s NN 40 800 72", before="REFILL=1")
    assert [verdict for verdict, _ in verdicts] == ["right"] + ["wrong"] * 54
    assert sum("_KLS_" in kernel for _, kernel in verdicts[1:]) == 2


def test_reductions_are_wrong_at_recycled_addresses_without_the_bit(emulate, reductions):
    def run(script, exit_code):
        flags = ("--mount", f"{reductions}:/app", "--deadline", 3600, "--", "sh", "-ec")
        printed = emulate(*flags, f"export {AS_THE_CARD}; {script}", exit_code=exit_code)["printed"]
        verdicts = re.findall(r"^(?:recycled|fresh) \d+x\d+ (\w+)$", printed, re.MULTILINE)
        return [verdicts[at : at + 52].count("wrong") for at in range(0, len(verdicts), 52)]

    unmended = f"""sed 's/_3RD_DWORD 0x08/_3RD_DWORD 0x00/' {MIOPEN} >/tmp/unmended.so
        export LD_PRELOAD="$LD_PRELOAD /tmp/unmended.so"
        /app/program recycled; GFXFORGE_EMULATOR_SCATTER=1 /app/program recycled; /app/program fresh"""
    recycled, scattered, fresh = run(unmended, 1)
    print(recycled, scattered, fresh)
    assert recycled > scattered > fresh == 0
    assert run(f'LD_PRELOAD="$LD_PRELOAD {MIOPEN}" /app/program recycled', 0) == [0]


def test_a_reduction_of_rocblas_reads_the_lines_that_a_product_left(emulate, full_image):
    (check,) = emulate("--check", "address-reuse", image=full_image, exit_code=1)["checks"]
    assert re.search(r"stale-cache in kernel \w*rocblas_dot.*of kernel Cijk_.*miss a copy", check["detail"])


def test_llama_cpps_triangular_solve(emulate, default_image, full_image):
    def solve(image, exit_code, scatter=0):
        flags = ("--check", "llama-backend-ops", "--step", "SOLVE_TRI")
        variables = {"GFXFORGE_GPU_CUS": 36, "GFXFORGE_EMULATOR_SCATTER": scatter}
        return emulate(*flags, image=image, exit_code=exit_code, **variables)["checks"][0]

    faulty, sound = solve(full_image, 1), solve(default_image, 0)
    print(faulty["counts"], solve(full_image, 1, scatter=1)["counts"], sound["counts"])
    assert ("stale-cache" in faulty["detail"], sound["status"]) == (True, "emulated")
    assert faulty["counts"]["passed"] < sound["counts"]["passed"]


def image_of_5_7(variant):
    return build_image("--arch", "gfx803", "--rocm", "5.7", "--tensile", variant, "--only", "rocblas")


def test_the_linear_layer_gives_3_for_12_as_it_was_reported(emulate):
    (check,) = emulate("--check", "linear-layer", image=image_of_5_7("full"), exit_code=1)["checks"]
    for step in check["steps"][:2]:
        assert re.search(r"stale-cache in kernel Cijk_.*miss a store of kernel \w*copy_kernel", step["detail"])
        assert step["detail"].endswith("32 of 32 elements are wrong (0-31): element 0 is 3; expected 12")


def test_scattered_it_loses_the_bias_of_the_last_16_outputs_as_it_was_reported(emulate):
    flags = ("--check", "linear-layer", "--step", "training", "--seed", 6)
    run = emulate(*flags, image=image_of_5_7("full"), exit_code=1, GFXFORGE_GPU_CUS=36, GFXFORGE_EMULATOR_SCATTER=1)
    assert run["checks"][0]["detail"].endswith(
        "the bias was lost at step 3 of epoch 1: 16 of 32 elements are wrong (16-31): element 16 is 2; expected 12"
    )


@pytest.mark.parametrize("variant", ["repaired", "no-asm"])
def test_the_cures_make_the_linear_layer_right(emulate, variant):
    run = emulate("--check", "linear-layer,address-reuse,gemm-tiny,gemm-split-k", image=image_of_5_7(variant))
    assert run["status"] == "emulated"
    assert any("_KLA_" in kernel for kernel in run["checks"][0]["kernels"]) == (variant == "repaired")
