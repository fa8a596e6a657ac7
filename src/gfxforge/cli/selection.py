"""From the selectors on a command line to a selection of cells."""

from pathlib import Path

from gfxforge.base import paths
from gfxforge.catalog import load_catalog
from gfxforge.cli.flags.groups import SELECTORS, RungFlags, Selectors
from gfxforge.plan import Selection


def selection_of(flags: Selectors) -> Selection:
    given = {name: getattr(flags, name) for name in SELECTORS}
    # A task that checks convolutions takes them to any image. They choose the cell only beside the component's name.
    named = " ".join([*flags.with_, *flags.only]).lower().replace("_", "-")
    if isinstance(flags, RungFlags) and load_catalog(flags.recipes).convolution_taker not in named:
        given["convolutions"] = None
    if flags.matrix is not None:
        given["matrix"] = Path(flags.matrix) if isinstance(flags.matrix, str) else paths.default_matrix()
    return Selection(**given)
