"""Runs an image's real libraries on a stand-in HIP runtime. It computes nothing, so it never yields `passed`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import ClassVar, Self

from gfxforge.base.ladder import RUNGS, Status, Task
from gfxforge.engine import Container, Engine
from gfxforge.evidence.report import Outcome, Run
from gfxforge.explain import match_of
from gfxforge.host import gpu_access, read_host
from gfxforge.suite.backends.base import Backend
from gfxforge.suite.backends.virtual_gpu import VirtualGpu
from gfxforge.suite.checks import Check
from gfxforge.suite.compiler import MOUNT_POINT, STAND_IN
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.subject import Subject

# Checks that walk the devices get more than one to walk.
SEVERAL_DEVICES = 2


class Rehearsal(Backend):
    rung = RUNGS[Task.REHEARSE]
    computes = False
    parts: ClassVar[tuple[str, ...]] = ("standin",)

    @classmethod
    def open(cls, engine: Engine, subject: Subject, options: SuiteOptions, other_targets: Sequence[str] = ()) -> Self:
        # No devices, but what it takes for mounts to work here.
        return cls(subject, gpu_access(read_host(subject.catalog), (), engine.kind))

    @property
    def stand_in(self) -> str:
        return self.rung.noun

    @property
    def good(self) -> Outcome:
        return Outcome(self.rung.status)

    @property
    def where(self) -> str:
        return f"as {VirtualGpu.of(self.subject)}"

    def runs_by_default(self, check: Check) -> bool:
        return "quick" in check.flags

    def adjusted(self, options: SuiteOptions) -> SuiteOptions:
        writes = any(mount.writable for mount in options.mounts)
        # No call can harm a GPU that is not there.
        return replace(options, risky=True, user=options.user or (self.access.user if writes else None))

    def container(self, container: Container, check: Check | None) -> Container:
        variables = VirtualGpu.of(self.subject).environment(SEVERAL_DEVICES if check and check.takes_all_devices else 1)
        return self._preloading(super().container(container, check), variables, f"{MOUNT_POINT}/{STAND_IN}")

    def describe(self, run: Run) -> None:
        run.target_id = str(VirtualGpu.of(self.subject))

    def is_as_shipped(self, run: Run, options: SuiteOptions) -> bool:
        usual = not (options.mounts or options.environment or options.user or options.workdir)
        return usual and run.target_id == str(VirtualGpu(self.subject.target))

    def earned(self, run: Run, options: SuiteOptions) -> tuple[Status, str]:
        return self.rung.status, "every kernel that was chosen exists; no numbers were computed"

    def warnings(self, run: Run) -> Iterator[str]:
        """Of kernels that are known to be bad, since no number can show it."""
        for issue in self.subject.catalog.issues.values():
            # A mended kernel keeps its name.
            if not issue.kernels or not self.subject.is_open_to(issue, run.arch):
                continue
            calls = [
                result.name if step is result else f"{result.name} {step.name}"
                for result in run.checks
                for step in result.steps or [result]
                if any(re.search(issue.kernels, kernel) for kernel in step.kernels)
            ]
            if calls:
                others = f" and {len(calls) - 1} other calls" if len(calls) > 1 else ""
                known = match_of(issue, arch=run.arch)
                yield f"{known.message} on {run.arch}, and {calls[0]}{others} chose one. {known.cure}"
