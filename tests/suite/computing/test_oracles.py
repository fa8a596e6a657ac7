"""The emulator against what we did not write: a real card's results, and llama.cpp's tests."""

import json
import re
from collections import Counter, defaultdict

import msgpack
import pytest

from support import gfxforge
from support.damage import TENSILE, files_of
from support.sample_hosts import sample_host


def tally(verdicts):
    def kind(kernel):
        return f"assembly, {re.search(r'WGM[0-9]+', kernel)[0]}" if "_KLA_" in kernel else "source"

    return Counter((kind(kernel), verdict) for verdict, kernel in verdicts)


def test_the_tuned_solutions_fare_as_on_a_real_rx_470(solutions, full_image):
    """Schaka/rocm-gfx803 reports 39 of 39, 0 of 14 and 2 of 2."""
    verdicts, _ = solutions(full_image, "s NN 150 140 75")
    assert tally(verdicts) == {("assembly, WGM1", "right"): 39, ("assembly, WGM8", "wrong"): 14, ("source", "right"): 2}


def test_full_is_wrong_at_the_linear_layer(emulate, full_image):
    run = emulate("--check", "linear-layer", image=full_image, exit_code=1)
    assert (run["status"], run["checks"][0]["status"]) == ("failed", "wrong")
    assert "is 10; expected 12" in run["reason"]


def test_build_and_run_name_the_faults_that_full_keeps(full_image, tmp_path):
    selectors = ("--arch", "gfx803", "--tensile", "full", "--results", tmp_path / "results")
    host = {"GFXFORGE_HOST_ROOT": str(sample_host("rx580", tmp_path, devices=True))}
    built = gfxforge("build", *selectors, "--no-check")
    ran = gfxforge("run", *selectors, "--", "true", env=host, cwd=tmp_path, input="")
    for said in (built.stdout, ran.stderr):
        assert "Known faults of gfx803" in said
        assert "leave stale cache lines" in said


@pytest.mark.slow
def test_the_repair_makes_all_of_them_right(solutions, repaired_image):
    verdicts, run = solutions(repaired_image, "s NN 150 140 75")
    assert tally(verdicts) == {("assembly, WGM1", "right"): 39, ("assembly, WGM8", "right"): 14, ("source", "right"): 2}
    assert run["status"] == "emulated"


@pytest.mark.slow
def test_every_mended_kernel_was_wrong_and_is_right(engine, solutions, full_image, repaired_image):
    (listing,) = files_of(engine, repaired_image, "/usr/share/gfxforge/mends/librocblas4.json").values()
    (mapping,) = (mend for mend in json.loads(listing)["mends"] if mend["kind"] == "workgroup-mapping")
    mended = {change["kernel"] for change in mapping["changes"]}
    # Most of them are in the indexes but never chosen, so each is asked for by its number, which rocBLAS counts from 1.
    numbers = defaultdict(list)
    for index in files_of(engine, repaired_image, f"{TENSILE}/TensileLibrary_Type_[SD][SD]_*gfx803.dat").values():
        for solution in msgpack.unpackb(index)["solutions"]:
            if solution["name"] in mended:
                _, a, b, types = solution["name"].split("_")[:4]
                problem = f"{types[0].lower()} {'N' if a == 'Ailk' else 'T'}{'N' if b == 'Bljk' else 'T'}"
                numbers[problem].append(str(solution["index"] + 1))
    # More than 8 tiles across, and ragged, so that the mapping of workgroups has a whole block and a remainder.
    lines = [f"{problem} 150 1100 75 {' '.join(each)}" for problem, each in numbers.items()]
    assert len(mended) == 74
    verdicts, run = solutions(repaired_image, *lines)
    assert set(verdicts) == {("right", kernel) for kernel in mended}
    assert run["status"] == "emulated"
    assert set(solutions(full_image, *lines)[0]) == {("wrong", kernel) for kernel in mended}


@pytest.mark.slow
def test_repaired_is_emulated(emulate, repaired_image):
    run = emulate(image=repaired_image)
    assert (run["status"], run["whole"]) == ("emulated", True)


@pytest.mark.slow
def test_the_check_of_a_model_is_emulated_where_the_model_fits(emulate, model):
    assert emulate("--check", "llama-model", "--model", model)["checks"][0]["status"] == "emulated"

    small = emulate("--check", "llama-model", "--model", model, exit_code=1, GFXFORGE_GPU_MEMORY=64 << 20)
    assert (small["status"], small["checks"][0]["status"]) == ("untested", "out-of-memory")


@pytest.mark.slow
def test_llama_cpps_own_tests_pass(emulate):
    (check,) = emulate("--check", "llama-backend-ops", "--step", "RMS_NORM")["checks"]
    assert (check["status"], check["counts"]["passed"] > 50) == ("emulated", True)
