"""Compiles one part: in a container with no network, whose build tree and ccache lie in a directory of ours."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from gfxforge.base.errors import MachineLacks
from gfxforge.base.files import locked, locked_if_free
from gfxforge.engine import Container, Mount
from gfxforge.engine.building import error_of
from gfxforge.engine.buildlog import StepOutput
from gfxforge.engine.engine import CannotMount
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.runner import log_path
from gfxforge.image.build.stages import reach, run_stage
from gfxforge.image.parts.store import PACKAGE, PartStore, StoredPart, describe
from gfxforge.image.render import output_stages
from gfxforge.image.render.compile_build import CompileBuild
from gfxforge.image.render.source import Supply
from gfxforge.plan.compile_records import Usage

# The build trees that stay after their compile has ended, for the next patch.
KEPT_TREES = 4
_FINISHED = "finished"


def compile_part(builder: Builder, build: CompileBuild, supply: Supply) -> StoredPart:
    """`supply` must have the parts that it needs. It is stored once it has passed its recipe's checks."""
    store = builder.parts
    with store.draft(build.key) as draft:
        if builder.engine.is_local and not builder.caching.builder:
            with suppress(CannotMount):
                _in_container(builder, build, supply, draft)
        if not (draft / PACKAGE).exists():
            run_stage(builder, build.cell, output_stages.compiled(build.part), supply, draft)
        measured = draft / "usage.json"
        describe(draft, build.inputs, Usage.model_validate_json(measured.read_bytes()) if measured.exists() else None)
        measured.unlink(missing_ok=True)
        with_it = replace(supply, packages={**supply.packages, build.name: draft / PACKAGE})
        reach(builder, build.cell, output_stages.checked(build.part), with_it)
        return store.add(draft, build.key, f"What was compiled for {build.name}")


def _in_container(builder: Builder, build: CompileBuild, supply: Supply, out: Path) -> None:
    engine, log = builder.engine, log_path(build.cell.id)
    title = f"Compile {build.part.component.title} for {build.target or 'every target'}"
    image = run_stage(builder, build.cell, output_stages.workshop(build.part), supply)
    said, unfinished = StepOutput(), bytearray()

    def hear(_stream: str, chunk: bytes) -> None:
        *lines, unfinished[:] = (unfinished + chunk).split(b"\n")
        for line in (each.decode(errors="replace").strip() for each in lines):
            print(line, file=file, flush=True)
            said.hear(line)
            builder.progress.output(title, line)

    try:
        with _tree(builder, build.tree_name) as tree, log.open("a") as file, builder.progress.step(title):
            places = {"/gfxforge/work": tree, "/gfxforge/ccache": builder.parts.directory("ccache"), "/out": out}
            container = Container(
                image,
                ["sh", "-c", build.script],
                environment={"HOME": "/tmp", "USER": "gfxforge", "MOST_JOBS": str(builder.jobs or "")},
                mounts=[Mount(source, target, writable=True) for target, source in places.items()],
                # SELinux would keep it from our directories.
                security_options=["label=disable"],
                user=engine.kind.caller,
            )
            done = engine.run(container, hear)
            if done.exit_code:
                builder.progress.failed(title)
                if "No space left on device" in done.stdout + done.stderr:
                    raise MachineLacks(
                        f"The disk that holds {tree}, or the engine's, is full.",
                        next_step="Free some space, or set GFXFORGE_HOME to a larger disk. What was compiled is kept.",
                    )
                raise error_of(said.failure(f"exit code: {done.exit_code}"), log)
    finally:
        engine.remove_image(image)


@contextmanager
def _tree(builder: Builder, name: str) -> Iterator[Path]:
    tree = builder.parts.directory("trees", name)
    with locked(tree, lambda: builder.progress.step(f"Wait for another compile in {tree}")):
        _follow_jobs(tree, builder.jobs)
        (tree / _FINISHED).unlink(missing_ok=True)
        yield tree
        (tree / _FINISHED).touch()
    _trim_trees(builder.parts)


def _follow_jobs(tree: Path, jobs: int | None) -> None:
    """Tensile is told its jobs when the tree is configured, so a compile that ran out of memory would do so again."""
    note = tree / "jobs"
    if note.exists() and note.read_text() != str(jobs) and not (tree / _FINISHED).exists():
        (tree / "build" / "configured").unlink(missing_ok=True)
    note.write_text(str(jobs))


def _trim_trees(store: PartStore) -> None:
    """One that was interrupted stays. The directories stay too, as another run may be waiting for its turn at one."""
    with suppress(FileNotFoundError):
        marks = sorted(store.directory("trees").glob(f"*/{_FINISHED}"), key=os.path.getmtime)
        for mark in marks[:-KEPT_TREES]:
            with locked_if_free(mark.parent) as ours:
                if ours and mark.exists():
                    # Without its sums, what is left of a tree is never used.
                    (mark.parent / "sums").unlink(missing_ok=True)
                    shutil.rmtree(mark.parent / "build", ignore_errors=True)
                    mark.unlink()
