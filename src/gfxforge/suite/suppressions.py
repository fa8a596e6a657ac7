"""Findings that are accepted, as in a project's file of them. gfxcheck matches them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from pydantic import StringConstraints, model_validator

from gfxforge.base.yamlfile import read_document
from gfxforge.catalog.values import Format, RecipeEntry, matching
from gfxforge.evidence.findings import Kind

_Pattern = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=8000),
    matching(r"[^\x00-\x1f\x7f]+", "a name or a shell pattern, on one line"),
    matching(r"[^‘’“”]*", "written with straight quotes"),  # noqa: RUF001
]


class SuppressionEntry(RecipeEntry):
    kind: Kind
    kernel: _Pattern | None = None
    library: _Pattern | None = None
    test: _Pattern | None = None
    reason: str = ""

    @model_validator(mode="after")
    def _is_narrower_than_its_kind(self) -> Self:
        if not (self.kernel or self.library or self.test):
            raise ValueError("an entry needs a kernel, a library or a test")
        return self

    @property
    def rule(self) -> str:
        return "\t".join(part or "" for part in (self.kind, self.kernel, self.library, self.test))


class _SuppressionsFile(RecipeEntry):
    format: Format
    suppressions: tuple[SuppressionEntry, ...] = ()


@dataclass(frozen=True)
class Suppression:
    # FILE:LINE
    where: str
    # As gfxcheck takes it.
    rule: str


def read_suppressions(path: Path) -> tuple[Suppression, ...]:
    document = read_document(path)
    return tuple(
        Suppression(document.where("suppressions", index), entry.rule)
        for index, entry in enumerate(document.parse(_SuppressionsFile).suppressions)
    )
