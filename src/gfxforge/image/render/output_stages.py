"""Last stages that make a cell's Dockerfile yield something else than its image. All before them stay the same."""

from collections.abc import Iterable
from dataclasses import dataclass

from gfxforge.catalog import Catalog
from gfxforge.image.render.packages import repacks_for
from gfxforge.image.render.recipe_build import stage_of
from gfxforge.plan import Cell, Part
from gfxforge.plan.parts import FromRecipe


@dataclass(frozen=True)
class OutputStage:
    template: str
    # The components or stages that it takes files from.
    names: tuple[str, ...] = ()


# The version or commit, and the checksum, of all that is downloaded. Nothing is compiled.
INPUTS = OutputStage("outputs/inputs.j2")


def fetched(parts: Iterable[Part]) -> OutputStage:
    """For each, a file that says exactly what its source is."""
    return OutputStage("outputs/fetched.j2", tuple(part.name for part in parts))


def patched(parts: Iterable[Part]) -> OutputStage:
    """Nothing, once their sources are fetched and patched."""
    return OutputStage("outputs/reached.j2", tuple(f"patched-{part.name}" for part in parts))


def checked(part: Part) -> OutputStage:
    """Nothing, once what its recipe made has passed the checks."""
    return OutputStage("outputs/reached.j2", (stage_of(part),))


def workshop(part: Part) -> OutputStage:
    """The image in which it is compiled."""
    return OutputStage("outputs/workshop.j2", (part.name,))


def compiled(part: Part) -> OutputStage:
    """Its package and what that took, from a compile inside the builder."""
    return OutputStage("outputs/part.j2", (part.name,))


def files_of(parts: Iterable[Part], cell: Cell, catalog: Catalog) -> OutputStage:
    """All that is compiled, cut down or mended for these parts."""
    stages: list[str] = []
    for part in parts:
        stages += (repack.stage for repack in repacks_for(part, cell, catalog) if not repack.is_shared)
        stages += [stage_of(part)] if isinstance(part, FromRecipe) else []
    return OutputStage("outputs/export.j2", tuple(dict.fromkeys(stages)))
