"""The one cell that `run` starts."""

from collections.abc import Callable
from dataclasses import replace

from gfxforge.base.errors import BadInput
from gfxforge.catalog import load_catalog
from gfxforge.engine import Engine
from gfxforge.host import Host, choose_gpus
from gfxforge.image.built import BuiltCells, SeveralFit, in_place_of
from gfxforge.image.selection import with_present_targets
from gfxforge.plan import Cell, Selection, make_plan
from gfxforge.tools.run.prepare import RunOptions, require_gpu


def choose_cell(
    selection: Selection, host: Host, engine: Engine | None, options: RunOptions, note: Callable[[str], None]
) -> Cell:
    """The built one that fits. If there is none, the one that the selectors name."""
    component = load_catalog(selection.recipes).component_with(options.program)
    built = BuiltCells(engine, selection, component) if engine else None
    if not (selection.names_targets or options.without_gpu):
        require_gpu(host)
        host = replace(host, gpus=choose_gpus(host, "", options.gpu or "all"))
    elif built and not (selection.names_targets or host.gpus or host.unaccepted):
        # On the CPU, any card's image will do.
        selection = replace(selection, arch=built.targets())
    planned = make_plan(with_present_targets(selection, lambda _: host)).cells
    found = {each.id: (cell, each) for cell in planned for each in (built.for_cell(cell) if built else ())}
    if len(found) == 1:
        ((cell, chosen),) = found.values()
        if chosen.id != cell.id:
            note(in_place_of(cell, chosen))
        return chosen
    if found and not options.on_paper:
        raise SeveralFit([each for _, each in found.values()])
    if planned[1:]:
        raise BadInput(
            f"A container runs one image, and there are {len(planned)} to choose from.",
            detail="\n".join(cell.id for cell in planned[:10]),
            next_step="Choose with --cell, --arch or --gpu.",
        )
    return planned[0]
