"""The `validate` command on real containers, as far as that goes without a card."""

from xml.etree import ElementTree

import pytest

from gfxforge.engine import Container, Mount
from gfxforge.evidence import read_results
from gfxforge.image.build.sdk import ensure_sdk
from support import gfxforge_json
from support.sample_hosts import sample_host


def on_host(name, directory):
    return {"GFXFORGE_HOST_ROOT": str(sample_host(name, directory, devices=True))}


@pytest.fixture(scope="module")
def idle_library(engine, catalog, tmp_path_factory):
    """As a stand-in it adds nothing, so the real libraries report success and compute nothing."""
    directory = tmp_path_factory.mktemp("idle")
    sdk = ensure_sdk(engine, catalog, catalog.stacks["sid"], print)
    command = ["g++", "-shared", "-x", "c++", "/dev/null", "-o", "/out/libidle.so"]
    assert engine.run(Container(sdk, command, mounts=[Mount(directory, "/out", writable=True)])).exit_code == 0
    return directory / "libidle.so"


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


def test_libraries_that_report_success_and_compute_nothing_are_wrong(default_image, idle_library):
    flags = ["--image", default_image, "--stand-in", idle_library, "--check", "runtime,rocblas-gemm,llama-ops"]
    (run,) = gfxforge_json("validate", *flags, exit_code=1)["runs"]
    runtime, gemm, llama = run["checks"]
    assert runtime["status"] == "simulated"
    assert {step["status"] for step in gemm["steps"] + llama["steps"]} == {"wrong"}
    assert "was never written" in gemm["steps"][1]["detail"]


@pytest.mark.slow
@pytest.mark.parametrize(("tests", "status"), [("*asum.*bad_arg*", "simulated"), ("*asum.*quick*f32_r*", "wrong")])
def test_upstream_counts_what_rocblas_test_reports(default_image, idle_library, tests, status):
    flags = ["--image", default_image, "--stand-in", idle_library, "--check", "runtime", "--upstream", "--step", tests]
    result = gfxforge_json("validate", *flags, exit_code=1)["runs"][0]["checks"][-1]
    assert (result["name"], result["status"]) == ("rocblas-test", status)
    assert result["counts"]["failed" if status == "wrong" else "passed"] > 0
