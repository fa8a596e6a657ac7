"""The wide checks of each library on the emulator, and the faults that they find without the cures."""

import re

import pytest

from support import CHECKOUT, build_image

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
    assert (len(solutions), launched["rocblas"] > 3500, launched["ggml-hip"] > 1000) == (526, True, True)


@pytest.fixture(scope="module")
def unmended_rocblas(engine, tmp_path_factory):
    issues = "".join(
        f"  - {{id: {issue}, title: Unmended, component: rocblas, cause: A test, cure: None, mends: []}}\n"
        for issue in ("rocblas-trsm-conjugate", "rocblas-geam-ex-overrun", "gfx803-check-numerics")
    )
    recipes = tmp_path_factory.mktemp("recipes")
    (recipes / "issues.yaml").write_text(f"format: 1\nissues:\n{issues}")
    return build_image("--arch", "gfx803", "--only", "rocblas,toolchain", "--recipes", recipes)


@pytest.fixture(scope="module")
def with_toolchain(engine):
    return build_image("--arch", "gfx803", "--with", "toolchain")


def reproduce(emulate, name, image, exit_code):
    """By the command in the file."""
    source = CHECKOUT / "examples/reproducers" / f"{name}.cpp"
    command = re.search(r"^//   (hipcc .*)", source.read_text(), re.M)[1]
    flags = ["--mount", f"{source}:/tmp/{source.name}", "--workdir", "/tmp"]
    return emulate(*flags, "--", "sh", "-c", command, image=image, exit_code=exit_code)


@pytest.mark.slow
def test_rocblas_is_wrong_without_its_mends(emulate, unmended_rocblas):
    found = statuses(
        emulate("--check", "rocblas-trsm,rocblas-min-plus,rocblas-numerics", image=unmended_rocblas, exit_code=1)
    )
    assert found.pop("rocblas-min-plus") in ("wrong", "hazard")
    assert found == {"rocblas-trsm": "wrong", "rocblas-numerics": "wrong"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["trsm_conjugate", "geam_ex_overrun", "check_numerics_zero"])
def test_a_reproducer_is_wrong_only_without_the_mend(emulate, unmended_rocblas, with_toolchain, name):
    assert re.search(r"^[1-9]\d* of \d+ wrong", reproduce(emulate, name, unmended_rocblas, 1)["printed"], re.M)
    assert re.search(r"^0 of \d+ wrong", reproduce(emulate, name, with_toolchain, 0)["printed"], re.M)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "kind"), [("lstm_streams", "stream-race"), ("ggml_row_overread", "out-of-bounds")])
def test_a_reproducer_shows_its_hazard(emulate, with_toolchain, name, kind):
    assert {finding["kind"] for finding in reproduce(emulate, name, with_toolchain, 1)["findings"]} == {kind}


@pytest.mark.slow
def test_an_lstm_races_on_several_streams(emulate):
    run = emulate("--check", "miopen-rnn", "--step", "LSTM of*", "--env", "MIOPEN_RNNFWD_EXP=1", exit_code=1)
    assert {finding["kind"] for finding in run["findings"]} == {"stream-race"}


@pytest.mark.slow
def test_the_vulkan_backend_is_right_on_the_cpu_and_says_what_that_proves(emulate):
    run = emulate("--check", "llama-vulkan,llama-speed", image=build_image("--arch", "gfx803", "--with", "vulkan"))
    assert statuses(run) == {"llama-vulkan": "emulated", "llama-speed": "emulated"}
    assert "no evidence about the card" in " ".join(note for check in run["checks"] for note in check["notes"])
