"""The tasks, and all printing."""

from invoke.collection import Collection

from gfxforge.cli.flags import TASKS
from gfxforge.cli.invoke.startup import set_up_interpreter
from gfxforge.cli.invoke.task import DeclaredTask

set_up_interpreter()

namespace = Collection(*(DeclaredTask(name, flags) for name, flags in TASKS.items()))
