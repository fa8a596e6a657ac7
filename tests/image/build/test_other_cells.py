"""The other stacks and targets, and a model on the CPU."""

import subprocess
import sys

import pytest

from gfxforge.engine import Mount
from support import CHECKOUT, gfxforge_json, no_compile
from support.building import shell

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("arch", "rocm", "has", "lacks"),
    [
        ("gfx803", "5.7", "hipblas", "llama-cpp"),
        ("gfx906", "6.4", "llama-cpp", "hipblaslt"),
        ("gfx90a", "6.4", "hipblaslt", "rocsolver"),
        ("gfx1030", "6.4", "miopen", "hipblaslt"),
        ("gfx1100", "7.2", "hipblaslt", "llama-cpp"),
    ],
)
def test_a_cell_is_rehearsed(engine, arch, rocm, has, lacks):
    (cell,) = gfxforge_json("build", "--arch", arch, "--rocm", rocm, *no_compile(rocm))["cells"]
    how = {part["name"]: part["how"] for part in cell["components"]}
    assert (cell["status"], how[has], how[lacks]) == ("rehearsed", "package", "skipped")


def test_llama_cpp_answers_a_prompt(engine, default_image, tmp_path):
    subprocess.run(
        [sys.executable, CHECKOUT / "tests/suite/rehearse/make_model.py", tmp_path / "model.gguf"], check=True
    )
    command = "llama-completion -m /model.gguf -no-cnv --temp 0 -n 4 -t 1 -p 'The capital of France is'"
    assert "Paris" in shell(engine, default_image, command, mounts=[Mount(tmp_path / "model.gguf", "/model.gguf")])
