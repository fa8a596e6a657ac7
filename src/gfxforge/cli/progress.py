"""Shows a build's steps: a live view on a terminal, and plain lines elsewhere."""

import os
import sys
from collections import deque
from dataclasses import dataclass, field
from time import monotonic

from rich.console import Console
from rich.live import Live
from rich.text import Text

from gfxforge.cli.output import Output, format_duration, printable
from gfxforge.image.build.progress import Progress

_TAIL_LINES = 3
_SECONDS_BETWEEN_SIGNS_OF_LIFE = 30
_TITLE_WIDTH = 62


@dataclass
class _RunningStep:
    start: float = field(default_factory=monotonic)
    tail: deque[str] = field(default_factory=lambda: deque(maxlen=_TAIL_LINES))
    last_shown: float | None = None


class Lines(Progress):
    def __init__(self, out: Output) -> None:
        self._out = out
        self._open: dict[str, _RunningStep] = {}

    def note(self, text: str) -> None:
        self._print(f"  {text}")

    def started(self, title: str) -> None:
        self._open[title] = _RunningStep()

    def output(self, title: str, line: str) -> None:
        step = self._open.get(title)
        if step and monotonic() - (step.last_shown or step.start) > _SECONDS_BETWEEN_SIGNS_OF_LIFE:
            step.last_shown = monotonic()
            self._print(f"  {title} ... {line[:100]}")

    def finished(self, title: str, seconds: float | None) -> None:
        self._close(title, "cached" if seconds is None else format_duration(seconds))

    def failed(self, title: str) -> None:
        self._close(title, "failed")

    def abandoned(self) -> None:
        self._open.clear()

    def _close(self, title: str, outcome: str) -> None:
        if self._open.pop(title, None):
            self._print(f"  {title:<{_TITLE_WIDTH}} {outcome:>11}")

    def _print(self, text: str) -> None:
        self._out.note(text)


class Terminal(Lines):
    """Under the finished steps, the running ones with their clocks and last lines."""

    _live: Live | None = None

    def started(self, title: str) -> None:
        super().started(title)
        if self._live is None:
            self._live = Live(console=Console(stderr=True), get_renderable=self._view, transient=True)
            self._live.start()

    def output(self, title: str, line: str) -> None:
        if line and title in self._open:
            self._open[title].tail.append(line)

    def finished(self, title: str, seconds: float | None) -> None:
        super().finished(title, seconds)
        if not self._open:
            self.abandoned()

    def abandoned(self) -> None:
        super().abandoned()
        if self._live:
            self._live.stop()
            self._live = None

    def _print(self, text: str) -> None:
        if self._live:
            self._live.console.print(printable(text), markup=False, highlight=False, emoji=False)
        else:
            super()._print(text)

    def _view(self) -> Text:
        lines = []
        for title, step in list(self._open.items()):
            lines.append(Text(f"> {title:<{_TITLE_WIDTH}} {format_duration(monotonic() - step.start):>11}", "bold"))
            lines += (Text(f"    {printable(line)}", "dim") for line in list(step.tail))
        return Text("\n", no_wrap=True, overflow="ellipsis").join(lines)


def progress_for(out: Output) -> Progress:
    return Terminal(out) if sys.stderr.isatty() and os.environ.get("TERM") != "dumb" else Lines(out)
