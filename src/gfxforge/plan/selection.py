"""The selectors that all tasks share, and the plan that they stand for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gfxforge.base.errors import BadInput
from gfxforge.catalog import Catalog, load_catalog
from gfxforge.catalog.spelling import split_list
from gfxforge.plan.cell import Cell
from gfxforge.plan.changes import read_changes
from gfxforge.plan.matrixfile import (
    Declaration,
    ExpectedFailure,
    SelectorBlock,
    expand_matrix,
    read_axes,
    read_declarations,
)
from gfxforge.plan.memory import ChangeFlags, id_of, recall
from gfxforge.plan.request import Request, read_id
from gfxforge.plan.resolve import resolve
from gfxforge.plan.selectors import Unsupported, attempt

__all__ = ["Plan", "Selection", "Unsupported", "make_plan"]


@dataclass(frozen=True)
class Selection:
    arch: Sequence[str] = ()
    rocm: Sequence[str] = ()
    stack: str | None = None
    tensile: Sequence[str] = ()
    with_: Sequence[str] = ()
    without: Sequence[str] = ()
    only: Sequence[str] = ()
    source: Sequence[str] = ()
    matrix: Path | None = None
    cell: Sequence[str] = ()
    recipes: Sequence[str] = ()
    compatible: bool = False
    patch: Sequence[str] = ()
    ref: Sequence[str] = ()
    tree: Sequence[str] = ()
    input: Sequence[str] = ()

    @property
    def axes(self) -> dict[str, Any]:
        """The selectors that were given one by one, by the names of their flags."""
        values = {name.rstrip("_"): getattr(self, name) for name in SelectorBlock.model_fields}
        return {name: value for name, value in values.items() if value or value == ""}

    @property
    def names_targets(self) -> bool:
        return bool(self.arch or self.cell or self.matrix)

    @property
    def is_empty(self) -> bool:
        return not (self.axes or self.matrix or self.cell or self.change_flags.changes_any)

    @property
    def change_flags(self) -> ChangeFlags:
        given = ("recipes", "patch", "ref", "tree", "input")
        return ChangeFlags.model_validate({flag: tuple(map(str, getattr(self, flag))) for flag in given})

    def recalled(self) -> "Selection":
        """With IDs for names, and with the recipes that those cells were built with, unless others are given."""
        cells = [id_of(word) for text in self.cell for word in split_list(text)]
        used = {flags.recipes if (flags := recall(cell)) else () for cell in cells}
        if self.recipes or not any(used):
            return replace(self, cell=cells or self.cell)
        if len(used) > 1:
            raise BadInput("These cells were built with different --recipes.", next_step="Take one at a time.")
        return replace(self, cell=cells, recipes=[place for place in used.pop() if Path(place).is_dir()])


@dataclass(frozen=True)
class Plan:
    catalog: Catalog
    cells: tuple[Cell, ...]
    # Only a matrix has these: elsewhere a refusal is an error.
    unsupported: tuple[Unsupported, ...] = ()
    expected_failures: Mapping[str, ExpectedFailure] = field(default_factory=dict)
    untested: Mapping[str, Declaration] = field(default_factory=dict)


def make_plan(selection: Selection) -> Plan:
    selection = selection.recalled()
    catalog = load_catalog(selection.recipes)
    items = {item.id: item for item in _expand(selection, catalog)}.values()
    cells = tuple(_with_flags(item, selection.change_flags) for item in items if isinstance(item, Cell))
    unsupported = tuple(item for item in items if isinstance(item, Unsupported))
    if unsupported and not (selection.matrix and cells):
        raise unsupported[0].error
    if not cells:
        raise BadInput("The selectors leave no cell.", next_step="Exclude less, or name a target with --arch.")
    # A change of the user's gives a cell another ID, and may well be the cure.
    as_listed = (str(catalog.cell_id(item.id).without_custom) for item in items)
    expected, untested = read_declarations(selection.matrix, list(as_listed), catalog) if selection.matrix else ({}, {})
    return Plan(catalog, cells, unsupported, expected, untested)


def _with_flags(cell: Cell, flags: ChangeFlags) -> Cell:
    is_changed = "_custom-" in cell.id and cell.change_flags is None
    return replace(cell, change_flags=flags.absolute()) if is_changed else cell


def _as_built(request: Request, selection: Selection, catalog: Catalog) -> Cell | None:
    """With the changes that it was built with here, if their files are still as they were."""
    if not (flags := recall(request.id)):
        return None
    try:
        cell = resolve(replace(request, changes=read_changes(flags, catalog)), catalog)
    except BadInput:
        return None
    recipes = selection.change_flags.absolute().recipes
    return replace(cell, change_flags=flags.model_copy(update={"recipes": recipes}))


def _expand(selection: Selection, catalog: Catalog) -> Iterable[Cell | Unsupported]:
    given = [flag for flag in (selection.matrix and "matrix", selection.cell and "cell", *selection.axes) if flag]
    if len(given) > 1 and given[0] in ("matrix", "cell"):
        raise BadInput(
            f"--{given[0]} names whole cells, so --{given[1]} cannot go with it.", next_step="Give one of the two."
        )
    changes = read_changes(selection.change_flags, catalog)
    if selection.matrix:
        return expand_matrix(selection.matrix, catalog, changes)
    if selection.cell:
        requests = (read_id(word, catalog) for text in selection.cell for word in split_list(text))
        if changes:
            return (attempt(replace(request, changes=changes), catalog) for request in requests)
        return (_as_built(request, selection, catalog) or attempt(request, catalog) for request in requests)
    if not selection.arch:
        raise BadInput(
            "No target is named.", next_step="Add --arch with a target or a card, such as gfx803 or 'RX 580'."
        )
    return read_axes(SelectorBlock.model_validate(selection.axes), catalog).expand(catalog, changes)
