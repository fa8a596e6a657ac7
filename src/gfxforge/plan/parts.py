"""The ways in which a component enters a cell, one type for each."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar

from gfxforge.catalog.model import Component, Package, Packaging, Stack
from gfxforge.inputs.convolutions import ConvolutionList
from gfxforge.plan.recipe import Recipe


class InstallMethod(StrEnum):
    """As `plan`, manifests and records say it."""

    PACKAGE = "package"
    SOURCE = "source"
    SKIPPED = "skipped"


@dataclass(frozen=True, kw_only=True)
class Part:
    how: ClassVar[InstallMethod] = InstallMethod.PACKAGE

    component: Component
    reason: str
    # The stack's packages that come with it.
    packaging: Packaging | None = None
    needs: tuple[str, ...] = ()
    # The target whose code is relabelled as the cell's.
    giver: str | None = None

    @property
    def name(self) -> str:
        return self.component.name

    @property
    def version(self) -> str | None:
        return None

    @property
    def replaced(self) -> Package | None:
        """The one of the stack's packages whose place it takes."""
        return None

    @property
    def is_mended(self) -> bool:
        return True

    @property
    def brings(self) -> tuple[str, ...]:
        """The components of which it has a copy of its own."""
        return ()

    def origin(self, stack: Stack) -> str | None:
        """For the image's labels and manifest."""
        return self.reason

    def to_json(self) -> dict[str, Any]:
        given = {"giver": self.giver} if self.giver else {}
        return {"name": self.name, "how": self.how.value, "reason": self.reason, "version": self.version, **given}


@dataclass(frozen=True, kw_only=True)
class Skipped(Part):
    how = InstallMethod.SKIPPED

    def origin(self, stack: Stack) -> None:
        return None


@dataclass(frozen=True, kw_only=True)
class Packaged(Part):
    packaging: Packaging
    # The release of ROCm, for a vendor's library, whose packages are not pinned one by one.
    release: str | None = None

    @property
    def version(self) -> str | None:
        return self.release or self.packaging.version

    def origin(self, stack: Stack) -> str:
        if not (packages := self.packaging.packages):
            return self.reason
        names = ", ".join(package.name for package in packages if package.version) or packages[0].name
        return f"{stack.maker}: {names}" + (f", relabelled from {self.giver}" if self.giver else "")


@dataclass(frozen=True, kw_only=True)
class MadeInImage(Part):
    """Its stages under dockerfiles/components/ make its files, with what the image holds."""

    # The user's, in place of the one that lies beside those stages.
    input: ConvolutionList | None = None


@dataclass(frozen=True, kw_only=True)
class FromRecipe(Part):
    """What the rules of recipes/sources/ give."""

    recipe: Recipe

    @property
    def version(self) -> str | None:
        return self.recipe.steps.version or None

    @property
    def lacks(self) -> tuple[str, ...]:
        """What AMD's own build has, and this one does not."""
        return self.recipe.steps.lacks

    @property
    def brings(self) -> tuple[str, ...]:
        own = self.recipe.steps.own_rocm
        return own.brings if own else ()

    @property
    def replaced(self) -> Package | None:
        """The package that the recipe names, else the first."""
        if not self.packaging or self.packaging.serves_no_target:
            return None
        named = self.recipe.steps.replaces
        return next((package for package in self.packaging.packages if named in (None, package.name)), None)


@dataclass(frozen=True, kw_only=True)
class Wheel(FromRecipe):
    pass


@dataclass(frozen=True, kw_only=True)
class Compiled(FromRecipe):
    how = InstallMethod.SOURCE

    @property
    def is_mended(self) -> bool:
        """The user's own source is not: a mend might not fit it, or overwrite the very code that is under test."""
        return not self.recipe.is_users_source
