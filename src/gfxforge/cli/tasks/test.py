"""The `test` task."""

import os
import sys
from importlib.util import find_spec

from gfxforge.base.errors import BadInput, MachineLacks
from gfxforge.cli.invoke.command import command, trailing_command
from gfxforge.cli.output import Output


@command(
    help={
        "quick": "Run only the tests that need no engine, on all cores. Takes about a minute.",
        "slow": "Also build the other stacks, compile from source, and run the long tests. Takes hours.",
    }
)
def test(out: Output, quick: bool = False, slow: bool = False) -> None:
    """Run gfxforge's own tests, which build the gfx803 image for real. Words after -- go to pytest.

    Example: test --quick
    Example: test -- tests/render -x
    """
    from gfxforge.base import paths

    if quick and slow:
        raise BadInput("--quick leaves tests out, and --slow adds some.", next_step="Give one of the two.")
    if not (paths.DATA / "tests").is_dir():
        raise BadInput("An installed gfxforge has no tests.", next_step="Run `./inv test` in a checkout.")
    if find_spec("pytest") is None:
        raise MachineLacks("pytest is not installed.", next_step="Run `./inv test`, which installs it.")
    pytest = [sys.executable, "-m", "pytest"]
    if quick:
        pytest += ["--quick", "--numprocesses=logical", "--dist=worksteal"]
    if slow:
        pytest.append("--slow")
    os.chdir(paths.DATA)
    os.execv(sys.executable, [*pytest, *trailing_command()])
