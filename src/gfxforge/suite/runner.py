"""One run on one image: of the suite's checks, or of a user's own program."""

from collections.abc import Callable, Sequence
from pathlib import Path

from gfxforge.base.errors import BadInput
from gfxforge.base.ladder import Status
from gfxforge.base.words import counted
from gfxforge.engine import Engine
from gfxforge.evidence import Results, run_record
from gfxforge.evidence.judge import judge_of
from gfxforge.evidence.record import COMMAND
from gfxforge.evidence.report import CheckResult, OnUpdate, Run
from gfxforge.suite import warnings
from gfxforge.suite.backends import Backend
from gfxforge.suite.checks import all_checks
from gfxforge.suite.compiler import Progress, silent
from gfxforge.suite.coverage import coverage_of
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.rules import plan_checks, plan_wheel_checks
from gfxforge.suite.session import COMMAND_DEADLINE, OnOutput, Session


def run_suite(
    engine: Engine, backend: Backend, options: SuiteOptions, progress: Progress = silent, on_update: OnUpdate = silent
) -> Run:
    subject, options = backend.subject, backend.adjusted(options)
    known = all_checks(subject.catalog)
    usual = [check for check in known if backend.way.runs_by_default(check) and not check.on_request]
    checks = options.chosen(known, usual)
    planned = plan_checks(checks, subject, options) + plan_wheel_checks(checks, subject, options)
    upstream = [each.skip_reason for each in planned if "upstream" in each.check.flags]
    if options.upstream and all(upstream):
        why = next(iter(upstream), "no component has any")
        raise BadInput(f"--upstream runs the libraries' own tests, and {why}.", next_step="Leave --upstream out.")
    if (options.budget or options.shard.count > 1) and not any(each.check.has_cases for each in planned):
        raise BadInput("--budget and --shard divide the libraries' own tests.", next_step="Add --upstream.")
    session = Session.open(engine, backend, options, planned, progress)

    run = _new_run(backend, options)
    on_update(run)
    for result in backend.way.schedule(session, planned, run):
        run.checks.append(result)
        run.target_id, run.stand_in = run.target_id or result.target, run.stand_in or result.stand_in
        run.as_shipped = backend.device.is_as_shipped(run, options)
        # A failure stands even if the run is cut short, or was never meant to be complete.
        if result.status.is_bad:
            run.settle()
            run.whole |= run.as_shipped and not result.excused
        on_update(run)
    as_usual = plan_checks(usual, subject, backend.adjusted(SuiteOptions()))
    run.partial = options.step is not None or any(each.required and each.check not in checks for each in as_usual)
    if run.status is not Status.FAILED:
        run.whole = run.as_shipped and not run.partial
    if backend.device.is_virtual and backend.way.computes and run.as_shipped and run.cell:
        run.coverage = coverage_of(run, engine, subject)
    return _concluded(run, backend, options, on_update)


def run_command(
    engine: Engine,
    backend: Backend,
    command: Sequence[str],
    options: SuiteOptions,
    progress: Progress = silent,
    on_update: OnUpdate = silent,
    on_output: OnOutput | None = None,
) -> Run:
    options = backend.adjusted(options)
    session = Session.open(engine, backend, options, [], progress)
    result = session.run_command(COMMAND, command, COMMAND_DEADLINE, on_output)
    result.required, result.stand_in = True, backend.stand_in
    run = _new_run(backend, options)
    run.checks.append(result)
    used = {finding.suppressed_by for finding in run.suppressed}
    # A rehearsal meets few kinds of finding, and a failed run may have ended early.
    if backend.way.computes and result.status.is_good:
        run.warnings += (f"{each.where} suppressed nothing." for each in options.suppressions if each.where not in used)
    return _concluded(run, backend, options, on_update)


def _new_run(backend: Backend, options: SuiteOptions) -> Run:
    subject = backend.subject
    run = Run(
        mode=backend.rung.noun,
        image=subject.name,
        arch=subject.target.name,
        cell=subject.cell.id if subject.cell and not subject.derived else None,
        content_id=subject.image.content_id,
        judge=judge_of(backend.rung.task, subject.catalog),
        stand_in=backend.stand_in,
        seed=options.seed,
        partial=True,
    )
    backend.device.describe(run)
    return run


def _concluded(run: Run, backend: Backend, options: SuiteOptions, on_update: OnUpdate) -> Run:
    run.warnings += (warnings.of_failures if backend.way.computes else warnings.of_kernels)(backend.subject, run)
    run.settle()
    if run.ok:
        earned, run.reason = backend.way.earned(run, options)
        run.status = backend.rung.status if earned else Status.UNTESTED
        if run.suppressed:
            run.reason += f"; suppressed: {counted(len(run.suppressed), 'finding')}"
        named = {check.name for check in options.checks}
        if idle := [each for each in run.checks if each.name in named and not each.status.is_good]:
            run.reason += f"; but {', '.join(f'{each.title} was {each.status}' for each in idle)}"
    on_update(run)
    return run


class Recorder:
    """Follows one run: keeps its record up to date, and tells of each check as it ends."""

    def __init__(self, store: Results, tell: Callable[[CheckResult], None] = silent) -> None:
        self.store, self.tell = store, tell
        self.path: Path | None = None
        self._told = 0

    def __call__(self, run: Run) -> None:
        self.path = self.store.save(run_record(run), replacing=self.path)
        for result in run.checks[self._told :]:
            self.tell(result)
        self._told = len(run.checks)
