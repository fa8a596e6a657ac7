"""Builds that start from an empty cache, without emptying the user's."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic

from gfxforge.base import labels
from gfxforge.engine import Image
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.cells import needed_bytes
from gfxforge.image.render import Context, render_cell
from gfxforge.image.render.templates import render_context
from gfxforge.plan import Cell, Selection, make_plan

MARK_PREFIX = "bench"


def marked(dockerfile: str, mark: str) -> str:
    """With a file, since BuildKit finds a copy in its cache by the content."""
    return dockerfile.replace(" sh /gfxforge/", f" touch /tmp/{mark} && sh /gfxforge/")


@dataclass(frozen=True)
class Timed:
    image: Image
    seconds: float


@dataclass
class ColdCache:
    """A mark in every step and cache mount keeps these builds from sharing anything with others."""

    builder: Builder
    mark: str = field(default_factory=lambda: MARK_PREFIX + os.urandom(4).hex())
    images: list[Image] = field(default_factory=list)

    def build(self, cell: Cell) -> Timed:
        return self._timed(cell, render_cell(cell, self.builder.catalog))

    def build_baseline(self, cell: Cell) -> Timed:
        """The cell's own packages, whole, and not those that gfxforge adds to make them work."""
        packages = (package for part in cell.included if part.packaging for package in part.packaging.packages)
        names = [package.name for package in packages if package.version]
        base = self.builder.catalog.bases[cell.stack.base].image
        values = {"stack": cell.stack, "base_image": base, "names": names, "labels": {labels.ROCM: cell.stack.rocm}}
        return self._timed(cell, render_context("baseline.Dockerfile.j2", {}, **values))

    def _timed(self, cell: Cell, context: Context) -> Timed:
        dockerfile = marked(context.dockerfile, self.mark).replace(",id=gfxforge-", f",id=gfxforge-{self.mark}-")
        context = Context({**context.files, "Dockerfile": dockerfile.encode()})
        start = monotonic()
        image, _ = self.builder.build(f"gfxforge:{self.mark}", context, cell.stack, needed_bytes(cell))
        self.images.append(image)
        return Timed(image, monotonic() - start)


@contextmanager
def cold_cache(builder: Builder) -> Iterator[ColdCache]:
    cache = ColdCache(builder)
    try:
        yield cache
    finally:
        for image in cache.images:
            builder.engine.remove_image(image.id)
        for record in builder.engine.own_build_cache(cache.mark):
            record.remove()


def sid_cell(arch: str, *only: str) -> Cell:
    return make_plan(Selection(arch=[arch], stack="sid", only=only)).cells[0]
