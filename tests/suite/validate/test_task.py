"""The `validate` command on real containers, as far as that goes without a card."""

from xml.etree import ElementTree

import pytest

from gfxforge.evidence import read_results
from support import gfxforge_json
from support.sample_hosts import sample_host
from support.virtual_cards import on_virtual_cards

# The real libraries then report success and compute nothing.
IDLE = ("--env", "GFXFORGE_EMULATOR=0")


def on_host(name, directory):
    return {"GFXFORGE_HOST_ROOT": str(sample_host(name, directory, devices=True))}


@pytest.mark.parametrize("flags", [["--arch", "gfx803"], [], ["--image", "any"]])
def test_no_gpu_exits_3(tmp_path, flags):
    error = gfxforge_json("validate", *flags, exit_code=3, env=on_host("cpu-only", tmp_path))["error"]
    assert "no AMD GPU" in error["message"]


@pytest.mark.parametrize("arch", [[], ["--arch", "gfx906"]])
def test_a_card_that_does_not_match_is_refused(default_image, tmp_path, arch):
    flags = ["--image", default_image, *arch]
    error = gfxforge_json("validate", *flags, exit_code=2, env=on_host("radeon-vii", tmp_path))["error"]
    assert "gfx803" in error["message"]
    assert "build --arch gfx906" in error["next"]


def test_a_driver_that_shows_the_real_runtime_no_gpu_fails_and_ends_the_run(default_image, tmp_path):
    flags = ["--check", "runtime,rocblas-vector", "--junit", tmp_path / "junit.xml", "--results", tmp_path / "results"]
    (run,) = gfxforge_json("validate", *flags, exit_code=1, env=on_host("rx580", tmp_path))["runs"]
    assert (run["image"], run["status"], run["whole"]) == (default_image, "failed", False)
    runtime, later = run["checks"]
    assert "hipErrorNoDevice" in runtime["detail"]
    assert (later["status"], later["detail"]) == ("skipped", "GPU 0 failed runtime")
    assert ElementTree.parse(tmp_path / "junit.xml").getroot().get("failures") == "1"
    (record,) = read_results([tmp_path / "results"]).records
    assert (record.status, record.content_id) == ("failed", run["content_id"])


def test_build_validates_on_the_cards_that_are_present(default_image, tmp_path):
    flags = ("build", "--arch", "gfx803", "--no-check", "--validate")
    (absent,) = gfxforge_json(*flags, env=on_host("radeon-vii", tmp_path / "other"))["cells"]
    assert "no gfx803 card" in absent["warnings"][0]
    (present,) = gfxforge_json(*flags, exit_code=1, env=on_host("rx580", tmp_path / "own"))["cells"]
    assert "fails `validate`" in present["error"]["message"]


@pytest.mark.slow
def test_build_validates_a_compatible_image_on_the_card_that_it_is_for(engine, tmp_path):
    flags = ("--arch", "gfx1031", "--compatible", "--no-check", "--validate")
    (cell,) = gfxforge_json("build", *flags, exit_code=1, env=on_host("rx6700xt", tmp_path))["cells"]
    assert "hipErrorNoDevice" in cell["error"]["message"]


def test_libraries_that_report_success_and_compute_nothing_are_wrong(default_image):
    flags = ["--image", default_image, *IDLE, "--check", "runtime,rocblas-gemm,llama-ops"]
    (run,) = on_virtual_cards("validate", *flags, exit_code=1)["runs"]
    runtime, gemm, llama = run["checks"]
    assert runtime["status"] == "emulated"
    assert {step["status"] for step in gemm["steps"] + llama["steps"]} == {"wrong"}
    assert "was never written" in gemm["steps"][1]["detail"]


@pytest.mark.slow
@pytest.mark.parametrize(("tests", "status"), [("*asum.*bad_arg*", "emulated"), ("*asum.*quick*f32_r*", "wrong")])
def test_upstream_counts_what_rocblas_test_reports(default_image, tests, status):
    flags = ["--image", default_image, *IDLE, "--check", "runtime", "--upstream", "--step", tests]
    (run,) = on_virtual_cards("validate", *flags, exit_code=1)["runs"]
    (result,) = (check for check in run["checks"] if check["name"] == "rocblas-test")
    assert result["status"] == status
    assert result["counts"]["failed" if status == "wrong" else "passed"] > 0
