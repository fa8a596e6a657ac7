"""What `emulate` counts of a run, and the kernels that make a prompt cheaper."""

import pytest

from gfxforge.base import paths
from gfxforge.evidence.cost import instructions_in, total
from support import build_image, gfxforge, gfxforge_json


def ours_and_stock(check, kernel):
    costs = [cost for cost in check["costs"] if kernel in cost["kernel"]]
    return [total(cost["counts"] for cost in costs if ("stock" in cost["library"]) == side) for side in (False, True)]


@pytest.fixture(scope="module")
def speed(emulate):
    (check,) = emulate("--check", "llama-speed")["checks"]
    return check


@pytest.mark.parametrize("kernel", ["mul_mat_q<(ggml_type)12,", "flash_attn_tile<128, 128, 16, 4"])
def test_a_prompt_spills_nothing_and_takes_fewer_instructions(speed, kernel):
    ours, stock = ours_and_stock(speed, kernel)
    assert (speed["status"], ours["scratch_bytes"], stock["scratch_bytes"] > 0) == ("emulated", 0, True)
    assert 0 < instructions_in(ours) < 0.7 * instructions_in(stock)


@pytest.mark.parametrize("kernel", ["mul_mat_vec_q", "flash_attn_tile<128, 128, 1, 4"])
def test_a_token_costs_what_it_did(speed, kernel):
    ours, stock = ours_and_stock(speed, kernel)
    assert ours == stock != {}


def test_spills_and_occupancy_are_those_of_the_code_that_ran(speed):
    products = [cost for cost in speed["costs"] if "mul_mat_q<(ggml_type)12," in cost["kernel"]]
    spilled = {"stock" in cost["library"]: cost["spilled_vgprs"] for cost in products}
    assert (spilled[False], spilled[True] > 100, {cost["occupancy"] for cost in products}) == (0, True, {2})
    assert speed["metrics"] == []


def test_a_command_lists_its_kernels(default_image):
    said = gfxforge("emulate", "--image", default_image, "--check", "rocblas-vector", "--cost").stdout
    assert "Its waves ran" in said
    assert any(line.split()[:2] == ["instructions", "launches"] for line in said.splitlines())
    assert "rocblas_axpy_kernel" in said or "saxpy" in said


@pytest.mark.slow
@pytest.mark.parametrize("arch", ["gfx803", "gfx900", "gfx1010"])
def test_llama_cpps_own_tests_of_the_replaced_kernels(arch):
    image = build_image("--arch", arch)
    # This fetches the program.
    gfxforge_json("emulate", "--image", image, "--check", "llama-backend-ops", "--step", "ARGMAX")
    program = next(paths.cache_dir("upstream").glob("*/test-backend-ops"))
    for operations, cases in (
        ("MUL_MAT,MUL_MAT_ID", "type_a=q[45]_K,type_b=f32,.*n=(2[5-9]|[3-9][0-9]|[0-9]{3}),"),
        ("FLASH_ATTN_EXT", "hsk=(64|80|96|128),.*kv=(113|512),nb=75,.*type_K=f16"),
    ):
        command = ("/tests", "-b", "ROCm0", "-o", operations, "-p", cases)
        done = gfxforge("emulate", "--image", image, "--mount", f"{program}:/tests", "--", *command)
        assert (done.returncode, " 0/0 tests" in done.stderr, "tests passed" in done.stderr) == (0, False, True)
