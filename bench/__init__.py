"""Measures gfxforge against what a user would do without it. Every figure is a ratio within one run."""

import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from gfxforge.base import paths
from gfxforge.catalog import load_catalog
from gfxforge.engine import Engine
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.progress import Progress

from . import emulator, images, kernels, reading, scale, source, startup
from .rows import Row

_ON_AN_ENGINE: dict[str, Callable[[Builder, Path], Iterable[Row]]] = {
    "images": images.measure_images,
    "relabel": images.measure_relabelling,
    "startup": startup.measure_startup,
    "inspect": reading.measure_inspect,
    "kernels": kernels.measure_kernels,
    "emulator": emulator.measure_emulator,
    "families": emulator.measure_families,
    "source": source.measure_rebuild,
}


def measure(group: str, progress: Progress) -> list[Row]:
    with tempfile.TemporaryDirectory(dir=paths.cache_dir()) as scratch:
        if group == "scale":
            return list(scale.measure_scale(load_catalog(), Path(scratch)))
        return list(_ON_AN_ENGINE[group](Builder(Engine.connect(), load_catalog(), progress), Path(scratch)))
