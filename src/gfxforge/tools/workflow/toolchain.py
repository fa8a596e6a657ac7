"""The image in which another project is built."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gfxforge.base.errors import BadInput, GfxforgeError
from gfxforge.catalog import Catalog, load_catalog
from gfxforge.catalog.spelling import split_list
from gfxforge.engine.registry import Registry
from gfxforge.evidence import Results
from gfxforge.image.build.builder import Builder
from gfxforge.pipeline import make_cell
from gfxforge.plan import Cell, Selection, make_plan
from gfxforge.plan.request import read_id
from gfxforge.publish.images import pull_latest

PYTHON_PACKAGES = ("python3", "python3-dev", "python3-venv")
_EXTRAS = "project-packages"


def toolchain_cell(selection: Selection, packages: Sequence[str], scratch: Path) -> tuple[Catalog, Cell]:
    plan = make_plan(with_toolchain(selection, packages, scratch))
    if len(plan.cells) > 1:
        raise BadInput(f"The selectors name {len(plan.cells)} cells.", next_step="Run this once for each.")
    return plan.catalog, plan.cells[0]


def provide_image(builder: Builder, cell: Cell, repository: str | None, scratch: Path) -> bool:
    """Returns whether it was pulled. An image with a project's own packages is published nowhere."""
    if repository and not cell.has(_EXTRAS):
        try:
            pull_latest(Registry(builder.engine, repository), cell, builder.progress.note)
        except GfxforgeError as error:
            # A registry may answer for an image that it lacks as it does for one that is private.
            builder.progress.note(f"{error.message} So it is built here.")
        else:
            return True
    if problem := make_cell(builder, cell, Results(scratch), ()).error:
        raise problem
    return False


def with_toolchain(selection: Selection, packages: Sequence[str], scratch: Path) -> Selection:
    """The project's Debian packages enter the image as one more component, whose recipe goes into `scratch`."""
    added, recipes = {"toolchain"}, list(selection.recipes)
    if packages:
        _write_recipe(packages, load_catalog(recipes), scratch)
        added.add(_EXTRAS)
        recipes.append(str(scratch))
    # Whoever leaves components out means the default ones.
    if selection.without or selection.matrix:
        return replace(selection, with_=[*selection.with_, *added], recipes=recipes)
    if not selection.cell:
        return replace(selection, only=[*selection.only, *selection.with_, *added], with_=(), recipes=recipes)
    requests = (read_id(word, load_catalog(recipes)) for text in selection.cell for word in split_list(text))
    cells = [replace(each, choice=replace(each.choice, with_=each.choice.with_ | added)).id for each in requests]
    return replace(selection, cell=cells, recipes=recipes)


def _write_recipe(packages: Sequence[str], catalog: Catalog, directory: Path) -> None:
    if odd := [name for name in packages if not re.fullmatch(r"[a-z0-9][a-z0-9.+-]+", name)]:
        raise BadInput(f"{odd[0]!r} is not the name of a Debian package.", next_step="Give names only, with spaces.")
    stacks = {name: {"packages": sorted(set(packages))} for name in catalog.stacks}
    recipe = {"format": 1, "name": _EXTRAS, "title": "The project's packages", "stacks": stacks}
    (directory / "components").mkdir(parents=True)
    (directory / "components" / f"{_EXTRAS}.yaml").write_text(json.dumps(recipe))
