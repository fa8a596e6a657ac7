"""A cell: one target, one stack, one set of variants."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from gfxforge.catalog.model import Component, Packaging, Stack, Target

REPOSITORY = "gfxforge"


class How(StrEnum):
    PACKAGE = "package"
    SOURCE = "source"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Part:
    """How one component enters a cell."""

    component: Component
    how: How
    reason: str
    packaging: Packaging | None = None

    @property
    def name(self) -> str:
        return self.component.name

    @property
    def version(self) -> str | None:
        return self.packaging.version if self.packaging else None

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "how": self.how.value, "reason": self.reason, "version": self.version}


@dataclass(frozen=True)
class Cell:
    id: str
    target: Target
    stack: Stack
    tensile: str
    parts: tuple[Part, ...]

    @property
    def arch(self) -> str:
        return self.target.name

    @property
    def image(self) -> str:
        return f"{REPOSITORY}:{self.id}"

    @property
    def included(self) -> tuple[Part, ...]:
        return tuple(part for part in self.parts if part.how is not How.SKIPPED)

    def has(self, component: str) -> bool:
        return any(part.name == component for part in self.included)

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "arch": self.arch,
            "rocm": self.stack.rocm,
            "stack": self.stack.vendor,
            "stack_name": self.stack.name,
            "tensile": self.tensile,
            "image": self.image,
            "components": [part.to_json() for part in self.parts],
        }
