"""The suite's families of failures, on the real code and targets of their reports. test_oracles.py has gfx803's."""

import pytest

from support import build_image

pytestmark = pytest.mark.slow


def statuses(run):
    return {step["status"] for check in run["checks"] for step in [check, *check["steps"]]}


def launched(run, word):
    return any(word in kernel for check in run["checks"] for kernel in check["kernels"])


def test_blaspp_copies_managed_memory_among_eight_gfx90a(emulate):
    image = build_image("--arch", "gfx90a", "--with", "blaspp")
    run = emulate("--check", "blaspp,managed-other-device", image=image, GFXFORGE_GPU_COUNT=8)
    checks = {check["name"]: check for check in run["checks"]}
    assert statuses(run) == {"emulated"}
    assert any("copy_kernel" in kernel for kernel in checks["blaspp"]["kernels"])
    assert any("GPU 7" in step["name"] for step in checks["managed-other-device"]["steps"])


def test_a_convolution_on_gfx908_crosses_2_to_the_31_elements(emulate):
    flags = ("--long", "--check", "conv-scaled", "--step", "f32 n65 c512 k12 * forward")
    run = emulate(*flags, image=build_image("--arch", "gfx908"))
    assert statuses(run) == {"emulated"}
    assert "f32 n65 c512 k12 256x256 filter 1x1 crosses 2^31 elements and 4 GiB" in run["checks"][0]["notes"]


@pytest.mark.parametrize("target", ["gfx90a", "gfx1100"])
def test_hipblaslt_is_right_with_its_ext_ops(emulate, target):
    run = emulate("--check", "hipblaslt-*", image=build_image("--arch", target))
    assert {check["status"] for check in run["checks"]} == {"emulated"}
    assert all(launched(run, word) for word in ("Cijk_", "Softmax_", "LayerNorm_", "AMax_"))


@pytest.mark.parametrize("target", ["gfx942", "gfx1151", "gfx1200"])
def test_a_sample_of_rocwmmas_own_validation_passes(emulate, target):
    """The smallest problem of each type, fragment and layout. Run it with -s to see how many kernels that is."""
    sample = ":".join(f"*/{index}" for index in range(0, 1134, 21))
    run = emulate("--check", "rocwmma-test", "--step", sample, image=build_image("--arch", target, "--only", "rocblas"))
    kernels = [kernel for kernel in run["checks"][0]["kernels"] if "gemm_PGR0" in kernel]
    print(target, len(kernels))
    assert (statuses(run), len(kernels) > 20) == ({"emulated"}, True)


def test_bert_gathers_and_attends_on_gfx90a(emulate, gfx90a_image):
    run = emulate("--check", "bert-*", image=gfx90a_image)
    others = [step for check in run["checks"] for step in check["steps"] if step["status"] != "emulated"]
    assert [step["detail"] for step in others] == ["this kernel takes 256 queries at a time, which does not divide 384"]
    assert all(launched(run, word) for word in ("gather_rows", "fused_attention"))


def test_a_bad_index_on_gfx90a_stops_the_gather_and_an_assertion_is_quoted(emulate, program, gfx90a_image):
    def run(source, argument, exit_code):
        mounts = ("--mount", f"{program(source, arch='gfx90a')}:/app")
        return emulate(*mounts, "--", "/app/program", argument, image=gfx90a_image, exit_code=exit_code)

    assert "result: 11\n" in run("gather.hip", 1, 0)["printed"]
    trapped, asserted = run("gather.hip", -1, 1), run("runtime.hip", "assert", 1)
    assert (statuses(trapped), "gather_rows" in trapped["reason"]) == ({"device-assertion"}, True)
    assert (statuses(asserted), "`value > 0' failed" in asserted["reason"]) == ({"device-assertion"}, True)
