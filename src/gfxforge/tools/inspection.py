"""Finds out what the user has named, and inspects it. The inspection of a built cell is recorded."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from gfxforge.base.errors import BadInput
from gfxforge.catalog import Catalog, load_catalog
from gfxforge.engine import Engine, Image
from gfxforge.evidence import Results
from gfxforge.image.origin import built_image, cell_of, origin_of
from gfxforge.inspect import Inspection, inspect_image, inspect_path
from gfxforge.pipeline import inspect_cell
from gfxforge.plan import Cell, Selection, make_plan
from gfxforge.plan.cell import REPOSITORY

_PLAINLY_A_PATH = re.compile(
    r"[./~].*|[^:]*\.(whl|conda|deb|gz|xz|zst|bz2|so[.\d]*|hsaco|co|dat|kpack|a|zip|tgz|tar(\.\w+)?)|.*/"
)
# Is told the name of each image before it is read, since that takes a while.
OnImage = Callable[[str, Image], None]


def inspect_cells(selection: Selection, results: str | None, on_image: OnImage) -> list[Inspection]:
    plan, engine = make_plan(selection), Engine.connect()
    return [_recorded(engine, plan.catalog, cell, built_image(engine, cell), results, on_image) for cell in plan.cells]


def inspect_named(what: str, selection: Selection, results: str | None, on_image: OnImage) -> Inspection:

    if not replace(selection, arch=()).is_empty:
        raise BadInput(
            f"{what} is inspected as it is, so of the selectors only --arch goes with it.",
            next_step="Leave out the others, or leave out the name to inspect built cells.",
        )
    catalog = load_catalog(selection.recipes)
    arch = ",".join(selection.arch) if selection.arch else None
    path = Path(what)
    if path.is_symlink() or path.exists():
        return inspect_path(catalog, path, arch)
    if _PLAINLY_A_PATH.fullmatch(what):
        raise BadInput(f"{what} does not exist.", next_step="Check the path.")

    engine = Engine.connect()
    name = what if engine.image(what) else f"{REPOSITORY}:{what}"
    if (image := engine.image(name)) is None:
        raise BadInput(
            f"{what} is no file, no directory, no image on this engine and no built cell.",
            next_step="Check the name. An image must be built or pulled first.",
        )
    origin = origin_of(engine, image)
    if origin and not origin.derived and arch in (None, origin.arch) and (cell := cell_of(image, catalog)):
        return _recorded(engine, catalog, cell, image, results, on_image)
    on_image(name, image)
    return inspect_image(engine, catalog, name, arch)


def _recorded(
    engine: Engine, catalog: Catalog, cell: Cell, image: Image, results: str | None, on_image: OnImage
) -> Inspection:

    store = Results(results).writable()
    on_image(cell.image, image)
    found, record = inspect_cell(engine, catalog, cell, image)
    store.save(record)
    return found
