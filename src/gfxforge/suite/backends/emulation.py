"""Runs an image's own machine code on the CPU, and judges the numbers. It never yields `passed`."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING

from gfxforge.base.ladder import RUNGS, Status, Task
from gfxforge.engine import Container
from gfxforge.evidence.record import COMMAND
from gfxforge.evidence.report import CheckResult, Run
from gfxforge.suite.backends.base import Backend
from gfxforge.suite.backends.rehearsal import Rehearsal
from gfxforge.suite.checks import Check
from gfxforge.suite.compiler import EMULATOR, MOUNT_POINT
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.rules import PlannedCheck

if TYPE_CHECKING:
    from gfxforge.suite.session import Session

_CHECKER = "GFXFORGE_EMULATOR_CHECKER"


class Emulation(Rehearsal):
    """The stand-in runtime of a rehearsal hands each launch to the emulator."""

    rung = RUNGS[Task.EMULATE]
    computes = True
    parts = ("standin", "emulator")
    slowness = 5

    def runs_by_default(self, check: Check) -> bool:
        return not check.is_extra

    def adjusted(self, options: SuiteOptions) -> SuiteOptions:
        # Only a pass on the same data answers a failure.
        return super().adjusted(replace(options, seed=1 if options.seed is None else options.seed))

    def container(self, container: Container, check: Check | None) -> Container:
        # The user may turn the checker off, but the image may not.
        variables = {"GFXFORGE_EMULATOR": f"{MOUNT_POINT}/{EMULATOR}", _CHECKER: "1", **container.environment}
        return super().container(replace(container, environment=variables), check)

    def results(self, session: "Session", planned: Sequence[PlannedCheck], run: Run) -> Iterator[CheckResult]:
        """Two at a time, since a check uses only one core while it compiles kernels or works out its answers."""
        with ThreadPoolExecutor(2) as pool:
            try:
                yield from pool.map(session.run_check, planned)
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
                session.engine.stop_running()

    def earned(self, run: Run, options: SuiteOptions) -> tuple[Status, str]:
        judged = "the program ran to its end" if run.checks[0].name == COMMAND else "every answer was right"
        if options.environment.get(_CHECKER, "1") != "1":
            return Status.UNTESTED, f"{judged}, but nothing looked for hazards"
        return self.rung.status, f"{judged} on the emulator, with no hazard; nothing ran on a GPU"

    def warnings(self, run: Run) -> Iterator[str]:
        return Backend.warnings(self, run)
