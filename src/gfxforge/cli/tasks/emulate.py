"""The `emulate` task."""

from gfxforge.base.ladder import Task
from gfxforge.cli.flags.checking import EmulateFlags
from gfxforge.cli.output import Output
from gfxforge.cli.runs import run_selected
from gfxforge.cli.suite_options import read_options


def emulate(out: Output, flags: EmulateFlags) -> int:
    options = read_options(flags, flags.check, seed=flags.seed)
    return run_selected(out, Task.EMULATE, flags, options, junit=flags.junit, cost=flags.cost)
