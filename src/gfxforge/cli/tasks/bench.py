"""The `bench` task."""

import sys
from collections.abc import Sequence
from pathlib import Path

from gfxforge.base.errors import BadInput, suggest
from gfxforge.cli.invoke.command import command
from gfxforge.cli.output import Output

GROUPS = ("images", "relabel", "startup", "inspect", "kernels", "emulator", "families", "scale", "source")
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
    from gfxforge.base import paths
    from gfxforge.catalog.spelling import split_list
    from gfxforge.cli.progress import progress_for

    # The benchmarks are no part of the library. They lie beside the recipes.
    sys.path.insert(0, str(paths.DATA))
    from bench import measure
    from bench.rows import HEADER, Row, read_page, with_rows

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
        rows += measure(name, progress_for(output))
        if out:
            Path(out).write_text(with_rows(read_page(Path(out)), rows), encoding="utf-8")
    output.table((row.cells() for row in rows), header=HEADER)
    output.document({"rows": [row.to_json() for row in rows]})
