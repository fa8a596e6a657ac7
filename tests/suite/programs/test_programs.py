"""The libraries and programs that --with adds from Debian's packages."""

import subprocess
import sys
from pathlib import Path

import pytest

from gfxforge.plan import Selection, make_plan
from gfxforge.suite.checks import all_checks
from support import build_image, gfxforge, gfxforge_json, require_tool

LIBRARIES = [f"{layer}{name}" for name in ("solver", "sparse", "rand", "fft") for layer in ("roc", "hip")]
PROGRAMS = ["whisper-cpp", "opencl", "rocm-smi", "amd-smi", "python"]
SENTENCE = "please open the window in the kitchen"


@pytest.mark.parametrize("name", LIBRARIES + PROGRAMS)
@pytest.mark.parametrize("arch", ["gfx803", "gfx1100"])
def test_each_comes_from_a_package_of_the_usual_stack_and_has_a_check(catalog, arch, name):
    (cell,) = make_plan(Selection(arch=[arch], with_=[name])).cells
    stack = "trixie" if (arch, name) == ("gfx803", "opencl") else "sid"
    assert (cell.stack.name, cell.compiled, cell.has(name)) == (stack, (), True)
    assert any(name in check.needs and "quick" in check.flags for check in all_checks(catalog))


@pytest.fixture(scope="module")
def image(engine):
    return build_image("--arch", "gfx900", "--only", ",".join(LIBRARIES + PROGRAMS))


@pytest.mark.slow
def test_the_image_is_sound(image):
    assert gfxforge_json("inspect", image)["ok"]


@pytest.mark.slow
@pytest.mark.parametrize(("task", "status"), [("rehearse", "rehearsed"), ("emulate", "emulated")])
def test_their_checks_go_well(catalog, image, task, status):
    names = [check.name for check in all_checks(catalog) if set(check.needs) & {*LIBRARIES, *PROGRAMS}]
    (run,) = gfxforge_json(task, "--image", image, "--check", ",".join(names))["runs"]
    assert {check["name"]: check["status"] for check in run["checks"]} == dict.fromkeys(names, status)


@pytest.mark.slow
def test_whisper_transcribes_a_sentence_on_the_emulator(image, tmp_path):
    converter = Path(__file__).with_name("make_whisper_model.py")
    subprocess.run([sys.executable, converter, tmp_path / "tiny.bin"], check=True)
    subprocess.run([require_tool("espeak-ng"), "-s", "130", "-w", tmp_path / "said.wav", SENTENCE], check=True)
    # Four seconds need no more context than this.
    command = ("whisper-cli", "-m", "/in/tiny.bin", "-f", "/in/said.wav", "-nt", "-nf", "-bs", "1", "-ac", "384")
    done = gfxforge("emulate", "--image", image, "--mount", f"{tmp_path}:/in", "--", *command)
    assert done.returncode == 0, done.stdout + done.stderr[-3000:]
    assert "using ROCm0 backend" in done.stderr
    assert SENTENCE in done.stderr.lower()
