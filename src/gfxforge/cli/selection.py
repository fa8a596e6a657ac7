"""From the selectors on a command line to a selection of cells."""

from pathlib import Path

from gfxforge.base import paths
from gfxforge.cli.flags.groups import SELECTORS, Selectors
from gfxforge.plan import Selection


def selection_of(flags: Selectors) -> Selection:
    return given_selection(flags).recalled()


def given_selection(flags: Selectors) -> Selection:
    given = {name: getattr(flags, name) for name in SELECTORS}
    if (convolutions := given.pop("convolutions")) is not None:
        given["input"] = [*flags.input, f"miopen-kernels={convolutions}"]
    if flags.matrix is not None:
        given["matrix"] = Path(flags.matrix) if isinstance(flags.matrix, str) else paths.default_matrix()
    return Selection(**given)
