"""Runs a cell's Dockerfile for files instead of an image, and compiles its parts one by one."""

import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from gfxforge.base import paths
from gfxforge.base.errors import MachineLacks
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.runner import run_context
from gfxforge.image.render import Context, render_cell
from gfxforge.image.render.output_stages import OutputStage, prepared, usage_of
from gfxforge.image.render.source import SourceBuild, sources_of
from gfxforge.plan import Cell, Part
from gfxforge.plan import compile_records as history
from gfxforge.plan.cost import BuildMachine, cost_of

# One for the whole run, so that its steps agree on where a branch stands.
_STARTED = str(time.time_ns())


def context_of(builder: Builder, cell: Cell, output_stage: OutputStage | None = None) -> Context:
    lender = cell.stack.tools_base
    tools = builder.base_of(cell.stack.model_copy(update={"base": lender})) if lender else None
    return render_cell(cell, builder.catalog, tools_image=tools, output_stage=output_stage, fetched_at=_STARTED)


def write_files(builder: Builder, cell: Cell, output_stage: OutputStage, directory: Path) -> None:
    context = context_of(builder, cell, output_stage)
    arguments = builder.arguments(context, cell.stack)
    run_context(
        builder.engine, context, cell.id, arguments, builder.progress, caching=builder.caching, output=directory
    )


@contextmanager
def files_from(builder: Builder, cell: Cell, output_stage: OutputStage) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=paths.cache_dir()) as directory:
        write_files(builder, cell, output_stage, Path(directory))
        yield Path(directory)


def compile_parts(builder: Builder, cell: Cell, parts: Iterable[Part]) -> list[history.Compile]:
    """Each is recorded as soon as it is done, whatever becomes of the next. BuildKit keeps them for the image."""
    recipes = [(part, part.recipe) for part in parts if part.recipe]
    if recipes:
        _weigh(builder, [part for part, _ in recipes])
    names = {part.name for part, _ in recipes}
    builds = [build for build in sources_of(cell, builder.catalog).builds if build.name in names]
    done: list[history.Compile] = []
    for (part, recipe), ready in zip(recipes, configured_ahead(builds), strict=True):
        if ready or (not done and len(recipes) > 1):
            with files_from(builder, cell, prepared(ready)):
                pass
        with files_from(builder, cell, usage_of(part)) as directory:
            measured = directory / "usage.json"
            usage = history.Usage.model_validate_json(measured.read_bytes()) if measured.exists() else None
        done.append(
            history.Compile(
                component=part.name,
                stack=cell.stack.name,
                arch=cell.arch,
                recipe=recipe.digest,
                changed=recipe.changed,
                date=datetime.now(UTC).date(),
                usage=usage,
            )
        )
        history.save(done[-1])
    return done


def configured_ahead(builds: Sequence[SourceBuild]) -> Iterator[list[Part]]:
    """Before each compile, the later parts that can be configured by then, so that a wrong recipe fails early."""
    waiting = [build for build in builds if build.steps.cmake]
    for number, build in enumerate(builds):
        unbuilt = {later.stage for later in builds[number:]}
        waiting = [each for each in waiting if each is not build]
        ready = [each.part for each in waiting if unbuilt.isdisjoint(each.built_stages)]
        waiting = [each for each in waiting if each.part not in ready]
        yield ready


def _weigh(builder: Builder, parts: list[Part]) -> None:
    """Says what is about to take long. Only a measured need is reason to refuse."""
    facts, free = builder.engine.facts, builder.engine.free_bytes()
    machine, past = BuildMachine(facts.cpus, facts.memory_bytes // 1_000_000), history.load_compile_records()
    for part in parts:
        assert part.recipe
        cost, title = cost_of(part.recipe, past, machine), part.component.title
        length = f"about {cost.minutes} min" if cost.minutes else "an unknown time"
        news = "" if cost.built else " This recipe has never been built."
        builder.progress.note(f"From an empty cache, {title} takes {length} ({cost.basis}).{news}")
        if cost.memory_mb > machine.memory_mb:
            builder.progress.note(f"It may need {cost.memory_mb} MB of memory, and the engine has {machine.memory_mb}.")
        if free is not None and cost.disk_mb and cost.disk_mb * 1_000_000 > free:
            short = f"{title} needs about {cost.disk_mb / 1e3:.0f} GB of disk, and {free / 1e9:.1f} GB are free."
            if cost.measured:
                raise MachineLacks(short, next_step="Free some space; `clean` removes what gfxforge made.")
            builder.progress.note(short)
