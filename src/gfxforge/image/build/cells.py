"""A cell's image."""

from dataclasses import replace

from gfxforge.base import labels
from gfxforge.engine import Image
from gfxforge.image.build.builder import WORKING_BYTES, Builder
from gfxforge.image.build.stages import context_of
from gfxforge.image.parts.supply import planned_supply, supply_parts
from gfxforge.plan import Cell


def build_cell(builder: Builder, cell: Cell) -> tuple[Image, bool]:
    """As `Builder.build`. An image that is up to date needs none of its parts."""
    supply = planned_supply(builder, cell)
    context = context_of(builder, cell, supply)
    if lock := builder.locks.get(cell.id):
        context = replace(context, files={**context.files, "lock": lock.encode()})
    if cell.from_recipes:
        current = builder.engine.image(cell.image)
        if not current or current.labels.get(labels.INPUTS) != builder.arguments(context, cell.stack)["INPUTS"]:
            supply_parts(builder, cell, supply)
    return builder.build(cell.image, context, cell.stack, needed_bytes(cell))


def needed_bytes(cell: Cell) -> int:
    """From an empty cache, which will keep each fat package unpacked."""
    packages = {package for part in cell.included if part.packaging for package in part.packaging.packages}
    return WORKING_BYTES + sum(package.unpacked_mb for package in packages) * 1_000_000
