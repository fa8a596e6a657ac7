"""Each fault that gpu/ can plant is caught by the right check, with the right diagnosis."""

import re
from pathlib import Path

import pytest

GIB = 1 << 30


def outcomes(run):
    return {check["name"]: check["status"] for check in run["checks"]}


def named(run, name):
    return next(check for check in run["checks"] if check["name"] == name)


def bad_steps(check):
    return [step["name"] for step in check["steps"] if step["status"] != "emulated"]


def test_the_bias_lost_at_step_12(validate):
    run = validate("rocblas-vector,linear-layer", fault="lost-bias")
    assert outcomes(run) == {"rocblas-vector": "emulated", "linear-layer": "wrong"}
    assert run["status"] == "failed"
    assert run["reason"] == (
        "linear-layer: training: the bias was lost at step 12 of epoch 1: "
        "16 of 32 elements are wrong (16-31): element 16 is 2; expected 12"
    )


def test_threes_at_step_21_with_no_backward_pass(validate):
    (check,) = validate("linear-layer", fault="threes")["checks"]
    assert check["detail"] == (
        "no backward pass: the output at step 21 of epoch 1: "
        "32 of 32 elements are wrong (0-31): element 0 is 3; expected 12"
    )


def test_a_copy_that_does_nothing_with_8_devices_visible(validate):
    run = validate("managed-queue", "--step", "N=1, main*", fault="dead-copy", gpus=8)
    together, alone = run["checks"][:8], run["checks"][8:]
    assert [(check["status"], check["alone"]) for check in alone] == [("emulated", True)] * 8
    for number, check in enumerate(together):
        assert check["status"] == "wrong"
        assert check["detail"] == (
            "N=1, main thread: in run 1 of 100, with 8 devices visible, the BLAS copy reported success and did "
            "nothing; hipMemcpyAsync on the same buffers and stream worked; it passes alone, with "
            f"HIP_VISIBLE_DEVICES={number}"
        )
        assert re.search(r"^:3:.* hipMemcpyAsync ", Path(check["trace"]).read_text(), re.MULTILINE)


@pytest.mark.slow
def test_a_copy_that_fails_only_on_a_queue_passes_the_plain_reproducer(validate):
    run = validate("managed-copy,managed-queue", fault="dead-queue-copy", gpus=8)
    wrong = [check for check in run["checks"] if check["status"] != "emulated"]
    assert [(check["name"], check["alone"]) for check in wrong] == [("managed-queue", False)] * 8
    assert bad_steps(wrong[0]) == ["N=1, worker threads", "N=1000000, worker threads"]


def test_a_stream_of_another_device_may_be_refused_but_not_ignored(validate):
    only = ("--step", "*N=1, main thread")
    (ignored,) = validate("managed-other-device", *only, fault="foreign-stream", gpus=2)["checks"]
    assert [step["status"] for step in ignored["steps"]] == ["wrong", "emulated", "wrong"]
    assert ignored["detail"].startswith("stream of GPU 1, N=1, main thread: ")
    (refused,) = validate("managed-other-device", *only, fault="foreign-stream-refused", gpus=2, exit_code=0)["checks"]
    assert [step["status"] for step in refused["steps"]] == ["unsupported", "unsupported", "emulated"]


@pytest.mark.parametrize(
    "direction",
    ["forward", *(pytest.param(name, marks=pytest.mark.slow) for name in ("backward-data", "backward-weights"))],
)
def test_a_32_bit_offset(validate, direction):
    """Takes 4.4 GiB of the host's memory."""
    flags = ("--step", f"f32 * c512 * {direction}")
    run = validate("conv-wide,conv-scaled", *flags, fault="32-bit-offset", imitated=True, GFXFORGE_GPU_MEMORY=5 * GIB)
    assert outcomes(run) == {"conv-wide": "emulated", "conv-scaled": "wrong"}
    assert named(run, "conv-scaled")["detail"].startswith(f"f32 n33 c512 k12 256x256 filter 1x1 {direction}: ")


def test_a_corrupt_peer_copy_gives_garbage_on_8_gpus_and_not_on_4(validate):
    peers, scaling = validate("peer-copy,gpu-scaling", fault="corrupt-peer-copy", gpus=8)["checks"]
    assert (peers["status"], scaling["status"]) == ("wrong", "wrong")
    assert bad_steps(peers) == ["GPU 5 to GPU 0", "GPU 5 to GPU 0 with peer access"]
    assert "GGML_CUDA_NO_PEER_COPY" in peers["detail"]
    assert bad_steps(scaling) == ["8 GPUs"]
    assert "the share of GPU 5 was right there, but not after its copy to GPU 0" in scaling["detail"]


def test_a_stale_workspace(validate):
    run = validate("rocblas-gemm,gemm-split-k", "--step", "f32 NN [49][06]x*", fault="stale-workspace")
    assert outcomes(run) == {"rocblas-gemm": "emulated", "gemm-split-k": "wrong"}
    assert named(run, "gemm-split-k")["detail"].startswith("f32 NN 40x72x800: C in run 2 of 100 ")


def test_1_wrong_element_in_1_run_of_50(validate):
    run = validate("rocblas-gemm,gemm-repeat", "--step", "f32 NN 96x*", fault="rare-element")
    assert outcomes(run) == {"rocblas-gemm": "emulated", "gemm-repeat": "wrong"}
    assert "C in run 50 of 300 (random data): 1 of 6144 elements are wrong (6143)" in run["reason"]


def test_an_abort_ends_one_check_and_the_run_goes_on(validate):
    run = validate("rocblas-gemm,rocblas-vector", fault="abort")
    assert outcomes(run) == {"rocblas-gemm": "crashed", "rocblas-vector": "emulated"}
    assert "f32 TN 1x32x2 beta 1: killed by signal 6" in run["reason"]


def test_a_hang_times_out_and_the_run_goes_on(validate):
    run = validate("runtime,linear-layer,rocblas-vector", "--deadline", 5, fault="hang")
    assert outcomes(run) == {"runtime": "emulated", "linear-layer": "timed-out", "rocblas-vector": "emulated"}
    assert "no answer in 5 s" in run["reason"]


def test_a_gpu_that_stays_silent_after_a_hang_gets_no_more_work(validate, tmp_path):
    flags = ("--deadline", 5, "--mount", f"{tmp_path}:/state:rw")
    run = validate("runtime,linear-layer,rocblas-vector", *flags, fault="wedge")
    assert outcomes(run) == {"runtime": "emulated", "linear-layer": "timed-out", "rocblas-vector": "skipped"}
    assert "stopped answering after linear-layer" in named(run, "rocblas-vector")["detail"]


def test_a_device_assertion_is_classified_and_the_run_goes_on(validate):
    run = validate("bert-gather,quantize", "--step", "[b4]* [35]*2", fault="bad-index")
    assert outcomes(run) == {"bert-gather": "device-assertion", "quantize": "emulated"}
    assert "batch 32, sequence 512: a kernel hit an assertion or a trap (HSA exception 0x1016)" in run["reason"]


def test_bad_alloc_is_out_of_memory_and_not_a_crash(validate):
    run = validate("miopen-conv", fault="bad-alloc", imitated=True)
    assert (run["status"], outcomes(run)) == ("untested", {"miopen-conv": "out-of-memory"})
    assert "std::bad_alloc" in run["reason"]


@pytest.mark.parametrize(
    ("fault", "check", "step", "status", "diagnosis"),
    [
        ("nan", "rocblas-gemm", "f32 NN *", "wrong", "element 7679 is nan"),
        ("unwritten", "rocblas-gemm", "f32 NN *", "wrong", "element 7584 was never written"),
        ("stray-write", "rocblas-gemm", "f32 NN *", "wrong", "a stray write, 0 bytes past the end"),
        ("refusal", "rocblas-gemm", "f32 NN *", "failed", "rocblas_status_not_implemented"),
        ("half-zeros", "gemm-sweep", "f16 NN 40x72x800", "wrong", "in run 1 of 100 (small integers)"),
        ("tile-order", "gemm-large", "f32 NN 768*", "wrong", "f32 NN 768x768x96: C in run 1"),
        ("stale-address", "address-reuse", "*", "wrong", "at the last run's address"),
        ("first-device-only", "alternate-reversed", "f32 *", "wrong", "C on GPU 0 (gfx803) in turn 2"),
        ("32-lanes", "quantize", "4-bit*64", "wrong", "the blocks' scales in run 1"),
    ],
)
def test_other_faults(validate, fault, check, step, status, diagnosis):
    gpus = 2 if "device" in fault else 1
    (result,) = validate(check, "--step", step, fault=fault, gpus=gpus)["checks"]
    assert result["status"] == status
    assert diagnosis in result["detail"]


@pytest.mark.slow
def test_an_abort_in_hipblaslts_start_up(validate, gfx90a_image):
    (check,) = validate("hipblaslt-load", fault="ext-op-abort", image=gfx90a_image)["checks"]
    assert check["status"] == "crashed"
    assert "hipBLASLt aborts while it loads its ExtOp library" in check["detail"]
