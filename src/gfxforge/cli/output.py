"""What tasks print. Results go to standard output, and everything else to standard error."""

import json
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TextIO

from gfxforge.base.errors import GfxforgeError
from gfxforge.cli.flags import TASKS

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# A task in backticks is a command, and no mere name, if it has arguments or follows "run".
_TASK = "|".join(TASKS)
_COMMAND = re.compile(rf"(?<=[Rr]un `)(?=(?:{_TASK})`)|(?<=`)(?=(?:{_TASK}) [^`]+`)")
_STYLES = {"bold": "1", "dim": "2", "red": "1;31", "green": "32", "yellow": "33"}


def program() -> str:
    """The command as the user started it, for commands that they can paste."""
    started = Path(sys.argv[0]).name
    return os.environ.get("GFXFORGE_PROGRAM") or (started if started in ("invoke", "inv") else "gfxforge")


def format_size(size: float) -> str:
    return f"{size / 1e9:.2f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def format_duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else f"{int(seconds // 60)} min {int(seconds % 60):02d} s"


class Output:
    def __init__(self, *, json: bool = False) -> None:
        self.json = json
        self._document_printed = False

    def document(self, value: dict[str, Any]) -> None:
        """The result for programs. Printed only with --json."""
        if self.json and not self._document_printed:
            self._document_printed = True
            print(json.dumps(value, indent=2))

    def say(self, text: str = "", style: str = "") -> None:
        """The result for people. Printed only without --json."""
        if not self.json:
            _write(sys.stdout, text, style)

    def note(self, text: str = "", style: str = "") -> None:
        """Progress and warnings."""
        _write(sys.stderr, text, style)

    def table(self, rows: Iterable[Sequence[str]], *, header: Sequence[str] = (), indent: int = 0) -> None:
        """Aligned columns. On a terminal, the last one wraps."""
        lines = [header, *rows] if header else list(rows)
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)][:-1]
        for number, (*cells, last) in enumerate(lines):
            start = " " * indent + "".join(f"{cell:<{width}}  " for cell, width in zip(cells, widths, strict=True))
            room = shutil.get_terminal_size().columns - len(start)
            if sys.stdout.isatty() and room >= 24:
                pieces = textwrap.wrap(last, room, break_long_words=False, break_on_hyphens=False)
                last = ("\n" + " " * len(start)).join(pieces)
            self.say((start + last).rstrip(), "bold" if header and not number else "")

    def error(self, error: GfxforgeError) -> None:
        self.show_error(error)
        self.document({"error": error_json(error)})

    def show_error(self, error: GfxforgeError) -> None:
        sys.stdout.flush()
        self.note(f"error: {error.message}", "red")
        for text in filter(None, (error.detail, _COMMAND.sub(lambda _: f"{program()} ", error.next_step))):
            self.note(textwrap.indent(text, "  "))


def error_json(error: GfxforgeError) -> dict[str, Any]:
    return {"message": error.message, "detail": error.detail, "next": error.next_step, "exit_code": error.exit_code}


def printable(text: str) -> str:
    """Text from files and logs must not steer the terminal."""
    return _CONTROL.sub("?", text)


def _write(stream: TextIO, text: str, style: str) -> None:
    encoding = stream.encoding or "utf-8"
    text = printable(text).encode(encoding, "replace").decode(encoding)
    if style and stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
        text = f"\x1b[{_STYLES[style]}m{text}\x1b[0m"
    print(text, file=stream)


def relay(chunk: bytes) -> None:
    """Passes on what a user's program prints."""
    sys.stderr.buffer.write(chunk)
    sys.stderr.buffer.flush()
