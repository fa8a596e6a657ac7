"""A cell's image."""

from dataclasses import replace

from gfxforge.base import labels
from gfxforge.engine import Image
from gfxforge.image.build.builder import WORKING_BYTES, Builder
from gfxforge.image.build.stages import context_of
from gfxforge.image.parts.supply import planned_supply, supply_parts
from gfxforge.image.render import Context
from gfxforge.image.render.source import Supply
from gfxforge.plan import Cell


def build_cell(builder: Builder, cell: Cell) -> tuple[Image, bool]:
    """As `Builder.build`. An image that is up to date needs none of its parts."""
    supply = planned_supply(builder, cell)
    context = _context(builder, cell, supply)
    if cell.from_recipes and _new_inputs(builder, cell, context):
        supply_parts(builder, cell, supply)
    return builder.build(cell.image, context, cell.stack, needed_bytes(cell))


def new_inputs(builder: Builder, cell: Cell) -> str | None:
    """The hash of what a build would make the image from. None if the cell's image was made from just that."""
    return _new_inputs(builder, cell, _context(builder, cell, planned_supply(builder, cell)))


def _new_inputs(builder: Builder, cell: Cell, context: Context) -> str | None:
    inputs, current = builder.arguments(context, cell.stack)["INPUTS"], builder.engine.image(cell.image)
    return None if current and current.labels.get(labels.INPUTS) == inputs else inputs


def _context(builder: Builder, cell: Cell, supply: Supply) -> Context:
    context, lock = context_of(builder, cell, supply), builder.locks.get(cell.id)
    return replace(context, files={**context.files, "lock": lock.encode()}) if lock else context


def needed_bytes(cell: Cell) -> int:
    """From an empty cache, which will keep each fat package unpacked."""
    packages = {package for part in cell.included if part.packaging for package in part.packaging.packages}
    return WORKING_BYTES + sum(package.unpacked_mb for package in packages) * 1_000_000
