"""One rehearsal: of the suite's checks, or of a user's own program."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from gfxforge.catalog import Catalog
from gfxforge.engine import Engine, Mount
from gfxforge.plan import Cell
from gfxforge.rehearse.pose import Pose
from gfxforge.status import Status
from gfxforge.suite.checks import Check, read_checks
from gfxforge.suite.compiler import STAND_IN, Progress, compile_suite
from gfxforge.suite.report import CheckResult, Outcome, Run
from gfxforge.suite.rules import duty_of, read_rules
from gfxforge.suite.session import MOUNT_POINT, OnOutput, Session
from gfxforge.suite.subject import Subject, cell_subject

COMMAND_DEADLINE = 1800
# Checks that walk the devices get more than one to walk.
SEVERAL_DEVICES = 2


def quick_checks() -> list[Check]:
    return [check for check in read_checks() if "quick" in check.flags]


def rehearse_cell(engine: Engine, catalog: Catalog, cell: Cell, progress: Progress = lambda _: None) -> Run:
    """The default rehearsal, with which `build` ends."""
    return rehearse_checks(engine, cell_subject(engine, catalog, cell), Pose(cell.target), quick_checks(), progress)


def rehearse_checks(
    engine: Engine,
    subject: Subject,
    pose: Pose,
    checks: Sequence[Check],
    progress: Progress,
    *,
    on_result: Callable[[CheckResult], None] = lambda _: None,
    long: bool = False,
    deadline: float | None = None,
    settings: Mapping[str, Sequence[str]] | None = None,
    mounts: Sequence[Mount] = (),
    environment: Mapping[str, str] | None = None,
) -> Run:
    rules = read_rules(subject.catalog)
    # No call can harm a GPU that is not there.
    duties = [duty_of(check, subject, rules, risky=True) for check in checks]
    session = _session(engine, subject, pose, [duty.check for duty in duties if not duty.excuse], progress, environment)
    session = replace(session, long=long, deadline=deadline, settings=settings or {}, mounts=mounts)
    results = []
    for duty in duties:
        several = duty.check.flags & {"all-devices", "multi-gpu"}
        results.append(session.run_check(duty, environment=pose.environment(SEVERAL_DEVICES) if several else None))
        on_result(results[-1])
    whole = not environment and not mounts and set(quick_checks()) <= set(checks)
    return _concluded(subject, pose, results, whole=whole)


def rehearse_command(
    engine: Engine,
    subject: Subject,
    pose: Pose,
    command: Sequence[str],
    progress: Progress,
    *,
    on_output: OnOutput | None = None,
    deadline: float | None = None,
    mounts: Sequence[Mount] = (),
    environment: Mapping[str, str] | None = None,
) -> Run:
    session = replace(_session(engine, subject, pose, [], progress, environment), deadline=deadline, mounts=mounts)
    result = session.run_command("command", command, COMMAND_DEADLINE, on_output)
    result.required, result.stand_in = True, "rehearsal"
    return _concluded(subject, pose, [result], whole=False)


def _session(
    engine: Engine,
    subject: Subject,
    pose: Pose,
    checks: Sequence[Check],
    progress: Progress,
    environment: Mapping[str, str] | None,
) -> Session:
    compiled = compile_suite(engine, subject, checks, stand_in=True, progress=progress)
    variables = {**pose.environment(), **(environment or {})}
    preloaded = variables.get("LD_PRELOAD", subject.image.environment.get("LD_PRELOAD", ""))
    variables["LD_PRELOAD"] = f"{MOUNT_POINT}/{STAND_IN} {preloaded}".strip()
    return Session(engine, subject, compiled, rehearse=True, environment=variables)


def _concluded(subject: Subject, pose: Pose, results: list[CheckResult], *, whole: bool) -> Run:
    run = subject.new_run("rehearsal", str(pose))
    run.checks, run.stand_in, run.whole = results, "rehearsal", whole
    run.warnings = list(_known_bad_kernels(subject, results))
    failures = [result for result in results if result.status.is_bad]
    gaps = [result for result in results if result.required and result.status is not Outcome.REHEARSED]
    if failures or gaps:
        first = (failures or gaps)[0]
        run.status, run.reason = Status.FAILED if failures else Status.UNTESTED, f"{first.name}: {first.detail}"
    elif not any(result.status.is_good for result in results):
        run.reason = "no check applies to this image"
    else:
        run.status, run.ok = Status.REHEARSED, True
        run.reason = "every kernel that was chosen exists; no numbers were computed"
    return run


def _known_bad_kernels(subject: Subject, results: list[CheckResult]) -> Iterator[str]:
    for issue in subject.catalog.issues.values():
        if not issue.kernels or not issue.covers(subject.target.name, subject.stack):
            continue
        calls = [
            result.name if step is result else f"{result.name} {step.name}"
            for result in results
            for step in result.steps or [result]
            if any(re.search(issue.kernels, kernel) for kernel in step.kernels)
        ]
        if calls:
            others = f" and {len(calls) - 1} other calls" if len(calls) > 1 else ""
            yield f"{issue.title} on {subject.target.name}, and {calls[0]}{others} chose one. {issue.cure}"
