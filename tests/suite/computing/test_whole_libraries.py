"""The wide checks of each library on the emulator, and the faults that they find without the cures."""

import pytest

from support import build_image

SWEEPS = ["rocblas-level1", "rocblas-level2", "rocblas-level3", "llama-kernels", "gemm-solutions"]


def statuses(run):
    return {check["name"]: check["status"] for check in run["checks"]}


def test_each_shard_of_a_librarys_tests_runs_its_own_cases(emulate):
    runs = [emulate("--check", "llama-test", "--step", "SQR", "--shard", shard) for shard in ("1/1", "2/2")]
    whole, half = (run["checks"][0]["counts"]["passed"] for run in runs)
    assert 0 < half < whole
    assert all(each["launched"] for run in runs for each in run["coverage"] if each["library"] == "ggml-hip")


@pytest.mark.slow
def test_the_sweeps_are_right_and_reach_every_solution(emulate):
    run = emulate(*(word for name in SWEEPS for word in ("--check", name)))
    launched = {each["library"]: each["launched"] for each in run["coverage"]}
    solutions = {kernel for check in run["checks"] for kernel in check["kernels"] if "_MT" in kernel}
    assert statuses(run) == dict.fromkeys(SWEEPS, "emulated")
    assert (len(solutions), launched["rocblas"] > 2000, launched["ggml-hip"] > 800) == (526, True, True)


@pytest.mark.slow
def test_rocblas_is_wrong_without_its_mends(emulate, tmp_path):
    issues = "".join(
        f"  - {{id: {issue}, title: Unmended, component: rocblas, cause: A test, cure: None, mends: []}}\n"
        for issue in ("rocblas-trsm-conjugate", "rocblas-geam-ex-overrun")
    )
    (tmp_path / "issues.yaml").write_text(f"format: 1\nissues:\n{issues}")
    image = build_image("--arch", "gfx803", "--only", "rocblas", "--recipes", tmp_path)
    found = statuses(emulate("--check", "rocblas-trsm,rocblas-min-plus", image=image, exit_code=1))
    assert (found["rocblas-trsm"], found["rocblas-min-plus"] in ("wrong", "hazard")) == ("wrong", True)


@pytest.mark.slow
def test_an_lstm_races_on_several_streams(emulate):
    run = emulate("--check", "miopen-rnn", "--step", "LSTM of*", "--env", "MIOPEN_RNNFWD_EXP=1", exit_code=1)
    assert {finding["kind"] for finding in run["findings"]} == {"stream-race"}


@pytest.mark.slow
def test_the_vulkan_backend_is_right_on_the_cpu_and_says_what_that_proves(emulate):
    run = emulate("--check", "llama-vulkan,llama-speed", image=build_image("--arch", "gfx803", "--with", "vulkan"))
    assert statuses(run) == {"llama-vulkan": "emulated", "llama-speed": "emulated"}
    assert "no evidence about the card" in " ".join(note for check in run["checks"] for note in check["notes"])
