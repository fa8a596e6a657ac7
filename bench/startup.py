"""How long the tasks take when there is nothing to do, against Invoke by itself."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

from gfxforge.base import paths
from gfxforge.image.build.builder import Builder

from .commands import cost_of, side_by_side, task
from .rows import Row

_REPEATS = 21
_REFERENCE = "`invoke --list` of one empty task"
_LISTS = {"gfxforge": "--help", "invoke": "--list"}


def measure_startup(builder: Builder, scratch: Path) -> Iterator[Row]:
    (scratch / "tasks.py").write_text("from invoke import task\n\n@task\ndef nothing(context):\n    pass\n")
    for entry, start in (("gfxforge", task()), ("invoke", [sys.executable, "-m", "invoke", "-r", paths.DATA])):
        build, plan = ([*start, name, "--arch", "gfx803"] for name in ("build", "plan"))
        cost_of(build, scratch)
        since = time.time()
        commands = [[sys.executable, "-m", "invoke", "--list"], build, plan, [*start, _LISTS[entry]]]
        bare, unchanged, planned, listed = (cost.seconds for cost in side_by_side(commands, scratch, _REPEATS))
        started = f"{builder.engine.containers_created_since(since)} containers"
        yield Row(f"`{entry} build` with nothing changed", unchanged, bare, _REFERENCE, "seconds", 5, started)
        yield Row(f"`{entry} plan`", planned, bare, _REFERENCE, "seconds", 3)
        yield Row(f"`{entry} {_LISTS[entry]}`", listed, bare, _REFERENCE, "seconds", 1.5)
