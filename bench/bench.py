"""The `bench` task."""

import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from gfxforge.base import paths
from gfxforge.base.errors import BadInput, suggest
from gfxforge.catalog import load_catalog
from gfxforge.catalog.spelling import split_list
from gfxforge.cli.flags.checkout import GROUPS, ONLY_BY_NAME, BenchFlags
from gfxforge.cli.output import Output
from gfxforge.cli.progress import progress_for
from gfxforge.engine import Engine
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.progress import Progress

from . import emulator, images, kernels, programs, prompt, reading, scale, source, startup
from .rows import HEADER, Row, read_page, with_rows

_ON_AN_ENGINE: dict[str, Callable[[Builder, Path], Iterable[Row]]] = {
    "images": images.measure_images,
    "relabel": images.measure_relabelling,
    "startup": startup.measure_startup,
    "inspect": reading.measure_inspect,
    "kernels": kernels.measure_kernels,
    "emulator": emulator.measure_emulator,
    "programs": programs.measure_programs,
    "prompt": prompt.measure_prompt,
    "families": emulator.measure_families,
    "source": source.measure_source,
}


def bench(out: Output, flags: BenchFlags) -> None:
    names = [word for text in flags.group for word in split_list(text)]
    for name in names:
        if name not in GROUPS:
            raise BadInput(f"{name!r} is not a group of benchmarks.", next_step=suggest(name, GROUPS))
    if flags.out:
        read_page(Path(flags.out))

    rows: list[Row] = []
    for name in dict.fromkeys(names or (name for name in GROUPS if name != ONLY_BY_NAME)):
        out.note(f"Measuring: {name}", "bold")
        rows += _measure(name, progress_for(out))
        if flags.out:
            Path(flags.out).write_text(with_rows(read_page(Path(flags.out)), rows), encoding="utf-8")
    out.table((row.cells() for row in rows), header=HEADER)
    out.document({"rows": [row.to_json() for row in rows]})


def _measure(group: str, progress: Progress) -> list[Row]:
    with tempfile.TemporaryDirectory(dir=paths.cache_dir()) as scratch:
        if group == "scale":
            return list(scale.measure_scale(load_catalog(), Path(scratch)))
        return list(_ON_AN_ENGINE[group](Builder(Engine.connect(), load_catalog(), progress), Path(scratch)))
