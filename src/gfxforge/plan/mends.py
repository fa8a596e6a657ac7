"""Which mends a part of a cell gets."""

from collections.abc import Iterator

from gfxforge.catalog import Catalog
from gfxforge.catalog.mends import Mend
from gfxforge.catalog.model import Stack
from gfxforge.plan.parts import FromRecipe, Part

# As CMake reads a value.
_OFF = {"", "0", "OFF", "NO", "N", "FALSE"}


def mends_of(part: Part, arch: str, stack: Stack, tensile: str, catalog: Catalog) -> Iterator[tuple[str, Mend]]:
    """Each with its issue's ID: the component's own, and those of the libraries inside a wheel."""
    for issue in catalog.issues.values():
        if part.is_mended and (issue.component == part.name or issue.component in part.brings):
            built_as = stack if issue.component == part.name else stack.in_wheels
            for mend in issue.mends_for(arch, built_as, tensile):
                if _has_the_fault(part, stack, mend):
                    yield issue.id, mend


def _has_the_fault(part: Part, stack: Stack, mend: Mend) -> bool:
    if mend.tunes:
        return _release_of(part) == mend.tunes
    if not isinstance(part, FromRecipe):
        return stack.name not in mend.cured_in_packages_of
    return part.recipe.steps.options.get(mend.with_option or "", "ON").upper() not in _OFF


def _release_of(part: Part) -> str | None:
    """Of the library with the device code. None if the user has changed it."""
    if isinstance(part, FromRecipe):
        return None if part.recipe.changed else part.recipe.steps.version
    return part.packaging.library.version if part.packaging and part.packaging.library else None
