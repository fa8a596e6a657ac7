"""The `bench` task."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gfxforge.cli.command import command
from gfxforge.cli.output import Output
from gfxforge.errors import BadInput, suggest

if TYPE_CHECKING:
    from gfxforge.bench.rows import Row

GROUPS = ("images", "startup", "inspect", "kernels", "scale", "source")
# It compiles rocBLAS from nothing.
_ONLY_BY_NAME = "source"


@command(
    help={
        "group": f"What to measure: {', '.join(GROUPS)}. Default: all but {_ONLY_BY_NAME}, which takes hours.",
        "out": "A Markdown page whose table gets the new rows, such as docs/performance.md.",
    },
    iterable=["group"],
)
def bench(output: Output, group: Sequence[str] | None = None, out: str | None = None) -> None:
    """Measure size and speed against a plain apt install. Needs an idle machine and 25 GB of disk.

    Example: bench --out docs/performance.md
    Example: bench --group startup
    """
    import tempfile

    from gfxforge import paths
    from gfxforge.bench.rows import HEADER, read_page, with_rows
    from gfxforge.catalog.spelling import split_list

    names = [word for text in group or () for word in split_list(text)] or [
        name for name in GROUPS if name != _ONLY_BY_NAME
    ]
    for name in names:
        if name not in GROUPS:
            raise BadInput(f"{name!r} is not a group of benchmarks.", next_step=suggest(name, GROUPS))
    if out:
        read_page(Path(out))

    rows: list[Row] = []
    for name in dict.fromkeys(names):
        output.note(f"Measuring: {name}", "bold")
        with tempfile.TemporaryDirectory(dir=paths.cache_dir()) as scratch:
            rows += _measure(name, output, Path(scratch))
        if out:
            Path(out).write_text(with_rows(read_page(Path(out)), rows), encoding="utf-8")
    output.table((row.cells() for row in rows), header=HEADER)
    output.document({"rows": [row.to_json() for row in rows]})


def _measure(name: str, output: Output, scratch: Path) -> "Iterable[Row]":
    from gfxforge.bench import images, kernels, reading, scale, source, startup
    from gfxforge.build.builder import Builder
    from gfxforge.catalog import load_catalog
    from gfxforge.cli.progress import progress_for
    from gfxforge.engine import Engine

    if name == "scale":
        return scale.measure_scale(load_catalog(), scratch)
    builder = Builder(Engine.connect(), load_catalog(), progress_for(output))
    measures = {
        "images": images.measure_images,
        "startup": startup.measure_startup,
        "inspect": reading.measure_inspect,
        "kernels": kernels.measure_kernels,
        "source": source.measure_rebuild,
    }
    return measures[name](builder, scratch)
