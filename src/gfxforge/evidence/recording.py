"""Makes records of what the earlier steps found."""

import os
import re
from collections import Counter
from datetime import UTC, datetime
from typing import Any

from gfxforge import __version__
from gfxforge.base.ladder import Status, Task
from gfxforge.engine import Image
from gfxforge.evidence.findings import Finding
from gfxforge.evidence.privacy import scrub
from gfxforge.evidence.record import (
    FORMAT,
    LINK,
    BuiltComponent,
    CheckFinding,
    FailedStep,
    Record,
    RecordedCheck,
    RecordedFinding,
)
from gfxforge.evidence.report import CheckResult, Run
from gfxforge.inspect import Inspection
from gfxforge.plan import Cell

# A record stays small whatever a run prints.
_LOG_CHARACTERS = 4000
_LINE_CHARACTERS = 600
_FINDINGS = 40
_FAILED_STEPS = 5
_CHECK_FINDINGS = 10
# A Tensile kernel's name alone can fill a line, and push out what went wrong.
_LONG_NAME = re.compile(r"(\w{100})\w{20,}")


def build_record(
    cell: Cell,
    image: Image | None,
    *,
    seconds: float | None = None,
    reason: str = "",
    log: str = "",
) -> Record:
    """With no image, the build failed."""
    components = [BuiltComponent.model_validate(part.to_json() | {"reason": _line(part.reason)}) for part in cell.parts]
    return _record(
        Task.BUILD,
        cell.id,
        cell.arch,
        image,
        status=Status.BUILT if image else Status.FAILED,
        reason=_line(reason),
        seconds=_rounded(seconds),
        stack=cell.stack.name,
        components=components,
        log=_tail(log),
    )


def inspection_record(cell: Cell, image: Image, found: Inspection, judge: str | None, seconds: float) -> Record:
    ordered = sorted(found.findings, key=lambda finding: finding.severity.rank)
    kept = [
        RecordedFinding(
            rule=each.rule.value, severity=each.severity.value, path=_line(each.path), message=_line(each.message)
        )
        for each in ordered[:_FINDINGS]
    ]
    return _record(
        Task.INSPECT,
        cell.id,
        cell.arch,
        image,
        status=Status.INSPECTED if found.ok else Status.FAILED,
        reason="" if found.ok else kept[0].message,
        seconds=_rounded(seconds),
        judge=judge,
        files=found.files_with_code,
        findings=kept,
        warnings=[f"{len(ordered) - len(kept)} more findings are not recorded."] if len(ordered) > len(kept) else [],
    )


def run_record(run: Run) -> Record:
    """Of a run of the suite, finished or not. A claim that the checks do not bear out becomes `untested`."""
    record = _record(
        run.rung.task,
        run.cell,
        run.arch,
        None,
        content_id=run.content_id,
        status=Status.UNTESTED,
        reason=_line(run.reason),
        judge=run.judge,
        whole=run.whole and not run.partial,
        as_shipped=run.as_shipped,
        seconds=_rounded(sum(check.seconds for check in run.checks)),
        checks=[_check(check) for check in run.checks],
        coverage=run.coverage,
        warnings=[_line(warning) for warning in run.warnings],
        stand_in=run.stand_in or next((check.stand_in for check in run.checks if check.stand_in), None),
        cards=run.cards,
        target_id=run.target_id,
        override=run.override,
        kernel=run.kernel and _line(run.kernel),
        driver=run.driver and _line(run.driver),
        seed=run.seed,
        log=_tail("\n".join(f"== {check.title}\n{check.output}" for check in run.checks if check.output)),
    )
    doubt = record.doubt_about(run.status)
    if run.status is Status.PASSED and not any(check.kfd for check in run.checks):
        doubt = doubt or "no check ran on a KFD device"
    if doubt:
        return record.model_copy(update={"reason": f"not {run.status}: {doubt}"})
    if run.status in (run.rung.status, Status.FAILED):
        return record.model_copy(update={"status": run.status})
    return record


def push_record(cell: Cell, image: Image, repository: str, digest: str) -> Record:
    return _record(Task.PUSH, cell.id, cell.arch, image, status=Status.BUILT, repository=repository, digest=digest)


def _record(kind: Task, cell: str | None, arch: str, image: Image | None, *, status: Status, **facts: Any) -> Record:
    common = {
        "format": FORMAT,
        "kind": kind,
        "status": status.value,
        "date": datetime.now(UTC),
        "gfxforge": __version__,
        "cell": cell,
        "arch": arch,
        "content_id": image.content_id if image else None,
        "size_bytes": image.size_bytes if image else None,
        "whole": True,
        "log_url": _ci_run(),
    }
    return Record.model_validate(common | facts)


def _check(result: CheckResult) -> RecordedCheck:
    failed = [step for step in result.steps if step.status.is_bad][:_FAILED_STEPS]
    findings = [finding for finding in result.findings if not finding.suppressed_by]
    return RecordedCheck(
        name=result.title,
        status=result.status,
        required=result.required,
        detail=_line(result.detail),
        seconds=_rounded(result.seconds) or 0,
        steps=dict(Counter(step.status for step in result.steps)) or None,
        kernels=len({kernel for step in (result, *result.steps) for kernel in step.kernels}),
        metrics=tuple(result.metrics),
        instructions=result.instructions,
        cost={kind: count for kind, count in result.cost.items() if count} or None,
        failed_steps=tuple(FailedStep(name=_line(step.name), detail=_line(step.detail)) for step in failed),
        cases=tuple(result.cases),
        partial=result.partial,
        excused=result.excused,
        findings=tuple(map(_finding, findings[:_CHECK_FINDINGS])),
        suppressed=len(result.findings) - len(findings),
    )


def _finding(finding: Finding) -> CheckFinding:
    other = finding.other
    return CheckFinding(
        kind=_line(finding.kind),
        where=_line(finding.title),
        message=_line(finding.message),
        place=_line(finding.place),
        other=_line(" at ".join(filter(None, (other.title, other.place)))) if other else "",
        test=_line(finding.tests[0]) if finding.tests else "",
    )


def _ci_run() -> str | None:
    server, repository, run = (os.environ.get(f"GITHUB_{name}") for name in ("SERVER_URL", "REPOSITORY", "RUN_ID"))
    link = f"{server}/{repository}/actions/runs/{run}"
    return link if repository and run and re.fullmatch(LINK, link) else None


def _rounded(seconds: float | None) -> float | None:
    return None if seconds is None else round(max(seconds, 0), 2)


def _line(text: str) -> str:
    line = scrub(text[: 4 * _LINE_CHARACTERS]) if text else ""
    # Not of a text that was cut: its end would come into view, and half a secret is no longer known for one.
    if _LINE_CHARACTERS < len(text) <= 4 * _LINE_CHARACTERS:
        line = _LONG_NAME.sub(r"\1...", line)
    return line if len(line) <= _LINE_CHARACTERS else line[:_LINE_CHARACTERS] + "..."


def _tail(text: str) -> str:
    # Cut after scrubbing: half a URL would no longer be known for one.
    return scrub(text[-4 * _LOG_CHARACTERS :])[-_LOG_CHARACTERS:].strip()
