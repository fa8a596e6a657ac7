"""What the stages of a component that is made in the image need to run on the virtual GPU."""

from dataclasses import replace

from gfxforge.catalog import Catalog
from gfxforge.host.virtual_gpu import VirtualCard, card_files
from gfxforge.image.render.virtual_gpu import virtual_gpu_sources
from gfxforge.plan import Cell, Part
from gfxforge.plan.parts import MadeInImage

# More than any card's, since MIOpen passes over a solver whose workspace does not fit.
_MEMORY_BYTES = 512 << 30


def gpu_files(part: Part, cell: Cell, catalog: Catalog) -> dict[str, bytes]:
    """The library's sources, and in cards/N the files of a card for each count of multiprocessors."""
    if not isinstance(part, MadeInImage):
        return {}
    usual = VirtualCard.of(cell.override_for or cell.target, catalog)
    return virtual_gpu_sources() | {
        f"cards/{count}/{name}": content
        for count in usual.target.multiprocessor_counts
        for name, content in card_files([replace(usual, multiprocessors=count, memory_bytes=_MEMORY_BYTES)]).items()
    }
