"""Split-K products on gfx803, which were reported right on the first call only, and blamed on their workspace."""

import msgpack
import pytest

from support import build_image
from support.damage import TENSILE, files_of

REPORTED = "s NN 40 800 72"
# Tensile's globalAccumulation: the workgroups add into C, or each writes a part of the workspace of its own.
INTO_C, OWN_PARTS = 0, 2


def split_solutions(engine, image, types="*"):
    indexes = files_of(engine, image, f"{TENSILE}/TensileLibrary_Type_{types}_*.dat").values()
    solutions = (solution for index in indexes for solution in msgpack.unpackb(index)["solutions"])
    return [solution for solution in solutions if solution["sizeMapping"]["globalSplitU"] > 1]


def accumulations(solutions):
    return {solution["sizeMapping"]["globalAccumulation"] for solution in solutions}


def test_the_default_image_adds_into_no_workspace(engine, default_image):
    assert accumulations(split_solutions(engine, default_image)) == {OWN_PARTS}
    assert split_solutions(engine, default_image, "SS") == []


def test_what_the_workspace_held_does_not_matter(solutions, default_image):
    verdicts, run = solutions(default_image, "hs NN 40 72 800 0 0 0", "hs NT 40 72 800", before="REFILL=1")
    assert sum("_GSU3_" in kernel for _, kernel in verdicts) > 5
    assert ({verdict for verdict, _ in verdicts}, run["status"]) == ({"right"}, "emulated")


@pytest.mark.slow
def test_the_reported_kernels_have_no_workspace_and_read_stale_lines(engine, solutions, full_image):
    split = split_solutions(engine, full_image, "SS")
    assert accumulations(split) == {INTO_C}
    assert {solution["sizeMapping"]["workspaceSizePerElemC"] for solution in split} == {0}

    verdicts, run = solutions(full_image, f"{REPORTED} 0 0 0", before="REFILL=1")
    assert [verdict for verdict, _ in verdicts] == ["right", "wrong", "wrong"]
    assert ("_GSU4_" in verdicts[0][1], "stale-cache" in run["reason"]) == (True, True)


@pytest.mark.slow
def test_each_of_them_is_right_once_it_is_repaired(solutions, repaired_image):
    verdicts, run = solutions(repaired_image, REPORTED, "s NN 40 72 800 0 0 0", before="REFILL=1")
    assert sum("_GSU1_" not in kernel for _, kernel in verdicts) > 30
    assert ({verdict for verdict, _ in verdicts}, run["status"]) == ({"right"}, "emulated")


@pytest.mark.slow
@pytest.mark.parametrize("target", ["gfx900", "gfx906", "gfx908", "gfx90a", "gfx942"])
def test_the_check_reaches_such_kernels_on_rocm_7(emulate, target):
    image = build_image("--arch", target, "--rocm", "7.2", "--only", "rocblas")
    (check,) = emulate("--check", "gemm-split-k", image=image)["checks"]
    assert (check["status"], check["required"]) == ("emulated", True)
    assert any("PostGSU" in kernel for kernel in check["kernels"])
