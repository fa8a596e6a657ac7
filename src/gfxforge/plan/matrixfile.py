"""matrix.yaml: targets × stacks × variants, less `exclude`, plus `include`."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field

from gfxforge.base.errors import BadInput, nearest
from gfxforge.base.ladder import LADDER, Task
from gfxforge.base.yamlfile import Document, Location, read_document
from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Stack
from gfxforge.catalog.spelling import read_targets
from gfxforge.catalog.values import Format, Line, RecipeEntry
from gfxforge.plan.cell import Cell
from gfxforge.plan.changes import Changes
from gfxforge.plan.request import ComponentChoice, Request
from gfxforge.plan.resolve import current_id
from gfxforge.plan.selectors import (
    ALL,
    DEFAULT,
    Unsupported,
    cells_for,
    read_components,
    read_variants,
    read_vendor,
    read_versions,
)


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Words = Annotated[tuple[str, ...], BeforeValidator(_listed)]


class Filter(RecipeEntry):
    arch: Words = ()
    rocm: Words = ()
    stack: str | None = None
    tensile: Words = ()


class SelectorBlock(Filter):
    """The selectors of the command line, as keys."""

    with_: Words = Field((), alias="with")
    without: Words = ()
    only: Words = ()
    source: Words = ()
    compatible: bool = False


def _step(value: Any) -> Task:
    steps = [rung.task for rung in LADDER]
    if value not in steps:
        raise ValueError(f"must be one of {', '.join(steps)}")
    return Task(value)


class Declaration(RecipeEntry):
    cell: str
    reason: Line


class ExpectedFailure(Declaration):
    # The first step that fails. The gate still judges those before it.
    at: Annotated[Task, BeforeValidator(_step)]


D = TypeVar("D", bound=Declaration)


class MatrixFile(SelectorBlock):
    format: Format = 1
    include: tuple[SelectorBlock, ...] = ()
    exclude: tuple[Filter, ...] = ()
    expected_failures: tuple[ExpectedFailure, ...] = ()
    untested: tuple[Declaration, ...] = ()


@dataclass(frozen=True)
class Axes:
    targets: list[str]
    stacks: list[list[Stack]]
    variants: list[str]
    choice: ComponentChoice
    compatible: bool

    def expand(self, catalog: Catalog, changes: Changes) -> Iterator[Cell | Unsupported]:
        for arch, stacks, variant in product(self.targets, self.stacks, self.variants):
            yield from cells_for(
                catalog.targets[arch],
                stacks,
                variant,
                self.choice,
                catalog,
                compatible=self.compatible,
                changes=changes,
            )

    def holds(self, item: Cell | Request) -> bool:
        variants = {item.target.default_tensile if name == DEFAULT else name for name in self.variants}
        return (
            (not self.targets or (item.override_for or item.target).name in self.targets)
            and any(item.stack in stacks for stacks in self.stacks)
            and bool(variants & {ALL, item.tensile})
        )


def read_axes(block: SelectorBlock, catalog: Catalog, document: Document | None = None, place: Location = ()) -> Axes:
    @contextmanager
    def reading(*location: str | int) -> Iterator[None]:
        try:
            yield
        except BadInput as error:
            if document:
                error.message = f"{document.where(*place, *location)}: {error.message}"
            raise

    targets: list[str] = []
    for index, text in enumerate(block.arch):
        with reading("arch", index):
            targets += (target.processor for target in read_targets(text, catalog))
    with reading("stack"):
        open_stacks = read_vendor(block.stack, catalog)
    with reading("rocm"):
        stacks = read_versions(block.rocm, open_stacks)
    with reading("tensile"):
        variants = read_variants(block.tensile, catalog)
    lists = {}
    for key in ("only", "with_", "without", "source"):
        with reading(key.rstrip("_")):
            lists[key] = read_components(getattr(block, key), catalog)
    return Axes(list(dict.fromkeys(targets)), stacks, variants, ComponentChoice(**lists), block.compatible)


def expand_matrix(path: Path, catalog: Catalog, changes: Changes) -> Iterator[Cell | Unsupported]:
    document = read_document(path)
    matrix = document.parse(MatrixFile)
    exclusions = []
    for index, entry in enumerate(matrix.exclude):
        if not entry.model_fields_set:
            raise BadInput(f"{document.where('exclude', index)}: an empty entry would exclude every cell.")
        block = SelectorBlock.model_validate(entry.model_dump() | {"tensile": entry.tensile or ALL})
        exclusions.append(read_axes(block, catalog, document, ("exclude", index)))

    blocks: dict[Location, SelectorBlock] = {("include", index): block for index, block in enumerate(matrix.include)}
    if not blocks or matrix.model_fields_set & set(SelectorBlock.model_fields):
        blocks = {(): matrix} | blocks
    for place, block in blocks.items():
        if not block.arch:
            raise BadInput(f"{document.where(*place)}: no target is named.", next_step="Add `arch: [gfx803]`, say.")
        for item in read_axes(block, catalog, document, place).expand(catalog, changes):
            # As in GitHub Actions, `exclude` does not apply to `include`.
            if place or not any(axes.holds(item if isinstance(item, Cell) else item.request) for axes in exclusions):
                yield item


def read_declarations(
    path: Path, cells: Collection[str], catalog: Catalog
) -> tuple[dict[str, ExpectedFailure], dict[str, Declaration]]:
    """`expected_failures` and `untested`, each by cell."""
    document = read_document(path)
    matrix = document.parse(MatrixFile)
    return (
        _by_cell(document, "expected_failures", matrix.expected_failures, cells, catalog),
        _by_cell(document, "untested", matrix.untested, cells, catalog),
    )


def _by_cell(
    document: Document, key: str, entries: Sequence[D], cells: Collection[str], catalog: Catalog
) -> dict[str, D]:
    declared: dict[str, D] = {}
    for index, entry in enumerate(entries):
        where = document.where(key, index, "cell")
        cell = entry.cell if entry.cell in cells else current_id(entry.cell, catalog)
        if cell in declared:
            raise BadInput(f"{where}: {entry.cell} is declared twice.", next_step="Keep one of the two.")
        if cell not in cells:
            guess = nearest(entry.cell, cells)
            raise BadInput(
                f"{where}: {entry.cell} is not a cell of this matrix.",
                next_step=(f"Did you mean {guess}? " if guess else "") + "`plan --matrix` prints the IDs.",
            )
        declared[cell] = entry
    return declared
