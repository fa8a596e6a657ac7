"""The checks: the suite's, read from their C++ sources so that no compiler is needed, and those of components."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from gfxforge.base import paths
from gfxforge.base.errors import BadInput, suggest
from gfxforge.catalog import Catalog
from gfxforge.catalog.model import ProgramCheck
from gfxforge.catalog.spelling import split_list

FLAGS = ("quick", "long", "optional", "all-devices", "multi-gpu", "any-target", "alone", "trace", "python", "upstream")
# The flag that supplies each kind of input.
INPUT_FLAGS = {"model": "--model", "conv": "--miopen-lines", "product": "--rocblas-lines"}
DEFAULT_DEADLINE = 120
LONG_RUN_FACTOR = 10
# Shows whether the runtime finds the card at all, so it explains every other failure.
FIRST_CHECK = "rocminfo"
# Comes next, and shows after a hang whether the GPU still answers.
HEALTH_CHECK = "runtime"

_TEXT = r'\s*((?:"(?:[^"\\]|\\.)*"\s*)+)'
_DEFINITION = re.compile(rf"^GFX_CHECK\((?:{_TEXT},{_TEXT},{_TEXT}\))?", re.MULTILINE)
_NEEDS = re.compile(r"^// needs:(.*)", re.MULTILINE)


@dataclass(frozen=True)
class Check:
    name: str
    summary: str
    # Relative to suite/. Empty for a program.
    source: str
    needs: tuple[str, ...] = ()
    flags: frozenset[str] = frozenset()
    deadline: int = DEFAULT_DEADLINE
    # The setting that the user must supply, or there is nothing to check.
    input: str | None = None
    # For a component's own check. The component is the first of `needs`.
    program: ProgramCheck | None = field(default=None, compare=False)

    @property
    def on_request(self) -> bool:
        """No pattern and no --long takes it in."""
        return bool(self.flags & {"upstream", "on-request"})

    @property
    def has_cases(self) -> bool:
        return bool(self.program and self.program.cases)

    @property
    def has_kernels(self) -> bool:
        return self.source.endswith(".hip")

    @property
    def takes_all_devices(self) -> bool:
        return bool(self.flags & {"all-devices", "multi-gpu"})

    @property
    def is_extra(self) -> bool:
        """Whether a cell can pass without it."""
        return bool(self.flags & {"long", "optional"} or self.input or self.on_request)

    @property
    def when(self) -> str:
        if self.input:
            return f"with {INPUT_FLAGS.get(self.input, self.input)}"
        if self.on_request:
            return "with --upstream" if "upstream" in self.flags else "by name"
        return "with --long" if "long" in self.flags else "on 2+ GPUs" if "multi-gpu" in self.flags else "always"

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "summary": self.summary,
            "needs": list(self.needs),
            "runs": self.when,
            "required": not self.is_extra,
        }

    def module(self, processor: str) -> str:
        """Where build.sh puts it."""
        return f"{processor if self.has_kernels else 'checks'}/{Path(self.source).stem}.so"


@cache
def read_checks(directory: Path = paths.SUITE) -> tuple[Check, ...]:
    """The basic checks first, since their failures explain the others'."""
    checks: dict[str, Check] = {}
    for path in sorted((*directory.glob("checks/*.cpp"), *directory.glob("checks/*.hip"))):
        for check in _checks_in(path):
            if checks.setdefault(check.name, check) is not check:
                raise BadInput(f"{path}: there is already a check named {check.name}.", next_step="Rename one.")
    libraries = list(read_libraries(directory))

    def order(check: Check) -> tuple[bool, bool, bool, list[int]]:
        places = [libraries.index(need) for need in check.needs if need in libraries]
        return check.name != HEALTH_CHECK, "quick" not in check.flags, "long" in check.flags, places

    return tuple(sorted(checks.values(), key=order))


def all_checks(catalog: Catalog) -> tuple[Check, ...]:
    checks = {check.name: check for check in read_checks()}
    for component in catalog.components.values():
        for own in component.checks:
            needs, flags = (component.name, *own.needs), frozenset({own.runs})
            check = Check(own.name, own.summary, "", needs, flags, own.deadline, program=own)
            if checks.setdefault(check.name, check) is not check:
                raise BadInput(f"{component.name}: there is already a check named {own.name}.", next_step="Rename one.")
    return tuple(sorted(checks.values(), key=lambda check: check.name != FIRST_CHECK))


def health_check() -> Check:
    return next(check for check in read_checks() if check.name == HEALTH_CHECK)


@cache
def read_libraries(directory: Path = paths.SUITE) -> dict[str, str | None]:
    """What checks may need, each with the stem of its file's name; None for a library of headers only."""
    lines = (directory / "libraries.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split() for line in lines if line.strip() and not line.startswith("#"))
    return {name: None if library == "-" else f"lib{library}" for name, library, *_ in rows}


def named_checks(words: Sequence[str], catalog: Catalog | None = None, *, long: bool = False) -> list[Check]:
    """The checks that the values of --check name. A shell pattern takes in the long ones only in a long run."""
    checks = all_checks(catalog) if catalog else read_checks()
    patterns = [pattern.lower() for word in words for pattern in split_list(word)]
    for pattern in patterns or [""]:
        if not any(fnmatchcase(check.name, pattern) for check in checks):
            names = (check.name for check in checks)
            raise BadInput(f"There is no check named {pattern!r}.", next_step=suggest(pattern, names))
    matching = [check for check in checks if any(fnmatchcase(check.name, pattern) for pattern in patterns)]
    usual = [check for check in matching if (long or "long" not in check.flags) and not check.on_request]
    return [check for check in matching if check in usual or check.name in patterns] or matching


def _checks_in(path: Path) -> list[Check]:
    text = path.read_text(encoding="utf-8")
    needs = tuple(word for line in _NEEDS.findall(text) for word in line.split())
    checks = []
    for match in _DEFINITION.finditer(text):
        where = f"{path}:{text.count(chr(10), 0, match.start()) + 1}"
        if not match[1]:
            raise BadInput(f"{where}: GFX_CHECK takes three string literals: name, summary and tags.")
        name, summary, tags = map(_joined, match.groups())
        values = dict(tag.split("=", 1) for tag in tags.split() if "=" in tag)
        flags = frozenset(tag for tag in tags.split() if "=" not in tag)
        deadline, wanted = values.pop("deadline", str(DEFAULT_DEADLINE)), values.pop("input", None)
        if unknown := [*flags.difference(FLAGS), *values, *([] if deadline.isdecimal() else [deadline])]:
            tags_known = (*FLAGS, "deadline=SECONDS", "input=KEY")
            raise BadInput(f"{where}: {unknown[0]!r} is not a tag.", next_step=suggest(unknown[0], tags_known))
        checks.append(Check(name, summary, f"checks/{path.name}", needs, flags, int(deadline), wanted))
    return checks


def _joined(literals: str) -> str:
    return re.sub(r"\\(.)", r"\1", "".join(re.findall(r'"((?:[^"\\]|\\.)*)"', literals)))
