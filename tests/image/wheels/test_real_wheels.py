"""CuPy and bitsandbytes, from PyPI."""

import re
import shlex

import pytest

from support import build_image, gfxforge_json
from support.building import shell
from support.planning import write_files

pytestmark = pytest.mark.slow
# bitsandbytes does not import without one. With no ROCm inside it, the image's own libraries serve.
CPU_TORCH = {
    "name": "pytorch",
    "title": "PyTorch for the CPU",
    "needs": ["hip"],
    "checks": [],
    "stacks": {"experimental": {"packages": ["python3-torch"]}},
}
# bitsandbytes links to it, and Debian's has no gfx942 kernels. PyTorch's ROCm wheel would bring its own.
IDLE_HIPBLASLT = {
    "name": "hipblaslt",
    "title": "hipBLASLt, only to link to",
    "needs": ["hip"],
    "stacks": {"experimental": {"packages": [{"name": "libhipblaslt1", "leave_out": ["usr/lib/*/hipblaslt"]}]}},
}


def check_of(task, name, *selectors):
    (run,) = gfxforge_json(task, *selectors, "--check", name)["runs"]
    (check,) = run["checks"]
    return check


@pytest.fixture(scope="module")
def cupy(engine):
    return build_image("--arch", "gfx90a", "--only", "cupy")


@pytest.fixture(scope="module", params=["gfx90a", "gfx942"])
def bitsandbytes(engine, tmp_path_factory, request):
    files = {"components/pytorch.yaml": CPU_TORCH}
    if request.param == "gfx942":
        files["components/hipblaslt.yaml"] = IDLE_HIPBLASLT
    recipes = write_files(tmp_path_factory.mktemp("recipes"), files)
    selectors = ("--arch", request.param, "--rocm", "7.2", "--stack", "debian", "--only", "bitsandbytes")
    return build_image(*selectors, "--recipes", recipes), (*selectors, "--recipes", recipes)


def test_cupy_is_cut_and_sound(cupy):
    assert gfxforge_json("inspect", cupy)["ok"]


@pytest.mark.parametrize(("task", "status"), [("rehearse", "rehearsed"), ("emulate", "emulated")])
def test_a_cupy_program_runs(cupy, task, status):
    check = check_of(task, "cupy-arrays", "--image", cupy)
    assert check["status"] == status
    assert all(any(word in kernel for kernel in check["kernels"]) for word in ("cupy_multiply", "Cijk_", "rocprim"))


def test_bitsandbytes_keeps_one_rocm_library(engine, bitsandbytes):
    kept = shell(engine, bitsandbytes[0], "cd /opt/gfxforge/python/bitsandbytes; ls *.so")
    assert kept.split() == ["libbitsandbytes_cpu.so", "libbitsandbytes_rocm72.so"]


@pytest.mark.parametrize(("task", "status"), [("rehearse", "rehearsed"), ("emulate", "emulated")])
def test_bitsandbytes_own_kernels_run(bitsandbytes, task, status):
    check = check_of(task, "bitsandbytes", *bitsandbytes[1])
    assert {step["status"] for step in check["steps"]} == {status}
    assert any("kQuantizeBlockwise" in kernel for kernel in check["kernels"])


def test_the_linear_layers_check_holds_on_the_cpu(engine, catalog, bitsandbytes):
    (check,) = catalog.components["pytorch"].checks
    program = check.command[-1].replace("cuda", "cpu")
    assert re.search(check.expect, shell(engine, bitsandbytes[0], shlex.join(["python3", "-c", program])))
