"""Makes a check fail again, narrows it down, and tries the stand-alone program in the same image."""

import glob
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gfxforge.base import paths
from gfxforge.base.errors import BadInput, Failed
from gfxforge.base.ladder import Task
from gfxforge.base.words import counted
from gfxforge.engine import Mount
from gfxforge.evidence import Record, Results
from gfxforge.evidence.record import RecordedCheck
from gfxforge.evidence.report import CheckResult, Outcome
from gfxforge.suite.checks import read_checks
from gfxforge.suite.compiler import Progress
from gfxforge.suite.subject import Subject
from gfxforge.tools.repro.program import Program, check_program, compile_program, gemm_program
from gfxforge.tools.repro.shrink import Gemm, fewest, size_of, smallest_gemm
from gfxforge.tools.trial import Trial

TRACE_BYTES = 2 << 20
# Of the failing steps, so many of the smallest are tried alone.
STEPS_TRIED_ALONE = 3
MOST_RUNS = 120
_MOUNT_POINT = "/gfxforge-repro"


@dataclass(frozen=True)
class Reproduction:
    trial: Trial
    # Of the whole check.
    failure: CheckResult
    # The steps that it takes, of which the last fails. Empty if it fails outside any step.
    steps: Sequence[str]
    program: Program
    # How the program itself fared in the image. None if it was not run.
    replay: CheckResult | None
    reproduces: bool
    trace: str
    runs: int

    @property
    def arguments(self) -> list[str]:
        return _arguments(self.trial)


def _arguments(trial: Trial) -> list[str]:
    return [] if trial.backend.way.computes else ["--no-compare"]


@dataclass
class _Budget:
    """Counts the runs. After a hang on a card there are no more, since each might take the machine with it."""

    trial: Trial
    runs: int = 0
    hung: bool = False

    def spend(self, run: Callable[[], CheckResult]) -> CheckResult:
        self.runs += 1
        result = run()
        on_card = self.trial.backend.stand_in is None
        self.hung |= result.status is Outcome.TIMED_OUT and on_card and not self.trial.session.options.risky
        return result

    @property
    def spent(self) -> bool:
        return self.hung or self.runs >= MOST_RUNS


@dataclass
class _Narrowing:
    budget: _Budget
    failure: CheckResult
    device: int
    scratch: Path
    progress: Progress
    trace: bytearray = field(default_factory=bytearray)

    @property
    def trial(self) -> Trial:
        return self.budget.trial

    def narrow_steps(self) -> tuple[list[str], str, list[str]]:
        """The steps that are needed, and the patterns that select them: the one to run, and those to leave out."""
        labels = list(dict.fromkeys(step.name for step in self.failure.steps if step.status is not Outcome.SKIPPED))
        bad = [step.name for step in self.failure.steps if step.status is self.failure.status]
        everything = self.trial.session.options.step or "*"
        if not bad:
            return [], everything, []
        for label in sorted(dict.fromkeys(bad), key=size_of)[:STEPS_TRIED_ALONE]:
            if len(labels) == 1 or self._step_fails(label, step=glob.escape(label)):
                return [label], glob.escape(label), []

        def others(kept: Sequence[str]) -> list[str]:
            return [glob.escape(label) for label in labels if label != bad[0] and label not in kept]

        self.progress("No step fails alone; looking for the earlier ones that it takes")
        earlier = fewest(labels[: labels.index(bad[0])], lambda kept: self._step_fails(bad[0], left_out=others(kept)))
        return [*earlier, bad[0]], everything, others(earlier)

    def _step_fails(self, label: str, step: str | None = None, left_out: Sequence[str] = ()) -> bool:
        if self.budget.spent:
            return False
        result = self.budget.spend(lambda: self.trial.run(self.device, step, left_out))
        return any(each.name == label and each.status is self.failure.status for each in result.steps)

    def shrunk_gemm(self, gemm: Gemm) -> Gemm | None:
        """None if the short program does not show the fault."""
        directory = self.compiled(self.short_program(gemm))

        def fails(candidate: Gemm) -> bool:
            return not self.budget.spent and self.is_alike(self.replay(directory, candidate.arguments))

        return smallest_gemm(gemm, fails) if fails(gemm) else None

    def short_program(self, gemm: Gemm) -> Program:
        return gemm_program(
            gemm, self.trial.session.subject, self.device, rehearsal=not self.trial.backend.way.computes
        )

    def compiled(self, program: Program) -> Path:
        directory = Path(tempfile.mkdtemp(dir=self.scratch))
        compile_program(self.trial.session.engine, self.trial.session.subject, program, directory)
        return directory

    def replay(self, directory: Path, arguments: Sequence[str] = (), *, traced: bool = False) -> CheckResult:
        command = [f"{_MOUNT_POINT}/repro", *_arguments(self.trial), *arguments]
        mounts, trace = [Mount(directory, _MOUNT_POINT)], self._keep if traced else None
        deadline = self.trial.session.deadline_of(self.trial.planned.check)
        return self.budget.spend(lambda: self.trial.run_program(command, mounts, trace, deadline))

    def _keep(self, chunk: bytes) -> None:
        self.trace += chunk
        del self.trace[:-TRACE_BYTES]

    def is_alike(self, result: CheckResult) -> bool:
        """A program that fails in another way, or does not start, shows nothing."""
        wrong = "WRONG: " in result.output
        if self.failure.status is Outcome.WRONG:
            return wrong
        unloadable = "error while loading shared libraries" in result.output and "not load" not in self.failure.detail
        idle = "not run: " in result.output and "FAILED: " not in result.output and result.status is Outcome.FAILED
        return result.status is self.failure.status and not (wrong or unloadable or idle)


def last_failure(subject: Subject, store: Results, task: Task | None, check: str | None) -> tuple[Record | None, str]:
    """The newest run in which the check failed, and the check's name."""
    ours = {each.name for each in read_checks()}
    for record in reversed(store.evidence(subject.image.content_id).records):
        # A record's names say which GPU it was, and a user's command and upstream's tests are among them.
        failed = sorted((each for each in record.checks if each.status.is_bad), key=_fails_on_a_gemm, reverse=True)
        names = (each.name.partition(" [")[0] for each in failed)
        bad = [name for name in names if name in ours]
        if bad and record.arch == subject.target.name and task in (None, record.kind) and check in (None, *bad):
            return record, check or bad[0]
    if check is None:
        raise BadInput(
            f"No failed check of {subject.name} is on record.",
            next_step="Run `validate` or `rehearse` first, or name one with --check.",
        )
    return None, check


def _fails_on_a_gemm(check: RecordedCheck) -> bool:
    """Then its reproducer is a short program."""
    needs = {each.name: each.needs for each in read_checks()}.get(check.name.partition(" [")[0])
    return needs == ("rocblas",) and any(Gemm.of_label(step.name) for step in check.failed_steps)


def reproduce(trial: Trial, attempts: int, progress: Progress) -> Reproduction:
    budget, check, session = _Budget(trial), trial.planned.check, trial.session
    failure, device = _first_failure(budget, attempts)
    progress(f"{check.name} is {failure.status}: {failure.detail}")
    with tempfile.TemporaryDirectory(dir=paths.cache_dir("repro")) as scratch:
        narrowing = _Narrowing(budget, failure, device, Path(scratch), progress)
        steps, step, left_out = narrowing.narrow_steps()
        gemm = Gemm.of_label(steps[0]) if len(steps) == 1 and check.needs == ("rocblas",) else None
        if gemm and not budget.spent:
            progress(f"Shrinking {gemm.label}")
            gemm = narrowing.shrunk_gemm(gemm)
        if gemm:
            steps, program = [gemm.label], narrowing.short_program(gemm)
        else:
            left_out = [*trial.planned.steps_left_out, *left_out]
            program = check_program(
                check, session.subject, session.options, device, step, left_out, trial.backend.rung.task
            )
        progress("Compiling the program")
        directory, replay = narrowing.compiled(program), None
        for _ in range(attempts):
            if not budget.hung and not (replay and narrowing.is_alike(replay)):
                replay = narrowing.replay(directory)
        if not budget.hung:
            narrowing.replay(directory, traced=True)
    reproduces = replay is not None and narrowing.is_alike(replay)
    trace = narrowing.trace.decode(errors="replace")
    return Reproduction(trial, failure, steps, program, replay, reproduces, trace, budget.runs)


def _first_failure(budget: _Budget, attempts: int) -> tuple[CheckResult, int]:
    trial = budget.trial
    for _ in range(attempts):
        for device in trial.devices:
            result = budget.spend(lambda device=device: trial.run(device))  # type: ignore[misc]
            if result.status.is_bad:
                return result, device
            if not result.status.is_good:
                raise Failed(
                    f"{result.name} is {result.status}, which is no failure: {result.detail}",
                    next_step="There is nothing to reproduce.",
                )
    raise Failed(
        f"{trial.planned.check.name} did not fail in {counted(attempts, 'run')}, so there is nothing to report.",
        next_step="If it fails only now and then, raise --repeat, or give the --seed of the run that failed.",
    )
