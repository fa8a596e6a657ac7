"""What the virtual GPU has found wrong with a program, and the words in which people read that."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, field_validator

from gfxforge.base.words import counted

# docs/emulate.md says what each means.
Kind = Literal[
    "out-of-bounds",
    "undefined-value",
    "lds-race",
    "global-race",
    "stream-race",
    "host-race",
    "host-access",
    "missing-wait",
    "stale-cache",
    "illegal-instruction",
    "deadlock",
    "never-ran",
    "assertion",
    "refused-call",
]

_TESTS_NAMED = 5
_LONGEST_NAME = 300


class Side(BaseModel, defer_build=True):
    """A kernel's instruction, a copy, a fill, or the host."""

    operation: str = ""
    kernel: str | None = None
    symbol: str | None = None
    library: str | None = None
    # In the kernel's code object.
    address: int | None = None
    instruction: str | None = None
    file: str | None = None
    line: int | None = None
    column: int | None = None
    inlined_at: list[str] = []
    block: list[int] | None = None
    wave: int | None = None
    thread: list[int] | None = None
    call: str | None = None
    stream: str | None = None
    launched_at: str | None = None

    @field_validator("file", "launched_at")
    @classmethod
    def _without_dots(cls, path: str | None) -> str | None:
        return path and posixpath.normpath(path)

    @property
    def title(self) -> str:
        if self.kernel:
            return self.kernel if len(self.kernel) <= _LONGEST_NAME else self.kernel[:_LONGEST_NAME] + "..."
        return self.call or self.operation

    @property
    def place(self) -> str:
        """FILE:LINE:COLUMN, as far as that is known."""
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)

    def rows(self) -> Iterator[tuple[str, str]]:
        yield "at", self.place
        yield from (("inlined at", place) for place in self.inlined_at)
        by = [f"{name} {tuple(index)}" for name, index in (("block", self.block), ("thread", self.thread)) if index]
        yield "by", ", ".join(by if self.thread or self.wave is None else [*by, f"wave {self.wave}"])
        code = "" if self.address is None else f"`{self.instruction}` at {self.address:#x}"
        yield ("code", " in ".join(filter(None, (code, self.library)))) if code else ("library", self.library or "")
        on, at = self.stream and f"on {self.stream}", self.launched_at and f"at {self.launched_at}"
        yield "launched" if self.kernel else "submitted", " ".join(filter(None, (on, at)))


class Allocation(BaseModel, defer_build=True):
    address: int
    size: int
    memory: str
    made_at: str | None = None

    def __str__(self) -> str:
        made = f", allocated at {posixpath.normpath(self.made_at)}" if self.made_at else ""
        return f"{counted(self.size, 'byte')} of {self.memory} memory{made}"


class Finding(Side):
    kind: str
    message: str
    # One line, as in a check's detail.
    summary: str
    other: Side | None = None
    allocation: Allocation | None = None
    # Every test that met it, and the first process that did.
    tests: list[str] = []
    process: str = ""
    check: str = ""
    # FILE:LINE of the entry that suppresses it, and that entry's place in the list.
    suppressed_by: str | None = None
    suppression: int | None = Field(default=None, exclude=True)

    @classmethod
    def from_fields(cls, fields: dict[str, Any], cleaned: Callable[[str], str]) -> Self:
        """As gfxcheck gives them: a dot in a name nests it, and a number makes a list."""
        nested: dict[str, Any] = {}
        for name, value in sorted(fields.items()):
            *outer, last = name.split(".")
            holder = nested
            if last.isdecimal():
                *outer, last = outer
            for part in outer:
                holder = holder.setdefault(part, {})
            if name[-1].isdecimal():
                holder.setdefault(last, []).append(cleaned(value))
            else:
                holder[last] = list(map(cleaned, value)) if isinstance(value, list) else cleaned(value)
        return cls.model_validate(nested)

    @property
    def heading(self) -> str:
        return f"{self.kind} {'on' if self.title == 'the host' else 'in'} {self.title}"

    @property
    def lacks_lines(self) -> bool:
        return bool(self.address is not None and not self.file)

    def account(self) -> list[str]:
        """The lines below the heading."""
        rows = list(self.rows())
        if self.other:
            rows += [("other side", self.other.title), *((f"  {label}", text) for label, text in self.other.rows())]
        rows += [("memory", str(self.allocation or "")), ("test", _some(self.tests)), ("process", self.process)]
        return [self.message, *(f"{label + ':':<13} {text}" for label, text in rows if text)]

    def text(self) -> str:
        return "\n  ".join([self.heading, *self.account()])


def _some(names: Sequence[str]) -> str:
    more = len(names) - _TESTS_NAMED
    return "; ".join(names[:_TESTS_NAMED]) + (f"; and {more:,} more" if more > 0 else "")
