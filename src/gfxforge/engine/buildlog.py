"""Reads a builder's plain progress output: which step says what, and which line is the first real error."""

import re
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

_LINE = re.compile(r"#(\d+) (.*)")
_HEADING = re.compile(r"\[(?:(\S+) +)?\d+/\d+\] |(exporting) to ")
_OUTPUT = re.compile(r"\d+\.\d+ (.*)")
_DONE = re.compile(r"DONE (\d+(?:\.\d+)?)s")
_BUILDAH_STEP = re.compile(r"(\[\d+/\d+\] )?STEP (\d+)/(\d+): (\w+) (.*)")
_BUILDAH_END = re.compile(r"--> (Using cache )?[0-9a-f]{12,}")
# Our own scripts mark their verdict, which outranks whatever the tools printed on the way.
OWN_ERROR = "gfxforge: error: "
_ERROR = re.compile(
    r"^E: |^Err:\d|^Error: |\berror: |^dpkg: error|^CMake Error|^fatal: |^\w*(Error|Exception): "
    r"|: not found$|undefined (reference|symbol)|\bKilled\b"
)
TAIL_LINES = 12


@dataclass(frozen=True)
class StepEvent:
    kind: Literal["started", "output", "done", "cached", "failed"]
    stage: str
    step: int
    text: str = ""
    seconds: float = 0.0


@dataclass(frozen=True)
class StepFailure:
    message: str
    tail: list[str]
    # One of our scripts said so, by its exit code.
    machine_lacks: bool = False


@dataclass
class StepOutput:
    stage: str = ""
    tail: deque[str] = field(default_factory=lambda: deque(maxlen=TAIL_LINES))
    own_error: str = ""
    first_error: str = ""

    def hear(self, said: str) -> None:
        self.tail.append(said)
        if not self.own_error and said.startswith(OWN_ERROR):
            self.own_error = said.removeprefix(OWN_ERROR)
        if not self.first_error and _ERROR.search(said):
            self.first_error = said

    def failure(self, verdict: str) -> StepFailure:
        message = self.own_error or self.first_error or (self.tail[-1] if self.tail else verdict)
        tail = [said for said in self.tail if said != OWN_ERROR + message]
        return StepFailure(message, tail, bool(self.own_error) and verdict.endswith(("exit code: 3", "exit status 3")))


class BuildLog(ABC):
    _failure: StepFailure | None = None

    @abstractmethod
    def read(self, line: str) -> Iterator[StepEvent]: ...

    def failure(self, last_lines: list[str]) -> StepFailure:
        """With no failed step, the client itself gave up, and its last line says why."""
        said = [line for line in last_lines if line.strip()]
        return self._failure or StepFailure(said[-1] if said else "the engine's client stopped without a word", [])


class BuildKitLog(BuildLog):
    def __init__(self) -> None:
        self._steps: dict[int, StepOutput] = {}

    def read(self, line: str) -> Iterator[StepEvent]:
        match = _LINE.fullmatch(line)
        if not match:
            return
        number, text = int(match[1]), match[2]
        step = self._steps.get(number)
        if step is None:
            heading = _HEADING.match(text)
            step = self._steps[number] = StepOutput((heading[1] or heading[2] or "image") if heading else "")
            yield StepEvent("started", step.stage, number, text)
        elif output := _OUTPUT.fullmatch(text):
            step.hear(output[1].strip())
            yield StepEvent("output", step.stage, number, output[1].strip())
        elif done := _DONE.fullmatch(text):
            yield StepEvent("done", step.stage, number, seconds=float(done[1]))
        elif text == "CACHED":
            yield StepEvent("cached", step.stage, number)
        elif text.startswith("ERROR") and self._failure is None:
            self._failure = step.failure(text)
            yield StepEvent("failed", step.stage, number)


@dataclass
class _BuildahStep(StepOutput):
    number: int = 0
    text: str = ""
    needs: frozenset[str] = frozenset()
    ends_stage: bool = False
    cached: bool = False


class BuildahLog(BuildLog):
    """Only one step runs at a time, but one that reads an unfinished stage is announced, and then waits for it."""

    def __init__(self) -> None:
        self._stages: dict[str | None, str] = {}
        self._finished: set[str] = set()
        self._waiting: list[_BuildahStep] = []
        self._running: _BuildahStep | None = None
        self._count, self._start = 0, time.monotonic()

    def read(self, line: str) -> Iterator[StepEvent]:
        if heading := _BUILDAH_STEP.fullmatch(line):
            yield from self._announced(*heading.groups())
            return
        if line.endswith("COMMIT") or line.startswith('time="'):
            return
        if self._running is None and (ready := [each for each in self._waiting if each.needs <= self._finished]):
            self._waiting.remove(ready[0])
            yield from self._begin(ready[0])
        if (step := self._running) is None:
            return
        if end := _BUILDAH_END.fullmatch(line):
            # A step from the cache has two such lines.
            if end[1]:
                step.cached = True
                return
            seconds, self._start, self._running = time.monotonic() - self._start, time.monotonic(), None
            if step.text:
                yield StepEvent("cached" if step.cached else "done", step.stage, step.number, seconds=seconds)
        elif line.startswith("Error: building at STEP "):
            self._failure = step.failure(line)
            yield StepEvent("failed", step.stage, step.number)
        else:
            step.hear(line.strip())
            yield StepEvent("output", step.stage, step.number, line.strip())

    def _announced(self, stage: str | None, place: str, last: str, instruction: str, rest: str) -> Iterator[StepEvent]:
        if instruction == "FROM":
            self._stages[stage] = rest.partition(" AS ")[2] or "image"
        name = self._stages[stage]
        # As with BuildKit, only instructions that change files count as steps.
        text = f"[{name} {place}/{last}] {instruction} {rest}" if instruction in ("RUN", "COPY", "ADD") else ""
        self._count, self._start, self._running = self._count + 1, time.monotonic(), None
        needs = frozenset(re.findall(r"[-=,]from=([\w.-]+)", rest))
        step = _BuildahStep(name, number=self._count, text=text, needs=needs, ends_stage=place == last)
        if needs <= self._finished:
            yield from self._begin(step)
        else:
            self._waiting.append(step)

    def _begin(self, step: _BuildahStep) -> Iterator[StepEvent]:
        self._running = step
        if step.ends_stage:
            self._finished.add(step.stage)
        if step.text:
            yield StepEvent("started", step.stage, step.number, step.text)
