"""Reads BuildKit's plain progress output: which step says what, and which line is the first real error."""

import re
from collections import deque
from dataclasses import dataclass, field
from typing import Literal

_LINE = re.compile(r"#(\d+) (.*)")
_HEADING = re.compile(r"\[(?:(\S+) +)?\d+/\d+\] |(exporting) to ")
_OUTPUT = re.compile(r"\d+\.\d+ (.*)")
_DONE = re.compile(r"DONE (\d+(?:\.\d+)?)s")
# Our own scripts mark their verdict, which outranks whatever the tools printed on the way.
OWN_ERROR = "gfxforge: error: "
_ERROR = re.compile(
    r"^E: |^Err:\d|^Error: |\berror: |^dpkg: error|^CMake Error|^fatal: |^\w*(Error|Exception): "
    r"|: not found$|undefined (reference|symbol)|\bKilled\b"
)
TAIL_LINES = 12


@dataclass(frozen=True)
class StepEvent:
    kind: Literal["started", "output", "done", "cached"]
    stage: str
    step: int
    text: str = ""
    seconds: float = 0.0


@dataclass(frozen=True)
class Failure:
    message: str
    tail: list[str]
    # One of our scripts said so, by its exit code.
    machine_lacks: bool = False


@dataclass
class _Step:
    stage: str
    tail: deque[str] = field(default_factory=lambda: deque(maxlen=TAIL_LINES))
    own_error: str = ""
    first_error: str = ""


class BuildLog:
    def __init__(self) -> None:
        self._steps: dict[int, _Step] = {}
        self._failure: Failure | None = None

    def read(self, line: str) -> StepEvent | None:
        match = _LINE.fullmatch(line)
        if not match:
            return None
        number, text = int(match[1]), match[2]
        step = self._steps.get(number)
        if step is None:
            heading = _HEADING.match(text)
            step = self._steps[number] = _Step((heading[1] or heading[2] or "image") if heading else "")
            return StepEvent("started", step.stage, number, text)
        if output := _OUTPUT.fullmatch(text):
            said = output[1].strip()
            step.tail.append(said)
            if not step.own_error and said.startswith(OWN_ERROR):
                step.own_error = said.removeprefix(OWN_ERROR)
            if not step.first_error and _ERROR.search(said):
                step.first_error = said
            return StepEvent("output", step.stage, number, said)
        if done := _DONE.fullmatch(text):
            return StepEvent("done", step.stage, number, seconds=float(done[1]))
        if text == "CACHED":
            return StepEvent("cached", step.stage, number)
        if text.startswith("ERROR") and self._failure is None:
            message = step.own_error or step.first_error or (step.tail[-1] if step.tail else text)
            tail = [said for said in step.tail if said != OWN_ERROR + message]
            self._failure = Failure(message, tail, bool(step.own_error) and text.endswith("exit code: 3"))
        return None

    def failure(self, last_lines: list[str]) -> Failure:
        """With no failed step, the client itself gave up, and its last line says why."""
        said = [line for line in last_lines if line.strip()]
        return self._failure or Failure(said[-1] if said else "the docker client stopped without a word", [])
