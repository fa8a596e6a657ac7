"""One check or command on one image, run as often as `repro` and `bisect` need. Nothing is recorded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gfxforge.engine import Engine, Mount
from gfxforge.evidence.report import CheckResult
from gfxforge.suite.backends import Backend
from gfxforge.suite.checks import Check
from gfxforge.suite.compiler import Progress
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.rules import PlannedCheck, plan_checks
from gfxforge.suite.session import COMMAND_DEADLINE, OnOutput, Session


@dataclass(frozen=True)
class Trial:
    session: Session
    planned: PlannedCheck

    @classmethod
    def prepare(cls, engine: Engine, backend: Backend, check: Check, options: SuiteOptions, say: Progress) -> "Trial":
        options = backend.adjusted(options)
        planned = plan_checks([check], backend.subject, options)
        return cls(Session.open(engine, backend, options, planned, say), *planned)

    @property
    def backend(self) -> Backend:
        return self.session.backend

    @property
    def devices(self) -> range:
        return range(1 if self.planned.check.takes_all_devices else self.backend.device.count)

    def run(self, device: int = 0, step: str | None = None, left_out: Sequence[str] = ()) -> CheckResult:
        """`step` and `left_out` are shell patterns for the labels of steps."""
        session = self.session.with_options(step=step or self.session.options.step)
        planned = replace(self.planned, steps_left_out=(*self.planned.steps_left_out, *left_out))
        return session.run_check(planned, device)

    def run_program(
        self,
        command: Sequence[str],
        mounts: Sequence[Mount] = (),
        trace: OnOutput | None = None,
        deadline: float = COMMAND_DEADLINE,
    ) -> CheckResult:
        """With `trace`, the runtime's log is on, and all output goes there."""
        session = self.session.with_environment({"AMD_LOG_LEVEL": "3"}) if trace else self.session
        return session.run_command("program", command, deadline, trace, mounts, self.planned.check)
