"""The checks that run other projects' own code, here on imitations of that code."""

import shlex
from pathlib import Path

import pytest

from support.virtual_cards import MOUNT_POINT

PROJECTS = f"{MOUNT_POINT}/projects"
ROCWMMA = Path(__file__).parent / "gpu/projects/rocwmma.hpp"
# What the reports of these failures quote.
ASSERTION = "batch_gather_1.cpp:27: Device-side assertion `idx >= 0 && idx < gather_dim_size' failed."
INAPPLICABLE = "what():  wrong! DeviceGemm with the specified compilation parameters does not support this Gemm problem"


@pytest.fixture
def python_that(tmp_path):
    """Flags that give the image an AITemplate checkout, and a python3 that runs a line of shell."""

    def flags(line):
        for name in ("python/aitemplate/__init__.py", "examples/03_bert/benchmark_ait.py", "bin/python3"):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"#!/bin/sh\n{line}\n")
            (tmp_path / name).chmod(0o755)
        tmp_path.chmod(0o755)
        return "--mount", f"{tmp_path}:/src/ait", "--mount", f"{tmp_path}/bin:/usr/local/bin"

    return flags


@pytest.fixture
def rocwmma(tmp_path):
    """Flags that give the image a rocWMMA whose sums are off by so much."""

    def flags(error=0):
        (tmp_path / "rocwmma").mkdir()
        (tmp_path / "rocwmma/rocwmma.hpp").write_text(f"#define PLANTED_ERROR {error}\n{ROCWMMA.read_text()}")
        tmp_path.chmod(0o755)
        return "--mount", f"{tmp_path}:/usr/local/include"

    return flags


def test_an_imitation_of_a_projects_calls_does_not_pass_for_the_project(emulate):
    run = emulate("--check", "managed-queue,blaspp,quantize,bitsandbytes,rocwmma,bert-gather,aitemplate-bert")
    skipped = {check["name"]: check["detail"] for check in run["checks"] if check["status"] != "emulated"}
    assert skipped == {
        "blaspp": "the image has no libblaspp.so",
        "bitsandbytes": "the image has no bitsandbytes",
        "rocwmma": "the image has no rocWMMA",
        "aitemplate-bert": "the image has no AITemplate",
    }


def test_blaspp_and_bitsandbytes_are_called_where_they_are_found(validate):
    run = validate("blaspp,bitsandbytes", LD_LIBRARY_PATH=PROJECTS, PYTHONPATH=PROJECTS)
    details = {check["name"]: (check["status"], len(check["steps"])) for check in run["checks"]}
    assert details == {"blaspp": ("emulated", 4), "bitsandbytes": ("emulated", 16)}


def test_an_import_that_aborts_in_hipblaslt(validate, python_that):
    flags = python_that("echo '#3 hipblaslt_ext::ExtOpMasterLibrary::load'; kill -ABRT $$")
    (check,) = validate("bitsandbytes", "--step", "import", *flags, PYTHONPATH=PROJECTS, exit_code=1)["checks"]
    assert check["status"] == "failed"
    assert "import: a mis-linked hipBLASLt stops the import" in check["detail"]


def test_a_library_for_another_rocm_is_named(validate):
    (check,) = validate("bitsandbytes", PYTHONPATH=PROJECTS, BNB_ROCM_VERSION=63, exit_code=1)["checks"]
    assert "libbitsandbytes_rocm63.so; BNB_ROCM_VERSION can choose among libbitsandbytes_rocm64.so" in check["detail"]


def test_rocwmma_reports_which_shapes_exist(validate, rocwmma):
    (check,) = validate("rocwmma", *rocwmma(), GFXFORGE_GPU_TARGET="gfx90a")["checks"]
    missing = [step for step in check["steps"] if step["status"] != "emulated"]
    assert (check["status"], {step["status"] for step in missing}) == ("emulated", {"unsupported"})
    assert "fragments are square" in missing[0]["detail"]
    assert check["notes"][0].endswith("Missing or wrong: 8x32x16 into f32, 8x32x16 into f16, 32x8x16 into f32.")


@pytest.mark.parametrize(("target", "status"), [("gfx1100", "emulated"), ("gfx90a", "wrong")])
def test_only_rdna3_may_be_inexact_on_small_integers(validate, rocwmma, target, status):
    flags = (*rocwmma(error=1e-4), "--step", "16x16x16 into f32")
    (check,) = validate("rocwmma", *flags, exit_code=int(status == "wrong"), GFXFORGE_GPU_TARGET=target)["checks"]
    assert check["status"] == status


def test_each_outcome_of_aitemplates_example_is_classified_and_the_next_runs(validate, python_that):
    line = f"""case "$*" in
        *"benchmark_ait.py --batch-size 32 --seq-length 512 --encoders-only false")
            echo {shlex.quote(ASSERTION)}; kill -ABRT $$;;
        *"--seq-length 384"*) echo {shlex.quote(INAPPLICABLE)}; exit 1;;
        *) echo 'batch_size: 32, seq_length: 512, latency: 1.0';;
    esac"""
    flags = python_that(line)
    (check,) = validate("aitemplate-bert", "--long", *flags, PYTHONPATH="/src/ait/python", exit_code=1)["checks"]
    steps = [(step["status"], step["detail"]) for step in check["steps"]]
    assert steps == [("device-assertion", ASSERTION), ("emulated", ""), ("unsupported", INAPPLICABLE)]
