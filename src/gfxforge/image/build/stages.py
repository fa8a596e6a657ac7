"""Runs a cell's Dockerfile up to another last stage than its image."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gfxforge.base import paths
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.runner import run_context
from gfxforge.image.render import Context, render_cell
from gfxforge.image.render.output_stages import OutputStage
from gfxforge.image.render.source import Supply
from gfxforge.plan import Cell

# One for the whole run, so that its steps agree on where a branch stands.
_STARTED = str(time.time_ns())


def context_of(builder: Builder, cell: Cell, supply: Supply | None, output_stage: OutputStage | None = None) -> Context:
    lender = cell.stack.tools_base
    tools = builder.base_of(cell.stack.model_copy(update={"base": lender})) if lender else None
    return render_cell(
        cell, builder.catalog, tools_image=tools, output_stage=output_stage, fetched_at=_STARTED, supply=supply
    )


def run_stage(builder: Builder, cell: Cell, stage: OutputStage, supply: Supply | None, out: Path | None = None) -> str:
    """Writes its files to `out`, or else returns the ID of its image."""
    context = context_of(builder, cell, supply, stage)
    arguments = builder.arguments(context, cell.stack)
    return run_context(
        builder.engine, context, cell.id, arguments, builder.progress, caching=builder.caching, output=out
    )


@contextmanager
def files_from(builder: Builder, cell: Cell, stage: OutputStage, supply: Supply | None = None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=paths.cache_dir()) as directory:
        run_stage(builder, cell, stage, supply, Path(directory))
        yield Path(directory)


def reach(builder: Builder, cell: Cell, stage: OutputStage, supply: Supply) -> None:
    with files_from(builder, cell, stage, supply):
        pass
