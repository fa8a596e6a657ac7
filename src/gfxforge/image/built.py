"""Finds the image that was built for a card, so that the selectors of `build` need not be repeated."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from gfxforge.base.errors import BadInput, MachineLacks
from gfxforge.catalog import load_catalog
from gfxforge.engine import Engine
from gfxforge.image.origin import built_cells
from gfxforge.plan import Cell, Selection, make_plan
from gfxforge.plan.selectors import read_components, read_vendor, read_versions


class SeveralFit(BadInput):
    def __init__(self, cells: Sequence[Cell]) -> None:
        super().__init__(
            f"{len(cells)} built images fit.",
            detail="\n".join(f"--cell {cell.id}" for cell in cells),
            next_step="Give one of these in place of the other selectors. `images` describes them.",
        )


@dataclass
class BuiltCells:
    """Those of an engine, for one set of selectors."""

    engine: Engine
    selection: Selection
    # The one that has the user's program.
    component: str | None = None

    def for_cell(self, planned: Cell) -> list[Cell]:
        """The planned cell if it is built, and else those for its cards. But first, any that have the component."""
        own = [planned] if self.engine.image(planned.image) else []
        if self._is_exact or "_custom-" in planned.id or self._with_component(own):
            return own
        others = [
            cell
            for cell in self._fitting
            if cell.runs_on == planned.runs_on
            and (cell.tensile == planned.tensile or not self.selection.tensile)
            and (cell.stack == planned.stack or not self.selection.rocm)
        ]
        return self._with_component(others) or own or others

    def targets(self) -> list[str]:
        """Of the cards that have an image."""
        return list(dict.fromkeys(cell.runs_on for cell in self._with_component(self._fitting) or self._fitting))

    def _with_component(self, cells: list[Cell]) -> list[Cell]:
        return [cell for cell in cells if self.component is None or cell.has(self.component)]

    @property
    def _is_exact(self) -> bool:
        """These selectors leave nothing open."""
        given = self.selection
        return bool(given.cell or given.matrix or given.only or given.change_flags.changes_any)

    @cached_property
    def _fitting(self) -> list[Cell]:
        """All that agree with the selectors, but for the target and the Tensile variant."""
        given, catalog = self.selection, load_catalog(self.selection.recipes)
        groups = read_versions(given.rocm, read_vendor(given.stack, catalog))
        stacks = {stack.name for group in groups for stack in group}
        wanted, unwanted, compiled = (
            read_components(words, catalog) for words in (given.with_, given.without, given.source)
        )
        cells: list[Cell] = []
        for cell_id in built_cells(self.engine):
            # It may be of other recipes, or of another release of gfxforge, which named it otherwise.
            with suppress(BadInput):
                planned = make_plan(Selection(cell=[cell_id], recipes=given.recipes)).cells
                cells += (cell for cell in planned if cell.id == cell_id)
        return [
            cell
            for cell in cells
            if cell.stack.name in stacks
            and all(map(cell.has, wanted))
            and not any(map(cell.has, unwanted))
            and compiled <= {part.name for part in cell.compiled}
            and (cell.override_for or not given.compatible)
        ]


def as_built(selection: Selection, note: Callable[[str], None]) -> Selection:
    """With each cell that is not built replaced by the one built image that fits, if there is one."""
    planned = make_plan(selection).cells
    try:
        built = BuiltCells(Engine.connect(), selection)
    except MachineLacks:
        # The task tells of that, after what else is wrong.
        return selection
    chosen = []
    for cell in planned:
        found, *others = built.for_cell(cell) or [cell]
        if others:
            raise SeveralFit([found, *others])
        if found.id != cell.id:
            note(in_place_of(cell, found))
        chosen.append(found.id)
    if chosen == [cell.id for cell in planned]:
        return selection
    return Selection(cell=chosen, recipes=selection.recipes).recalled()


def in_place_of(planned: Cell, found: Cell) -> str:
    return f"Taking {found.id}, the built image that fits, in place of {planned.id}."
