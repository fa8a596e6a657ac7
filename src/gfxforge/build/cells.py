"""A cell's image."""

from gfxforge.build.builder import WORKING_BYTES, Builder
from gfxforge.engine import Image
from gfxforge.plan import Cell
from gfxforge.render import render_cell


def build_cell(builder: Builder, cell: Cell) -> tuple[Image, bool]:
    """As `Builder.build`."""
    return builder.build(cell.image, render_cell(cell, builder.catalog), cell.stack, needed_bytes(cell))


def needed_bytes(cell: Cell) -> int:
    """From an empty cache, which will keep each fat package unpacked."""
    packages = (package for part in cell.included if part.packaging for package in part.packaging.packages)
    return WORKING_BYTES + sum(package.unpacked_mb for package in packages) * 1_000_000
