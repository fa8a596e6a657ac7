"""The builder of the tasks that build."""

from gfxforge.catalog import Catalog
from gfxforge.cli.output import Output
from gfxforge.cli.progress import progress_for
from gfxforge.engine import Engine
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.mirror import read_mirror


def open_builder(out: Output, catalog: Catalog, mirror: str | None) -> Builder:
    address = None if mirror is None else read_mirror(mirror)
    return Builder(Engine.connect(), catalog, progress_for(out), address)
