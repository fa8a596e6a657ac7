"""The `test` task."""

import os
import sys
from importlib.util import find_spec

from gfxforge.base import paths
from gfxforge.base.errors import BadInput, MachineLacks
from gfxforge.cli.flags.checkout import TestFlags
from gfxforge.cli.invoke.words import trailing_command
from gfxforge.cli.output import Output


def test(out: Output, flags: TestFlags) -> None:
    if flags.quick and flags.slow:
        raise BadInput("--quick leaves tests out, and --slow adds some.", next_step="Give one of the two.")
    if not (paths.DATA / "tests").is_dir():
        raise BadInput("An installed gfxforge has no tests.", next_step="Run `./inv test` in a checkout.")
    if find_spec("pytest") is None:
        raise MachineLacks("pytest is not installed.", next_step="Run `./inv test`, which installs it.")
    pytest = [sys.executable, "-m", "pytest"]
    if flags.quick:
        pytest += ["--quick", "--numprocesses=logical", "--dist=worksteal"]
    if flags.slow:
        pytest.append("--slow")
    os.chdir(paths.DATA)
    os.execv(sys.executable, [*pytest, *trailing_command()])
