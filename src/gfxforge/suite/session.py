"""Runs checks in an image, each in a container of its own, with the compiled suite mounted in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from gfxforge.engine import Container, Engine, Finished, Mount
from gfxforge.suite.causes import with_cause
from gfxforge.suite.checks import LONG_RUN_FACTOR
from gfxforge.suite.compiler import RUNNER, unbuilt_reason
from gfxforge.suite.report import CheckResult, Outcome
from gfxforge.suite.rules import Duty
from gfxforge.suite.subject import Subject

MOUNT_POINT = "/gfxforge-suite"
# gfxcheck keeps the deadline. The container's own is for when gfxcheck itself is stuck.
GRACE_SECONDS = 60

OnOutput = Callable[[bytes], None]


@dataclass(frozen=True)
class Session:
    engine: Engine
    subject: Subject
    compiled: Path
    rehearse: bool = False
    long: bool = False
    seed: int = 1
    # For every check, in place of its own.
    deadline: float | None = None
    settings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=dict)
    mounts: Sequence[Mount] = ()
    devices: Sequence[str] = ()
    groups: Sequence[str] = ()

    def run_check(
        self,
        duty: Duty,
        device: int = 0,
        environment: Mapping[str, str] | None = None,
        on_output: OnOutput | None = None,
    ) -> CheckResult:
        check, processor = duty.check, self.subject.target.name
        if excuse := duty.excuse or unbuilt_reason(self.compiled, check, processor):
            return CheckResult(name=check.name, status=Outcome.SKIPPED, detail=excuse, required=duty.required)
        arguments = ["--device", str(device), "--seed", str(self.seed), *(["--long"] if self.long else [])]
        for pattern in duty.steps_left_out:
            arguments += ["--left-out", pattern]
        for value in self.settings.get(check.input or "", ()):
            arguments += ["--set", f"{check.input}={value}"]
        arguments += [f"{MOUNT_POINT}/{check.module(processor)}", check.name]
        deadline = self.deadline or check.deadline * (LONG_RUN_FACTOR if self.long else 1)
        result = self._supervise(check.name, arguments, deadline, environment or {}, on_output)
        result.required = duty.required
        if result.absent and all(map(self.subject.promises, check.needs)):
            result.status = Outcome.FAILED
        return result

    def run_command(
        self, name: str, command: Sequence[str], deadline: float, on_output: OnOutput | None = None
    ) -> CheckResult:
        return self._supervise(name, ["--", *command], self.deadline or deadline, {}, on_output)

    def _supervise(
        self,
        name: str,
        arguments: list[str],
        deadline: float,
        environment: Mapping[str, str],
        on_output: OnOutput | None,
    ) -> CheckResult:
        options = ["--deadline", str(deadline), *(["--rehearse"] if self.rehearse else [])]
        container = Container(
            self.subject.image.id,
            [f"{MOUNT_POINT}/{RUNNER}", *options, *arguments],
            environment={**self.environment, **environment},
            mounts=[Mount(self.compiled, MOUNT_POINT), *self.mounts],
            devices=self.devices,
            groups=self.groups,
            timeout=deadline + GRACE_SECONDS,
        )

        def relay(stream: str, chunk: bytes) -> None:
            if on_output and stream == "stderr":
                on_output(chunk)

        result = _read_report(self.engine.run(container, relay))
        result.name = name
        if result.status.is_bad:
            result.detail = with_cause(result, self.subject.target.name)
        elif result.status.is_good:
            result.output = ""
        result.kernels = sorted({*result.kernels, *(kernel for step in result.steps for kernel in step.kernels)})
        return result


def _read_report(finished: Finished) -> CheckResult:
    try:
        result = CheckResult.model_validate_json(finished.stdout.rstrip("\n").rpartition("\n")[2])
    except ValidationError:
        status = Outcome.TIMED_OUT if finished.timed_out else Outcome.FAILED
        detail = "the container stopped answering" if finished.timed_out else "the suite did not start"
        last_words = finished.stderr.strip()[-2000:]
        result = CheckResult(name="", status=status, detail=detail, output=last_words, unkillable=finished.timed_out)
    if finished.out_of_memory and not result.status.is_good:
        result.status, result.detail = Outcome.OUT_OF_MEMORY, f"the host ran out of memory; {result.detail}"
    return result
