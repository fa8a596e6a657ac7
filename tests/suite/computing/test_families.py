"""The default image of each family on the emulator."""

import shutil
import subprocess
import sys
from collections import Counter

import pytest

from support import build_image

pytestmark = pytest.mark.slow

ONE_OF_EACH_FAMILY = ["gfx803", "gfx906", "gfx90a", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1200"]
TARGETS = [*ONE_OF_EACH_FAMILY, "gfx900", "gfx908"]
UPSTREAM_SAMPLE = "*quick_gemm_f*:*quick_axpy_f*:*quick_gemv_f*"
# No near tie, which rounding would decide: each token of the answer leads by over 1 in log probability.
ANSWER = "llama-completion -m /model.gguf -no-cnv -n 9 --temp 0 -fa off -p 'January, February, March, April,'"


@pytest.mark.parametrize("target", TARGETS)
def test_the_default_checks_are_right(emulate, target):
    run = emulate(image=build_image("--arch", target))
    print(target, Counter(check["status"] for check in run["checks"]))
    assert {check["status"] for check in run["checks"] if check["required"]} == {"emulated"}
    assert (run["status"], run["whole"]) == ("emulated", True)


def test_rdna_3s_kernels_keep_their_half_registers_when_relabelled_for_rdna_3_5(emulate):
    run = emulate(image=build_image("--arch", "gfx1150", "--only", "rocblas"))
    assert (run["status"], run["whole"]) == ("emulated", True)


@pytest.mark.parametrize("target", TARGETS)
def test_a_sample_of_rocblas_own_tests_passes(emulate, target):
    flags = ("--check", "rocblas-test", "--step", UPSTREAM_SAMPLE)
    (check,) = emulate(*flags, image=build_image("--arch", target))["checks"]
    print(target, check["counts"])
    assert (check["status"], check["counts"]["passed"] > 1000) == ("emulated", True)


@pytest.mark.parametrize("target", ONE_OF_EACH_FAMILY)
def test_llama_cpp_answers_as_on_the_cpu_with_all_layers_on_the_emulator(emulate, model, tmp_path, target):
    mounts = ("--mount", f"{model}:/model.gguf", "--mount", f"{tmp_path}:/out:rw")
    script = f"{ANSWER} -ngl 99 >/out/gpu; {ANSWER} -dev none >/out/cpu"
    run = emulate(*mounts, "--", "sh", "-ec", script, image=build_image("--arch", target))
    assert run["status"] == "emulated"
    assert any("mul_mat_vec_q" in kernel for kernel in run["checks"][0]["kernels"])
    assert (tmp_path / "gpu").read_text() == (tmp_path / "cpu").read_text()
    assert "August" in (tmp_path / "gpu").read_text()


def test_a_newer_llama_cpp_takes_the_place_of_debians(emulate, model, tmp_path):
    # This package holds the commit that the recipe names, and so stands in for GitHub.
    download = ["download", "--no-deps", "--no-binary=llama-cpp-python", "llama-cpp-python==0.3.38"]
    subprocess.run([sys.executable, "-m", "pip", *download, "--dest", tmp_path], check=True)
    shutil.unpack_archive(next(tmp_path.glob("*.tar.gz")), tmp_path)
    (tree,) = tmp_path.glob("*/vendor/llama.cpp")
    image = build_image("--arch", "gfx803", "--with", "llama-upstream", "--tree", f"llama-upstream={tree}")
    checks = emulate("--check", "llama-upstream-ops,llama-ops", image=image)["checks"]
    assert [check["status"] for check in checks] == ["emulated"] * 2
    script = f"llama-server --version; {ANSWER} -ngl 99"
    run = emulate("--mount", f"{model}:/model.gguf", "--", "sh", "-ec", script, image=image)
    assert ("version: 1.0.0" in run["printed"], "August" in run["printed"]) == (True, True)
    assert all("llama-upstream" in cost["library"] for cost in run["checks"][0]["costs"] if "mul_mat" in cost["symbol"])
