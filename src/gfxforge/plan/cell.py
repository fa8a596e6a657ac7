"""A cell: one target, one stack, one set of variants."""

import shlex
from dataclasses import dataclass, field
from typing import Any

from gfxforge.base.errors import BadInput
from gfxforge.catalog import Catalog, load_catalog
from gfxforge.catalog.chips import override_for
from gfxforge.catalog.issues import KnownIssue
from gfxforge.catalog.model import Stack, Target
from gfxforge.plan.memory import ChangeFlags
from gfxforge.plan.parts import Compiled, FromRecipe, Part, Skipped

REPOSITORY = "gfxforge"


@dataclass(frozen=True)
class Cell:
    id: str
    target: Target
    stack: Stack
    tensile: str
    parts: tuple[Part, ...]
    # Another target, whose cards run this one's code under HSA_OVERRIDE_GFX_VERSION.
    override_for: Target | None = None
    # False for a changed cell that was named by its ID alone: it can be checked and run, but not built.
    buildable: bool = True
    # The flags that give its changes, for one that has any.
    change_flags: ChangeFlags | None = field(default=None, compare=False)

    @property
    def arch(self) -> str:
        return self.target.name

    @property
    def runs_on(self) -> str:
        """The target of the cards that the image is for."""
        return (self.override_for or self.target).name

    @property
    def override(self) -> str | None:
        return override_for(self.arch) if self.override_for else None

    @property
    def may_predate_target(self) -> bool:
        """Nothing says whether this ROCm knows the target. A shipped one has `since` or a limit where it needs one."""
        return self.target.since is None and self.arch not in load_catalog().targets

    @property
    def image(self) -> str:
        return f"{REPOSITORY}:{self.id}"

    @property
    def selectors(self) -> str:
        """What selects it on a command line."""
        return shlex.join(["--cell", self.id, *(self.change_flags.words if self.change_flags else ())])

    @property
    def included(self) -> tuple[Part, ...]:
        return tuple(part for part in self.parts if not isinstance(part, Skipped))

    @property
    def from_recipes(self) -> tuple[FromRecipe, ...]:
        """Wheels and compiled parts, each after those that it needs."""
        return tuple(part for part in self.parts if isinstance(part, FromRecipe))

    @property
    def compiled(self) -> tuple[Compiled, ...]:
        return tuple(part for part in self.parts if isinstance(part, Compiled))

    def copies_of(self, component: str) -> list[Stack]:
        """For each copy of a component, the stack that it was built as. A wheel may bring one."""
        own = [self.stack for part in self.included if part.name == component]
        return own + [self.stack.in_wheels for part in self.included if component in part.brings]

    def known_faults(self, catalog: Catalog, arch: str | None = None) -> list[KnownIssue]:
        """Those that this image does not cure, on a card of this target or of its own."""
        return [issue for issue in catalog.issues.values() if issue.fault and self.is_open_to(issue, arch)]

    def is_open_to(self, issue: KnownIssue, arch: str | None = None) -> bool:
        stacks = self.copies_of(issue.component) if issue.component else [self.stack]
        is_mended = all(part.is_mended for part in self.included if part.name == issue.component)
        return self.tensile not in issue.cured_by and any(
            issue.covers(arch or self.runs_on, stack)
            and not (is_mended and issue.mends_for(self.arch, stack, self.tensile))
            for stack in stacks
        )

    def require_changes(self) -> None:
        if not self.buildable:
            raise BadInput(
                f"{self.id} has changes that its ID does not spell out.",
                next_step="Give the --patch, --ref, --tree, --input or --recipes that it was made with, as they were.",
            )

    def has(self, component: str) -> bool:
        return any(part.name == component for part in self.included)

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "arch": self.arch,
            **({"runs_on": self.runs_on, "override": self.override} if self.override_for else {}),
            "rocm": self.stack.rocm,
            "stack": self.stack.vendor,
            "stack_name": self.stack.name,
            "tensile": self.tensile,
            "image": self.image,
            "components": [part.to_json() for part in self.parts],
        }
