"""Known issues: what goes wrong where, how to recognise it, and the cure."""

import re
from collections.abc import Mapping
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from gfxforge.catalog.clang import ClangOptions
from gfxforge.catalog.mends import Mend
from gfxforge.catalog.model import Scope, Stack
from gfxforge.catalog.values import Format, Line, Name, RecipeEntry, Regex, VersionRange

_PLACEHOLDER = re.compile(r"\{([a-z_]+)\|([^{}]*)\}")


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"

    @property
    def rank(self) -> int:
        return list(Severity).index(self)


class Situation(StrEnum):
    """What `explain` works out from several lines of a log."""

    OVERRIDE_ACROSS_GENERATIONS = "override-across-generations"
    OVERRIDE_IN_EFFECT = "override-in-effect"
    INTEGRATED_ALONE = "integrated-alone"
    INTEGRATED_BESIDE_CARD = "integrated-beside-card"
    MODULE_INSTALLED = "module-installed"


_ONE_OR_SEVERAL = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
AnyOf = Annotated[tuple[Regex, ...], _ONE_OR_SEVERAL]


def _report_address(value: str) -> str:
    return re.sub(r"^([\w.-]+/[\w.-]+)#(\d+)$", r"https://github.com/\1/issues/\2", value)


class KnownIssue(Scope):
    """In the texts, `{name|otherwise}` stands for what a sign's group of that name caught, if it caught anything."""

    id: Name
    title: Line
    severity: Severity = Severity.ERROR
    component: Name | None = None
    # A fault of the targets in scope, which their owners are told of unless a mend or the Tensile variant cures it.
    fault: bool = False
    cured_by: tuple[Name, ...] = ()
    mends: tuple[Mend, ...] = ()
    # Options that cure it in every compile of device code.
    clang: ClangOptions | None = None
    # Something else for `doctor` to tell them. It is only a note on a Linux kernel outside `host_kernels`.
    tell_owners: bool = False
    host_kernels: Annotated[tuple[VersionRange, ...], _ONE_OR_SEVERAL] = ()
    # The names of the kernels that are affected.
    kernels: Regex | None = None
    # The suite's checks that show it, as shell patterns.
    checks: tuple[Line, ...] = ()
    # The rules of `inspect` that find it.
    rules: tuple[Name, ...] = ()
    # Lines of a log that show it. They count only if some line matches `when`, and none matches `unless`.
    signs: tuple[Regex, ...] = ()
    when: AnyOf = ()
    unless: AnyOf = ()
    situation: Situation | None = None
    # It takes over the signs of these issues too, where its conditions hold.
    explains: tuple[Name, ...] = ()
    # It stands for a whole kind of error, and leaves a line to any issue that knows more about it.
    general: bool = False
    # Many causes end in it, so any other error in the log explains more.
    symptom: bool = False
    # It says nothing by itself, and is shown only beside another error.
    consequence: bool = False
    cause: str
    cure: str
    # In its place, if the log is of one of gfxforge's own builds or images.
    own_cure: str | None = None
    reports: tuple[Annotated[Line, AfterValidator(_report_address)], ...] = ()

    @model_validator(mode="after")
    def _mends_have_a_component(self) -> Self:
        if self.mends and not self.component:
            raise ValueError("mends need the `component` whose files they change")
        return self

    @property
    def found_by_reading(self) -> bool:
        """Whether `inspect` tells the affected kernels by their code, so that their names are only a hint."""
        return "register-overwritten" in self.rules

    def replacing(self, shipped: "KnownIssue | None") -> "KnownIssue":
        """A user's copy that gives no mends keeps the shipped ones, with all that says where they apply."""
        if not (shipped and shipped.mends) or "mends" in self.model_fields_set:
            return self
        kept = ("mends", "component", *Scope.model_fields)
        return self.model_copy(update={key: getattr(shipped, key) for key in kept})

    def mends_for(self, arch: str, stack: Stack, tensile: str | None) -> list[Mend]:
        return [mend for mend in self.mends if self.covers(arch, stack) and mend.applies(arch, stack, tensile)]

    def shows_in(self, check: str) -> bool:
        return any(fnmatchcase(check, pattern) for pattern in self.checks)


class IssuesFile(RecipeEntry):
    format: Format
    issues: tuple[KnownIssue, ...]


def filled(text: str, facts: Mapping[str, str | None]) -> str:
    return _PLACEHOLDER.sub(lambda match: facts.get(match[1]) or match[2], text)
