"""Last stages that make a cell's Dockerfile yield files instead of the image. All stages before them stay the same."""

from collections.abc import Iterable
from dataclasses import dataclass

from gfxforge.catalog import Catalog
from gfxforge.image.render.packages import repacks_for
from gfxforge.image.render.source import stage_of
from gfxforge.plan import Cell, Part


@dataclass(frozen=True)
class OutputStage:
    template: str
    # The components or stages that it takes files from.
    names: tuple[str, ...] = ()


# The version or commit, and the checksum, of all that is downloaded. Nothing is compiled.
INPUTS = OutputStage("outputs/inputs.j2")


def usage_of(part: Part) -> OutputStage:
    """What compiling a part took, once its output has passed the checks."""
    return OutputStage("outputs/usage.j2", (part.name, stage_of(part)))


def prepared(parts: Iterable[Part]) -> OutputStage:
    """Nothing, once every source is fetched and patched and these parts are configured."""
    return OutputStage("outputs/prepared.j2", tuple(part.name for part in parts))


def files_of(parts: Iterable[Part], cell: Cell, catalog: Catalog) -> OutputStage:
    """All that is compiled, cut down or mended for these parts."""
    stages: list[str] = []
    for part in parts:
        stages += (repack.stage for repack in repacks_for(part, cell, catalog) if not repack.is_shared)
        stages += [stage_of(part)] if part.recipe else []
    return OutputStage("outputs/export.j2", tuple(dict.fromkeys(stages)))
