"""Takes a cell up the ladder, with a record of each rung."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import TYPE_CHECKING, Any

from gfxforge.base.errors import Failed, GfxforgeError
from gfxforge.base.ladder import LADDER, Rung, Status, Task
from gfxforge.catalog import Catalog
from gfxforge.engine import Engine, Image
from gfxforge.engine.building import BuildFailed
from gfxforge.evidence import Record, Results, build_record, inspection_record, run_record
from gfxforge.evidence.judge import judge_of
from gfxforge.evidence.report import CheckResult, Run
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.cells import build_cell
from gfxforge.plan import Cell

if TYPE_CHECKING:
    from gfxforge.inspect import Inspection
    from gfxforge.suite.backends import Backend

# An image that fails one of these is not given the cell's tag.
USUAL_CHECKS = (Task.INSPECT, Task.REHEARSE)


@dataclass
class BuildResult:
    cell: Cell
    status: Status = Status.FAILED
    # An image that failed a check is here too, but is not given the cell's tag.
    image: Image | None = None
    unchanged: bool = False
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
            "seconds": round(self.seconds, 1),
            "warnings": self.warnings,
        }


def make_cell(
    builder: Builder,
    cell: Cell,
    store: Results,
    tasks: Collection[Task] = USUAL_CHECKS,
    tell: Callable[[CheckResult], None] = lambda _: None,
) -> BuildResult:
    """Builds it, then climbs the rungs of these tasks. An error is part of the result, so that a matrix can go on."""
    result, start = BuildResult(cell), monotonic()
    rungs = [rung for rung in LADDER if rung.task in tasks]
    try:
        with builder.turn(cell.id):
            image, result.unchanged = _built(builder, cell, store)
            result.image = image
            for rung in (rung for rung in rungs if rung.task in USUAL_CHECKS):
                _check(builder, result, image, store, rung)
            if not result.unchanged:
                from gfxforge.suite.compiler import unchecked_name

                builder.engine.tag(image.id, cell.image)
                builder.engine.remove_image(unchecked_name(cell))
        result.status = store.evidence(image.content_id).status if rungs else Status.BUILT
        for rung in (rung for rung in rungs if rung.task not in USUAL_CHECKS):
            if rung.on_hardware:
                _validate(builder, result, image, store, tell)
            else:
                _check(builder, result, image, store, rung)
            result.status = store.evidence(image.content_id).status
        if result.status is Status.FAILED:
            earlier = store.evidence(image.content_id).failures[-1]
            raise Failed(
                f"This very image failed `{earlier.kind}` on {earlier.when:%Y-%m-%d}: {earlier.reason}",
                next_step="Try another ROCm or Tensile variant; `plan` shows them. The image keeps its tag.",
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
        from gfxforge.explain import explain_text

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
    record = store.evidence(image.content_id).latest(task)
    if record is None or record.status is Status.FAILED or record.judge != judge_of(task, builder.catalog):
        with builder.progress.step(f"{task.title()} the image"):
            if rung.runs_suite:
                record = _run(builder, cell, image, task)
            else:
                _, record = inspect_cell(builder.engine, builder.catalog, cell, image)
        store.save(record)
    if record.status is Status.FAILED:
        short = image.id.removeprefix("sha256:")[:12]
        tag = "Add --no-check to tag it all the same." if task in USUAL_CHECKS else "The image keeps its tag."
        result.status = Status.FAILED
        raise Failed(
            f"The image fails `{task}`: {record.reason}",
            next_step=f"`{task} {'--image ' * rung.runs_suite}{short} --arch {cell.arch}` shows more. {tag}",
        )
    result.warnings += record.warnings
    result.warnings += (finding.message for finding in record.findings if finding.severity == "warning")
    if record.status is Status.UNTESTED:
        result.warnings.append(f"`{task}` came to no verdict: {record.reason}")


def inspect_cell(engine: Engine, catalog: Catalog, cell: Cell, image: Image) -> tuple["Inspection", Record]:
    from gfxforge.inspect import inspect_image

    start = monotonic()
    found = replace(inspect_image(engine, catalog, cell.image, cell.arch, image), cell=cell.id)
    findings = (finding.to_json() for finding in found.findings)
    return found, inspection_record(
        cell.id,
        cell.arch,
        image,
        findings,
        files=found.files_with_code,
        ok=found.ok,
        judge=judge_of(Task.INSPECT, catalog),
        seconds=monotonic() - start,
    )


def _run(builder: Builder, cell: Cell, image: Image, task: Task) -> Record:
    from gfxforge.image.build.sdk import build_sdk
    from gfxforge.suite.options import SuiteOptions
    from gfxforge.suite.runner import run_suite

    if not cell.stack.repositories:
        build_sdk(builder, cell.stack, hipcc=False)
    backend = _backend(builder, cell, image, task)
    return run_record(run_suite(builder.engine, backend, SuiteOptions(), builder.progress.note))


def _validate(
    builder: Builder, result: BuildResult, image: Image, store: Results, tell: Callable[[CheckResult], None]
) -> None:
    from gfxforge.host import read_host
    from gfxforge.suite.options import SuiteOptions
    from gfxforge.suite.runner import Recorder, run_suite

    cell = result.cell
    if not any(gpu.arch == cell.runs_on for gpu in read_host(builder.catalog).gpus):
        result.warnings.append(f"There is no {cell.runs_on} card here, so it is untested on hardware.")
        return
    backend = _backend(builder, cell, image, Task.VALIDATE)
    result.on_cards = run = run_suite(
        builder.engine, backend, SuiteOptions(), builder.progress.note, Recorder(store, tell)
    )
    if run.status is Status.FAILED:
        result.status = Status.FAILED
        raise Failed(f"The image fails `validate`: {run.reason}")
    if not run.ok:
        raise Failed(f"`validate` came to no verdict: {run.reason}")


def _backend(builder: Builder, cell: Cell, image: Image, task: Task) -> "Backend":
    from gfxforge.suite.backends import backend_for
    from gfxforge.suite.options import SuiteOptions
    from gfxforge.suite.subject import cell_subject

    options = SuiteOptions()
    return backend_for(task, options).open(builder.engine, cell_subject(builder.catalog, cell, image), options)
