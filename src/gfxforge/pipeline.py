"""Takes a cell up the ladder, with a record of each rung."""

import shlex
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import Any

from gfxforge.base.errors import Failed, GfxforgeError
from gfxforge.base.ladder import LADDER, RUNGS, Rung, Status, Task
from gfxforge.catalog import Catalog
from gfxforge.engine import Engine, Image
from gfxforge.engine.building import BuildFailed
from gfxforge.evidence import Record, Results, build_record, inspection_record, run_record
from gfxforge.evidence.judge import judge_of
from gfxforge.evidence.report import CheckResult, Run
from gfxforge.explain import explain_text
from gfxforge.host import read_host
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.cells import build_cell
from gfxforge.image.build.published import pull_published
from gfxforge.image.build.sdk import build_sdk
from gfxforge.image.build.virtual_gpu import compile_virtual_gpu, compile_virtual_gpu_meanwhile
from gfxforge.inspect import Inspection, inspect_image
from gfxforge.plan import Cell
from gfxforge.plan.memory import remember
from gfxforge.suite.backends import way_of
from gfxforge.suite.compiler import unchecked_name
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.runner import Recorder, run_suite
from gfxforge.suite.subject import cell_subject

Tell = Callable[[CheckResult], None]
USUAL_CHECKS = tuple(rung.task for rung in LADDER if rung.usual)


@dataclass
class BuildResult:
    cell: Cell
    status: Status = Status.FAILED
    # An image that failed a check is here too, but is not given the cell's tag.
    image: Image | None = None
    unchanged: bool = False
    # The repository that had the image, which so was not built.
    pulled_from: str | None = None
    seconds: float = 0.0
    warnings: list[str] = field(default_factory=list)
    error: GfxforgeError | None = None
    on_cards: Run | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            **self.cell.to_json(),
            "status": self.status.value,
            "size_bytes": self.image.size_bytes if self.image else None,
            "content_id": self.image.content_id if self.image else None,
            "unchanged": self.unchanged,
            "pulled_from": self.pulled_from,
            "seconds": round(self.seconds, 1),
            "warnings": self.warnings,
        }


def make_cell(
    builder: Builder,
    cell: Cell,
    store: Results,
    tasks: Collection[Task] = USUAL_CHECKS,
    tell: Tell = lambda _: None,
) -> BuildResult:
    """Builds it, then climbs the rungs of these tasks. An error is part of the result, so that a matrix can go on."""
    result, start = BuildResult(cell), monotonic()
    rungs = [rung for rung in LADDER if rung.task in tasks]
    try:
        if cell.change_flags and cell.buildable:
            remember(cell.id, cell.change_flags)
        with builder.turn(cell.id):
            if any(rung.runs_suite and not rung.on_hardware for rung in rungs):
                compile_virtual_gpu_meanwhile(builder)
            if pulled := pull_published(builder, cell, unchecked_name(cell)):
                image, result.pulled_from = pulled.image, pulled.repository
                builder.progress.note(f"The image was pulled from {pulled.repository}, and need not be built.")
                store.save(build_record(cell, image))
            else:
                image, result.unchanged = _built(builder, cell, store)
            result.image = image
            for rung in (rung for rung in rungs if rung.usual):
                _check(builder, result, image, store, rung)
            if not result.unchanged:
                builder.engine.tag(image.id, cell.image)
                builder.engine.remove_image(unchecked_name(cell))
        result.status = store.evidence(image.content_id).status if rungs else Status.BUILT
        for rung in (rung for rung in rungs if not rung.usual):
            if rung.on_hardware:
                _validate(builder, result, image, store, tell)
            else:
                _check(builder, result, image, store, rung)
            result.status = store.evidence(image.content_id).status
        if result.status is Status.FAILED:
            earlier = store.evidence(image.content_id).standing[-1]
            until = "" if earlier.record.rung.on_hardware else "That stands until the same check passes. "
            raise Failed(
                f"This very image failed `{earlier.record.kind}` on {earlier.record.when:%Y-%m-%d}: {earlier.reason}",
                next_step=f"{until}Try another ROCm or Tensile variant; `plan` shows them. The image keeps its tag.",
            )
    except GfxforgeError as error:
        result.error = error
    result.seconds = monotonic() - start
    return result


def _built(builder: Builder, cell: Cell, store: Results) -> tuple[Image, bool]:
    start = monotonic()
    try:
        image, unchanged = build_cell(builder, cell)
    except BuildFailed as error:
        log = error.log.read_text(errors="replace")
        store.save(build_record(cell, None, seconds=monotonic() - start, reason=error.message, log=error.detail))
        if cause := explain_text(log, builder.catalog, cell.arch).cause:
            error.detail += f"\n\n{cause.as_text()}"
        raise
    if not unchanged or not store.is_current(cell.id, image.content_id):
        store.save(build_record(cell, image, seconds=None if unchanged else monotonic() - start))
    return image, unchanged


def _check(builder: Builder, result: BuildResult, image: Image, store: Results, rung: Rung) -> None:
    """A check that this very judge has already seen the image pass is not run again."""
    cell, task = result.cell, rung.task
    evidence = store.evidence(image.content_id)
    record = evidence.success(task)
    if record is None or evidence.failures_at(rung) or record.judge != judge_of(task, builder.catalog):
        with builder.progress.step(f"{task.title()} the image"):
            if rung.runs_suite:
                record = run_record(_run(builder, cell, image, store, task))
            else:
                _, record = inspect_cell(builder.engine, builder.catalog, cell, image)
                store.save(record)
    if record.status is Status.FAILED:
        short = image.id.removeprefix("sha256:")[:12]
        tag = "Add --no-check to tag it all the same." if rung.usual else "The image keeps its tag."
        recipes = cell.change_flags.recipes if cell.change_flags else ()
        again = [task, *(["--image"] if rung.runs_suite else []), short, "--arch", cell.arch]
        again += (word for directory in recipes for word in ("--recipes", directory))
        result.status = Status.FAILED
        raise Failed(
            f"The image fails `{task}`: {record.reason}",
            next_step=f"`{shlex.join(again)}` shows more. {tag}",
        )
    result.warnings += record.warnings
    result.warnings += (finding.message for finding in record.findings if finding.severity == "warning")
    if record.status is Status.UNTESTED:
        # Nobody asked for the usual rungs, and a cell may hold nothing that they can run.
        if not rung.usual:
            raise Failed(f"`{task}` came to no verdict: {record.reason}", next_step="The image keeps its tag.")
        result.warnings.append(f"`{task}` came to no verdict: {record.reason}")


def inspect_cell(engine: Engine, catalog: Catalog, cell: Cell, image: Image) -> tuple[Inspection, Record]:
    start = monotonic()
    found = replace(inspect_image(engine, catalog, cell.image, cell.arch, image), cell=cell.id)
    return found, inspection_record(cell, image, found, judge_of(Task.INSPECT, catalog), monotonic() - start)


def _run(builder: Builder, cell: Cell, image: Image, store: Results, task: Task, tell: Tell = lambda _: None) -> Run:
    if not cell.stack.holds_compiler:
        build_sdk(builder, cell.stack, hipcc=False)
    if not RUNGS[task].on_hardware:
        compile_virtual_gpu(builder)
    options = SuiteOptions()
    backend = way_of(task).open(builder.engine, cell_subject(builder.catalog, cell, image), options)
    return run_suite(builder.engine, backend, options, builder.progress.note, Recorder(store, tell))


def _validate(builder: Builder, result: BuildResult, image: Image, store: Results, tell: Tell) -> None:
    cell = result.cell
    if not any(gpu.arch == cell.runs_on for gpu in read_host(builder.catalog).gpus):
        result.warnings.append(f"There is no {cell.runs_on} card here, so it is untested on hardware.")
        return
    result.on_cards = run = _run(builder, cell, image, store, Task.VALIDATE, tell)
    if run.status is Status.FAILED:
        result.status = Status.FAILED
        raise Failed(f"The image fails `validate`: {run.reason}")
    if not run.ok:
        raise Failed(f"`validate` came to no verdict: {run.reason}")
