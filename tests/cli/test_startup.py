import sys
from subprocess import run

import pytest

from gfxforge.cli.flags import TASKS
from support import CHECKOUT


@pytest.mark.parametrize("entry", ["invoke", "gfxforge"])
def test_plan_loads_no_library_that_it_does_not_need(entry):
    command = [sys.executable, "-X", "importtime", "-m", entry, "plan", "--arch", "gfx803"]
    done = run(command, cwd=CHECKOUT, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pydantic" in loaded
    assert not loaded & {"docker", "requests", "jinja2", "rich"}


@pytest.mark.heavy
@pytest.mark.parametrize("task", TASKS)
def test_each_tasks_module_can_be_the_first_to_be_imported(task):
    name = task.replace("-", "_")
    done = run([sys.executable, "-c", f"from {TASKS[task].package}.{name} import {name}"], cwd=CHECKOUT)
    assert done.returncode == 0
