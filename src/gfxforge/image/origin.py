"""Which cell an image is. Its labels say so, never its tag."""

from dataclasses import dataclass

from gfxforge.base import labels
from gfxforge.base.errors import BadInput
from gfxforge.catalog import Catalog
from gfxforge.engine import Engine, Image, ListedImage
from gfxforge.plan import Cell, Selection, make_plan
from gfxforge.plan.cell import REPOSITORY


@dataclass(frozen=True)
class Origin:
    cell_id: str
    arch: str
    # Built on the cell's image. It has the cell's components, but its runs say nothing about the cell.
    derived: bool


def origin_of(engine: Engine, image: Image) -> Origin | None:
    """None for an image that is neither a cell's nor built on one."""
    if labels.CELL not in image.labels:
        return None
    return Origin(image.labels[labels.CELL], image.labels.get(labels.ARCH, ""), not engine.made_by_gfxforge(image))


def cell_of(image: Image, catalog: Catalog) -> Cell | None:
    """The cell that the image is, or is built on, if these recipes know it."""
    try:
        return make_plan(Selection(cell=[image.labels[labels.CELL]], recipes=catalog.overlays)).cells[0]
    except (KeyError, BadInput):
        return None


def built_cells(engine: Engine) -> dict[str, ListedImage]:
    """By ID, in order."""
    images = sorted(engine.images_with_label(labels.CELL), key=lambda image: image.labels[labels.CELL])
    return {
        image.labels[labels.CELL]: image
        for image in images
        if f"{REPOSITORY}:{image.labels[labels.CELL]}" in image.tags and engine.made_by_gfxforge(image)
    }


def built_image(engine: Engine, cell: Cell) -> Image:
    image = engine.image(cell.image)
    origin = image and origin_of(engine, image)
    if image and origin and origin.cell_id == cell.id and not origin.derived:
        return image
    other = f"{'that is built on' if origin.derived else 'of'} {origin.cell_id}" if origin else "that is not ours"
    raise not_built(cell, f"Its tag is on an image {other}." if image else "")


def not_built(cell: Cell, detail: str = "") -> BadInput:
    command = f"build {cell.selectors}"
    cure = f"Run `{command}` first." if cell.buildable else "Build it with the changes that it was made with."
    return BadInput(f"{cell.id} is not built.", detail=detail, next_step=cure)
