"""With nothing planted, no check raises a false alarm, and each covers what it says."""

import json
import re

import pytest

from support import build_image

GIB = 1 << 30

LINES = """
MIOpenDriver conv -n 2 -c 6 -H 9 -W 7 -k 4 -y 3 -x 2 -p 1 -q 0 -u 2 -v 1 -l 1 -j 2 -g 2
MIOpen(HIP): Command [LogCmdConvolution] ./bin/MIOpenDriver convfp16 -n 1 -c 8 -H 5 -W 5 -k 3 -y 1 -x 1 -F 1
MIOpenDriver convbfp16 -n 2 -c 3 -H 6 -W 6 -k 5 --in_layout NHWC --fil_layout NHWC --out_layout NHWC
MIOpenDriver conv -n 2 -c 4 -H 5 -W 6 -k 6 -u 2 -v 2 -p 1 -q 1 -Y 1 -X 1 -m trans -g 2
MIOpenDriver conv -n 1 -c 2 --spatial_dim 3 --in_d 4 -H 5 -W 6 -k 3 --fil_d 2 --pad_d 1
"""


def step_names(check):
    return [step["name"] for step in check["steps"]]


def unsound(run):
    return [(check["name"], check["detail"]) for check in run["checks"] if check["status"] != "emulated"]


@pytest.fixture(scope="module")
def sound(emulate):
    return emulate()


def test_the_default_image_is_emulated(sound):
    assert (sound["status"], sound["whole"]) == ("emulated", True)
    statuses = {check["name"]: check["status"] for check in sound["checks"] if check["required"]}
    assert set(statuses.values()) == {"emulated"}
    assert {"linear-layer", "gemm-sweep", "miopen-conv", "llama-ops", "quantize", "peer-copy"} < set(statuses)


def test_a_run_says_how_much_of_each_library_it_judged(sound, emulate):
    whole, part = (
        {each["library"]: each for each in run["coverage"]} for run in (sound, emulate("--check", "rocblas-gemm"))
    )
    assert 0 == part["ggml-hip"]["launched"] < whole["ggml-hip"]["launched"] < whole["ggml-hip"]["kernels"]
    assert 0 < part["rocblas-tensile"]["launched"] < whole["rocblas-tensile"]["launched"]
    assert whole["miopen-operations"]["launched"] > 3


def test_a_users_calls_are_replayed_and_the_others_named(emulate, tmp_path):
    (tmp_path / "rocblas").write_text("rocblas-bench -f gemm -r f16_r -m 33 -n 5 -k 9\nrocblas-bench -f axpy -n 5\n")
    calls = ("bnorm -n 2 -c 3 -H 9 -W 7 -m 1", "rnn -n 2,1 -k 2 -W 3 -H 5 -c 1", "pool -n 2")
    (tmp_path / "miopen").write_text("".join(f"MIOpenDriver {call}\n" for call in calls))
    logs = ["--rocblas-lines", tmp_path / "rocblas", "--miopen-lines", tmp_path / "miopen"]
    checks = emulate("--check", "*-lines", *logs)["checks"]
    assert {check["status"] for check in checks} == {"emulated"}
    assert sorted(check["detail"].rpartition("lines not taken: ")[2] for check in checks) == ["1 of axpy", "1 of pool"]


def test_a_check_that_is_named_for_a_kind_of_kernel_launches_one(sound):
    checks = {check["name"]: check for check in sound["checks"]}
    assert any(re.search(r"_GSU([2-9]|\d\d)", kernel) for kernel in checks["gemm-split-k"]["kernels"])
    assert checks["gemm-large"]["status"] == "emulated"


def test_one_that_launches_none_has_shown_nothing(emulate, tmp_path):
    rule = {"checks": ["gemm-split-k"], "steps": ["f16*"], "reason": "only these split on no-asm"}
    (tmp_path / "checks.yaml").write_text(json.dumps({"format": 1, "left_out": [rule]}))
    check = emulate("--check", "runtime,gemm-split-k", "--recipes", tmp_path)["checks"][1]
    assert (check["status"], check["required"]) == ("unsupported", False)
    assert check["detail"] == "the library chose no split-K kernel"


@pytest.mark.slow
@pytest.mark.parametrize("seed", [2, 3])
def test_other_seeds_raise_no_alarm(emulate, seed):
    assert emulate("--seed", seed)["status"] == "emulated"


@pytest.mark.slow
def test_the_optional_checks_of_miopen_raise_no_alarm(emulate):
    fusion, reduce = emulate("--check", "miopen-fusion,miopen-reduce")["checks"]
    assert fusion["status"] in ("emulated", "unsupported")
    assert (reduce["status"], step_names(reduce)[-1]) == ("emulated", "52 shapes along axis 0")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 21))
def test_the_checks_of_hipblaslt_raise_no_alarm(validate, gfx90a_image, seed):
    run = validate("hipblaslt-*", seed=seed, image=gfx90a_image)
    assert (len(run["checks"]), unsound(run)) == (4, [])


@pytest.mark.slow
def test_the_kernels_are_right_with_32_lanes_too(validate):
    (check,) = validate("quantize", image=build_image("--arch", "gfx1030"))["checks"]
    assert (check["status"], check["target"]) == ("emulated", "gfx1030")


def test_managed_copies_run_on_each_device_with_all_visible_and_alone(validate):
    run = validate("managed-copy,managed-queue", gpus=2)
    assert unsound(run) == []
    turns = [(check["device"], check["alone"]) for check in run["checks"]]
    assert turns == [(0, False), (1, False), (0, True), (1, True)] * 2
    cases = [f"N={count}, {thread}" for count in (1, 1000000) for thread in ("main thread", "worker threads")]
    assert all(step_names(check) == cases for check in run["checks"])


def test_every_pair_and_every_power_of_two_of_gpus_is_tried(emulate):
    run = emulate("--check", "peer-copy,gpu-scaling", GFXFORGE_GPU_COUNT=5)
    assert unsound(run) == []
    peers, scaling = run["checks"]
    pairs = [f"GPU {one} to GPU {other}" for one in range(5) for other in range(5) if one != other]
    assert step_names(peers) == pairs + [f"{pair} with peer access" for pair in pairs]
    assert step_names(scaling) == ["1 GPU", "2 GPUs", "4 GPUs", "5 GPUs"]


def test_one_gpu_leaves_the_copies_between_gpus_untested(validate):
    peers = validate("runtime,peer-copy")["checks"][1]
    assert (peers["status"], peers["required"]) == ("skipped", False)
    assert "not tested" in peers["detail"]


def test_an_inapplicable_attention_kernel_is_unsupported_and_the_next_one_runs(sound):
    check = next(check for check in sound["checks"] if check["name"] == "bert-attention")
    assert [step["status"] for step in check["steps"][1:3]] == ["unsupported", "emulated"]
    assert "does not divide 384" in check["steps"][1]["detail"]


@pytest.mark.slow
def test_a_users_miopendriver_lines_are_each_run_in_their_directions(emulate, tmp_path):
    (tmp_path / "lines.txt").write_text(LINES)
    (check,) = emulate("--check", "miopen-lines", "--miopen-lines", tmp_path / "lines.txt")["checks"]
    assert (check["status"], len(check["steps"])) == ("emulated", 13)
    assert "f16 n1 c8 k3 5x5 filter 1x1 forward" in step_names(check)


def test_huge_convolutions_that_do_not_fit_say_what_they_need(validate):
    run = validate("runtime,conv-huge", imitated=True, GFXFORGE_GPU_MEMORY=8 * GIB)
    steps = run["checks"][1]["steps"]
    assert run["status"] == "untested"
    assert [step["status"] for step in steps] == ["out-of-memory"] * 6
    needs = [
        re.fullmatch(r"needs (\S+) GiB of GPU memory; 8.00 of 8.00 GiB are free", step["detail"]) for step in steps
    ]
    # Of the reported 32.5 and 32.8 GiB, one direction takes half, and a quarter of a GiB is kept spare.
    assert [need[1] for need in needs] == ["16.25"] * 3 + ["16.63"] * 3


@pytest.mark.parametrize(
    ("gib", "expected"),
    [
        (4, ["f32 n26 c256 crosses neither", "f32 n25 c512 crosses neither"]),
        (8, ["f32 n56 c256 crosses neither", "f32 n55 c512 crosses 4 GiB;", "f16 n65 c512 crosses 2^31 elements"]),
        (32, ["f32 n129 c256 crosses 2^31 elements", "f32 n65 c512 crosses 2^31 elements"]),
    ],
)
def test_the_scaled_convolutions_cross_what_the_card_allows(validate, gib, expected):
    run = validate("conv-scaled", "--step", "none", imitated=True, GFXFORGE_GPU_MEMORY=gib * GIB, exit_code=1)
    notes = [re.sub(r" k\d+ 256x256 filter 1x1", "", note) for note in run["checks"][0]["notes"]]
    assert [note[: len(start)] for note, start in zip(notes, expected, strict=True)] == expected


@pytest.mark.slow
def test_tensors_past_2_31_elements_pass(validate):
    """Takes 5 GiB of the host's memory."""
    run = validate("conv-scaled", "--step", "f16 n65 *", imitated=True, GFXFORGE_GPU_MEMORY=8 * GIB)
    assert [step["status"] for step in run["checks"][0]["steps"]] == ["emulated"] * 3
    assert unsound(validate("bert-gather-huge")) == []
