"""Runs checks in an image, each in a container of its own, with the compiled suite mounted in."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from gfxforge.base.errors import MachineLacks
from gfxforge.base.masking import without_secrets
from gfxforge.catalog.model import ProgramCheck
from gfxforge.engine import Container, Engine, Finished, Mount
from gfxforge.evidence.cost import instructions_in
from gfxforge.evidence.findings import Finding
from gfxforge.evidence.report import CheckResult, Outcome
from gfxforge.host.facts import KFD
from gfxforge.suite.backends.base import Backend
from gfxforge.suite.causes import with_cause
from gfxforge.suite.checks import LONG_RUN_FACTOR, Check, health_check
from gfxforge.suite.compiler import MOUNT_POINT, RUNNER, Progress, compile_suite, unbuilt_reason
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.programs import OutputJudge, command_of, program_mounts
from gfxforge.suite.rules import PlannedCheck
from gfxforge.suite.subject import Subject
from gfxforge.suite.upstream.batches import Batches

COMMAND_DEADLINE = 1800
# gfxcheck keeps the deadline. The container's own is for when gfxcheck itself is stuck.
GRACE_SECONDS = 60

# What a check finds by looking, so that nothing around it can have caused them.
_FOUND = (Outcome.WRONG, Outcome.HAZARD)
# How a container ends on SIGINT, SIGKILL and SIGTERM. Nothing inside it can send those to its first process.
_STOPPED = (130, 137, 143)
_NOBODY = "65534:65534"
_PROGRESS = re.compile(rb"^gfxforge: (.*)\n", re.MULTILINE)

OnOutput = Callable[[bytes], None]


@dataclass(frozen=True)
class Session:
    engine: Engine
    backend: Backend
    compiled: Path
    # What the device needs in every container.
    mounts: Sequence[Mount]
    options: SuiteOptions
    # For each check whose program the image lacks.
    fetched: Mapping[str, Sequence[Mount]]
    say: Progress

    @classmethod
    def open(
        cls, engine: Engine, backend: Backend, options: SuiteOptions, planned: Sequence[PlannedCheck], say: Progress
    ) -> "Session":
        subject, checks = backend.subject, [each.check for each in planned if not each.skip_reason]
        fetched = {
            check.name: program_mounts(engine, subject, check.needs[0], check.program, say)
            for check in checks
            if check.program
        }
        compiled = compile_suite(engine, subject, [health_check(), *checks], say)
        return cls(engine, backend, compiled, backend.device.prepare(engine, say), options, fetched, say)

    @property
    def subject(self) -> Subject:
        return self.backend.subject

    def deadline_of(self, check: Check) -> float:
        return check.deadline * self.backend.way.slowness * (LONG_RUN_FACTOR if self.options.long else 1)

    def with_options(self, **changes: Any) -> "Session":
        return replace(self, options=replace(self.options, **changes))

    def with_environment(self, variables: Mapping[str, str]) -> "Session":
        """These win over the user's, too."""
        return self.with_options(environment={**self.options.environment, **variables})

    def run_check(self, planned: PlannedCheck, device: int = 0, on_output: OnOutput | None = None) -> CheckResult:
        result, options = self._run_check(planned, device, on_output), self.options
        result.cases, result.on_wheel = options.cases(planned.check), planned.on_wheel
        result.partial |= planned.partial
        if (replay := options.replays.get(planned.check.input or "")) and replay.lack:
            result.detail = "; ".join(filter(None, (result.detail, replay.lack)))
        # A step is meant for one library's tests, and need not match in the others'.
        if options.step and "upstream" in planned.check.flags and result.status is Outcome.SKIPPED:
            result.required = planned.check in options.checks
        hurried = options.deadline and result.status is Outcome.TIMED_OUT
        # Whatever the input, a wrong number is the image's. But a damaged model can crash a sound library.
        misfed = options.inputs(planned.check) and result.status.is_bad and result.status not in _FOUND
        result.excused = bool(hurried or misfed)
        return result

    def _run_check(self, planned: PlannedCheck, device: int, on_output: OnOutput | None) -> CheckResult:
        check, processor, options = planned.check, self.subject.target.name, self.options
        if reason := planned.skip_reason or unbuilt_reason(self.compiled, check, processor):
            # A cell comes with all that its required checks are compiled against.
            is_fault = planned.required and self.subject.cell and not planned.skip_reason
            status = Outcome.FAILED if is_fault else Outcome.SKIPPED
            return CheckResult(name=check.name, status=status, detail=reason, required=planned.required)
        deadline = self.deadline_of(check)
        if check.program:
            return self.with_options(suppressions=planned.harmless)._run_program(planned, check.program, deadline)
        arguments = ["--device", str(device), *(["--long"] if options.long else [])]
        arguments += [] if options.seed is None else ["--seed", str(options.seed)]
        arguments += [] if options.step is None else ["--step", options.step]
        for pattern in planned.steps_left_out:
            arguments += ["--left-out", pattern]
        for value in options.inputs(check):
            arguments += ["--set", f"{check.input}={value}"]
        arguments += [f"{MOUNT_POINT}/{check.module(processor)}", check.name]
        like = replace(check, flags=check.flags | {"python"}) if planned.on_wheel else check
        result = self._supervise(check.name, arguments, deadline, on_output, (), like)
        if result.absent == KFD:
            raise MachineLacks(f"The container {result.detail}.", next_step="`doctor` says why.")
        result.required = planned.required and result.applies
        if result.absent and not planned.on_wheel and all(map(self.subject.promises, check.needs)):
            result.status = Outcome.FAILED
        return result

    def run_command(
        self,
        name: str,
        command: Sequence[str],
        deadline: float,
        on_output: OnOutput | None = None,
        mounts: Sequence[Mount] = (),
        like: Check | None = None,
        limits: Sequence[str] = (),
    ) -> CheckResult:
        """The command gets the devices that the check `like` would. `limits` are more flags of gfxcheck."""
        program = like and like.program
        # A batch may hold only cases of bad arguments.
        must_launch = program.launches_kernels and not program.cases if program else self.options.must_launch
        flags = [] if must_launch else ["--launches-nothing"]
        for suppression in self.options.suppressions:
            flags += ["--suppress", suppression.rule]
        return self._supervise(name, [*flags, *limits, "--", *command], deadline, on_output, mounts, like)

    def _run_program(self, planned: PlannedCheck, program: ProgramCheck, deadline: float) -> CheckResult:
        backend, judge = self.backend, OutputJudge(program)
        if program.judges_numbers and not backend.way.computes:
            why = f"it judges numbers, and a {backend.rung.noun} computes none"
            return CheckResult(name=program.name, status=Outcome.SKIPPED, detail=why)
        if program.cases:
            result = Batches(self, planned, program).run()
        else:
            command, mounts = command_of(program, self.subject, self.options), self.fetched[program.name]
            result = self.run_command(program.name, command, deadline, judge.lines.read, mounts, planned.check)
            judge.judge(result, computes=backend.way.computes)
        result.required, result.is_program = planned.required and result.applies, True
        result.stand_in = backend.stand_in or result.stand_in
        return result

    def _supervise(
        self,
        name: str,
        arguments: list[str],
        deadline: float,
        on_output: OnOutput | None,
        mounts: Sequence[Mount],
        check: Check | None,
    ) -> CheckResult:
        deadline = self.options.deadline or deadline
        environment = self.options.environment
        if self.options.suppressions:
            environment = {"GFXFORGE_EMULATOR_QUIET": "1", **environment}
        if wheel := self.subject.wheel_for(check):
            environment = wheel.added_to(environment, self.subject.image)
        plain = Container(
            self.subject.image.id,
            [f"{MOUNT_POINT}/{RUNNER}", "--deadline", str(deadline), *self.backend.facts, *arguments],
            environment=environment,
            mounts=[Mount(self.compiled, MOUNT_POINT), *self.mounts, *mounts, *self.options.all_mounts],
            user=self.options.user,
            workdir=self.options.workdir,
            timeout=deadline + GRACE_SECONDS,
        )
        # Our own images must serve anyone. Another's may need its own user, and so may a user's files.
        if (
            check
            and self.backend.device.is_virtual
            and self.subject.cell
            and not (self.subject.derived or self.options.all_mounts)
        ):
            plain = replace(plain, user=plain.user or _NOBODY, environment={"HOME": "/tmp", **environment})
        container = self.backend.device.container(plain, check, computes=self.backend.way.computes)

        def relay(stream: str, chunk: bytes) -> None:
            if on_output and stream == "stderr":
                on_output(chunk)
            for news in _PROGRESS.findall(chunk) if check else ():
                self.say(f"  {news.decode(errors='replace')}")

        result = _read_report(self.engine.run(container, relay), self.backend, container.environment)
        result.name = name
        for finding in result.findings:
            finding.check = name
            if finding.suppression is not None:
                finding.suppressed_by = self.options.suppressions[finding.suppression].where
        result.output, result.detail = (
            without_secrets(text, container.environment) for text in (result.output, result.detail)
        )
        if result.status.is_bad:
            result.detail = with_cause(result, self.subject.catalog, self.subject.target.name)
        elif result.status.is_good:
            result.output = ""
        result.kernels = sorted({*result.kernels, *(kernel for step in result.steps for kernel in step.kernels)})
        return result


def _read_report(finished: Finished, backend: Backend, environment: Mapping[str, str]) -> CheckResult:
    try:
        report = json.loads(finished.stdout.rstrip("\n").rpartition("\n")[2])
        # gfxcheck says only that all went well. What that proves depends on what it ran on.
        for part in (report, *report.get("steps", ())):
            if part["status"] == "ok":
                part["status"] = backend.good(report.get("stand_in"))
        cleaned = partial(without_secrets, variables=environment)
        report["findings"] = [Finding.from_fields(fields, cleaned) for fields in report.get("findings", ())]
        result = CheckResult.model_validate(report)
        result.costs = backend.device.costs_of(report.get("tallies", ()), computes=backend.way.computes)
        if backend.device.is_virtual and backend.way.computes:
            result.instructions = instructions_in(result.cost)
    except (ValueError, KeyError, TypeError, AttributeError):
        if finished.exit_code in _STOPPED and not (finished.timed_out or finished.out_of_memory):
            raise MachineLacks(
                "Something outside gfxforge stopped a check's container, so the run came to no verdict.",
                next_step="Run it again.",
            ) from None
        status = Outcome.TIMED_OUT if finished.timed_out else Outcome.FAILED
        detail = "the container stopped answering" if finished.timed_out else "the suite did not start"
        last_words = finished.stderr.strip()[-2000:]
        result = CheckResult(name="", status=status, detail=detail, output=last_words)
    if finished.out_of_memory and not result.status.is_good and result.status not in _FOUND:
        result.status, result.detail = Outcome.OUT_OF_MEMORY, f"the host ran out of memory; {result.detail}"
    return result
