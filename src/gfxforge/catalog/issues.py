"""Known issues: what goes wrong where, how to recognise it, and the cure."""

from gfxforge.catalog.model import Scope
from gfxforge.catalog.values import Entry, Format, Line, Name, Regex


class KnownIssue(Scope):
    id: Name
    title: Line
    component: Name | None = None
    # A fault of the targets in scope, which their owners are told of unless the image's Tensile variant cures it.
    fault: bool = False
    cured_by: tuple[Name, ...] = ()
    # The names of the kernels that are affected.
    kernels: Regex | None = None
    cause: str
    cure: str
    reports: tuple[Line, ...] = ()


class IssuesFile(Entry):
    format: Format
    issues: tuple[KnownIssue, ...]
