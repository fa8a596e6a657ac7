"""A cell: one target, one stack, one set of variants."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from gfxforge.catalog import Catalog, load_catalog
from gfxforge.catalog.chips import override_for
from gfxforge.catalog.convolutions import ConvolutionList
from gfxforge.catalog.issues import KnownIssue
from gfxforge.catalog.model import Component, Package, Packaging, Stack, Target
from gfxforge.plan.recipe import Recipe

REPOSITORY = "gfxforge"


class InstallMethod(StrEnum):
    PACKAGE = "package"
    SOURCE = "source"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Part:
    """How one component enters a cell."""

    component: Component
    how: InstallMethod
    reason: str
    # The stack's packages. With a recipe, one of them is replaced by what the recipe makes.
    packaging: Packaging | None = None
    recipe: Recipe | None = None
    needs: tuple[str, ...] = ()
    # The user's own, for the component that precompiles them.
    convolutions: ConvolutionList | None = None
    # The release of ROCm, for a vendor's library, whose packages are not pinned one by one.
    release: str | None = None
    # The target whose packaged code is relabelled as the cell's.
    giver: str | None = None

    @property
    def name(self) -> str:
        return self.component.name

    @property
    def version(self) -> str | None:
        if self.recipe:
            return self.recipe.steps.version or None
        return self.release or (self.packaging.version if self.packaging else None)

    @property
    def replaced(self) -> Package | None:
        """The package whose place the recipe's output takes: the one that it names, else the first."""
        if not (self.recipe and self.packaging) or self.packaging.serves_no_target:
            return None
        named = self.recipe.steps.replaces
        return next((package for package in self.packaging.packages if named in (None, package.name)), None)

    @property
    def lacks(self) -> tuple[str, ...]:
        """What AMD's own build has, and this one does not."""
        return self.recipe.steps.lacks if self.recipe else ()

    @property
    def spares_a_compile(self) -> bool:
        """Whether it is a wheel that --source would replace."""
        return bool(self.recipe and self.recipe.ready_made)

    @property
    def is_mended(self) -> bool:
        """The user's own source is not: a mend might not fit it, or overwrite the very code that is under test."""
        return not (self.recipe and self.recipe.is_users_source)

    @property
    def brings(self) -> tuple[str, ...]:
        """The components of which it has a copy of its own."""
        own = self.recipe and self.recipe.steps.own_rocm
        return own.brings if own else ()

    def to_json(self) -> dict[str, Any]:
        given = {"giver": self.giver} if self.giver else {}
        return {"name": self.name, "how": self.how.value, "reason": self.reason, "version": self.version, **given}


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
    def included(self) -> tuple[Part, ...]:
        return tuple(part for part in self.parts if part.how is not InstallMethod.SKIPPED)

    @property
    def compiled(self) -> tuple[Part, ...]:
        """The parts that a recipe makes, each after those that it needs."""
        return tuple(part for part in self.parts if part.recipe)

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
