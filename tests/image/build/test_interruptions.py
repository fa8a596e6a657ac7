"""A build that is stopped in the middle of a step, and the run after it."""

import contextlib
import json
import os
import random
import signal

import pytest

from gfxforge.engine.containers import CONTAINER_LABEL
from support import gfxforge_json
from support.building import start, wait_for

pytestmark = pytest.mark.slow

# For each step: what shows that it has begun.
STEPS = {
    "install": lambda engine, results: "gfxforge/scripts/install.sh" in running_commands(),
    "verify": lambda engine, results: "gfxforge/scripts/verify.sh" in running_commands(),
    "inspect": lambda engine, results: any(results.glob("*.build.*")),
    "rehearse": lambda engine, results: any(results.glob("*.inspect.*")) and containers(engine),
}
HELLO_LANGUAGES = "bg ca da de el eo es et fi fr ga gl he hr hu id it ja ko nl pl pt ro ru sk sl sv tr uk vi".split()  # noqa: SIM905


def running_commands():
    commands = []
    for number in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with contextlib.suppress(OSError), open(f"/proc/{number}/cmdline", errors="replace") as file:  # noqa: PTH123
            commands.append(file.read())
    return " ".join(commands)


def containers(engine):
    return engine.client.api.containers(filters={"label": CONTAINER_LABEL})


@pytest.fixture
def new_cell(default_image, tmp_path):
    """Selectors of a cell whose last steps no cache holds."""
    (tmp_path / "components").mkdir()
    # BuildKit caches by content, so the package itself must differ from every earlier run's.
    dropped = random.SystemRandom().sample(HELLO_LANGUAGES, len(HELLO_LANGUAGES) // 2)
    package = {"name": "hello", "leave_out": [f"usr/share/locale/{language}" for language in dropped]}
    recipe = {"format": 1, "name": "extra", "title": "x", "needs": ["hip"], "stacks": {"sid": {"packages": [package]}}}
    (tmp_path / "components/extra.yaml").write_text(json.dumps(recipe))
    selectors = ["--arch", "gfx803", "--only", "extra,rocblas", "--recipes", tmp_path]
    yield selectors
    gfxforge_json("clean", *selectors)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
def test_each_step_can_be_stopped_and_the_next_run_resumes(engine, new_cell, tmp_path, number):
    results, (cell,) = tmp_path / "results", gfxforge_json("plan", *new_cell)["cells"]
    for name, has_begun in STEPS.items():
        with start("build", *new_cell, "--results", results) as process:
            wait_for(lambda: process.poll() is not None or has_begun(engine, results), name)  # noqa: B023
            assert process.poll() is None, f"the build ended before {name} was seen"
            process.send_signal(number)
            _, said = process.communicate(timeout=120)
        assert process.returncode == (-number if number == signal.SIGKILL else 128 + number), (name, said)
        assert engine.image(cell["image"]) is None, name
        assert all(json.loads(path.read_text())["status"] != "failed" for path in results.glob("*")), name
        assert number == signal.SIGKILL or not containers(engine), name
    (cell,) = gfxforge_json("build", *new_cell, "--results", results)["cells"]
    assert cell["status"] == "rehearsed"
    assert len(list(results.glob("*.inspect.*"))) == 1
