"""Gives one verdict on one image: by inspecting it, or by running it on a backend."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gfxforge.base.errors import MachineLacks
from gfxforge.base.ladder import RUNGS, Task
from gfxforge.binaries.targets import TargetId
from gfxforge.catalog import Catalog
from gfxforge.catalog.issues import Severity
from gfxforge.engine import Engine
from gfxforge.evidence.report import CheckResult, Outcome
from gfxforge.image.selection import Selected
from gfxforge.inspect import inspect_image
from gfxforge.suite.backends import way_of
from gfxforge.suite.checks import health_check
from gfxforge.suite.compiler import Progress
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.runner import run_suite
from gfxforge.suite.subject import subject_of
from gfxforge.tools.trial import Trial


@dataclass(frozen=True)
class Answer:
    # None if nothing was learned.
    passed: bool | None
    detail: str = ""


@dataclass(frozen=True)
class Question:
    """What is asked of each image."""

    task: Task
    options: SuiteOptions
    # Only these rules of `inspect` count, whatever their severity.
    rules: Sequence[str] = ()
    command: Sequence[str] = ()
    # A warning counts as a failure.
    strict: bool = False

    @property
    def key(self) -> str:
        """The same in every process that asks the same."""
        names = [check.name for check in self.options.checks]
        return repr((names, replace(self, options=replace(self.options, checks=()))))


@dataclass(frozen=True)
class Judge:
    engine: Engine
    catalog: Catalog
    target: TargetId
    question: Question
    progress: Progress

    def __call__(self, image: str) -> Answer:
        asked = self.question
        if not RUNGS[asked.task].runs_suite:
            return self._inspected(image)
        subject = subject_of(self.engine, self.catalog, Selected(image, self.target))
        backend = way_of(asked.task).open(self.engine, subject, asked.options)
        if asked.command or not backend.stand_in:
            trial = Trial.prepare(self.engine, backend, health_check(), asked.options, self.progress)
            if asked.command:
                return _verdict_on([trial.run_program(asked.command)])
            # A card that an earlier candidate has wedged would make every later one look bad.
            if trial.run(step="*").status is Outcome.TIMED_OUT:
                raise MachineLacks("The GPU has stopped answering.", next_step="Reboot; the same command then resumes.")
        run = run_suite(self.engine, backend, asked.options, self.progress)
        verdict = _verdict_on(run.checks)
        return Answer(False, run.warnings[0]) if verdict.passed and asked.strict and run.warnings else verdict

    def _inspected(self, image: str) -> Answer:
        asked = self.question
        grave = (Severity.ERROR, Severity.WARNING) if asked.strict else (Severity.ERROR,)
        for finding in inspect_image(self.engine, self.catalog, image, str(self.target)).findings:
            if finding.rule in asked.rules if asked.rules else finding.severity in grave:
                return Answer(False, f"{finding.rule}: {finding.message}")
        return Answer(True)


def _verdict_on(results: Sequence[CheckResult]) -> Answer:
    """A check that did not run is no sign of health."""
    if bad := next((result for result in results if result.status.is_bad), None):
        return Answer(False, f"{bad.name}: {bad.detail}")
    idle = [result for result in results if not result.status.is_good]
    if gap := next((result for result in idle if result.required or len(idle) == len(results)), None):
        return Answer(None, f"{gap.name} is {gap.status}: {gap.detail}")
    return Answer(True)
