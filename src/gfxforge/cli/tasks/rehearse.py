"""The `rehearse` task."""

from gfxforge.base.ladder import Task
from gfxforge.cli.flags.checking import RehearseFlags
from gfxforge.cli.output import Output
from gfxforge.cli.runs import run_selected
from gfxforge.cli.suite_options import read_options


def rehearse(out: Output, flags: RehearseFlags) -> int:
    return run_selected(out, Task.REHEARSE, flags, read_options(flags, flags.check))
