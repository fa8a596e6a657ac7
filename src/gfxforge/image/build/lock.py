"""The lock file: all that each cell downloads, exactly, so that a later build can refuse anything else."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gfxforge.base.digests import digest_of
from gfxforge.base.errors import BadInput
from gfxforge.base.files import locked, write_atomically
from gfxforge.base.textfile import read_text
from gfxforge.catalog import Catalog
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.stages import files_from
from gfxforge.image.render.output_stages import INPUTS
from gfxforge.plan import Cell
from gfxforge.plan.resolve import current_id

_MAX_BYTES = 64 << 20
_SHOWN = 20


class Inputs(BaseModel):
    """Each maps a name to what must stay the same."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    # A base's content ID, which unlike its digest is the same from any registry.
    bases: dict[str, str]
    # For pulling that very base again. Not compared.
    base_digests: dict[str, str]
    packages: dict[str, str]
    sources: dict[str, str]
    patches: dict[str, str]

    def drift_from(self, locked: "Inputs") -> list[str]:
        lines: list[str] = []
        for kind in ("bases", "sources", "patches", "packages"):
            was, now = getattr(locked, kind), getattr(self, kind)
            changed = (name for name in sorted(was.keys() | now.keys()) if was.get(name) != now.get(name))
            lines += (f"{name}: locked {was.get(name, 'nothing')}, now {now.get(name, 'nothing')}" for name in changed)
        return lines


class Lock(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    format: Literal[1]
    cells: dict[str, Inputs] = Field(default_factory=dict)

    def write(self, path: Path) -> None:
        self.cells = dict(sorted(self.cells.items()))
        write_atomically(path, f"{self.model_dump_json(indent=1)}\n".encode())


def read_lock(path: Path) -> Lock:
    if not path.exists():
        raise BadInput(f"There is no lock file {path}.", next_step="Make one with `lock`, and the same selectors.")
    try:
        return Lock.model_validate_json(read_text(path, _MAX_BYTES))
    except ValidationError as error:
        faults = error.errors()
        version = next((fault["input"] for fault in faults if fault["loc"] == ("format",)), None)
        if isinstance(version, str):
            raise BadInput(f"{path}: format must be a number, not text.", next_step='Write "format": 1.') from None
        if isinstance(version, int) and version > 1:
            raise BadInput(f"{path} is in a newer format than this gfxforge reads.", next_step="Upgrade it.") from None
        raise BadInput(
            f"{path} is not a lock file.",
            detail=" ".join((*map(str, faults[0]["loc"]), faults[0]["msg"])),
            next_step="Delete it and run `lock` again, or name another file.",
        ) from None


def update_lock(path: Path, cell_id: str, inputs: Inputs) -> list[str]:
    """Returns what changed. Runs take turns, so that none writes over another's cell."""
    with locked(path.parent):
        lock = read_lock(path) if path.exists() else Lock(format=1)
        before, lock.cells[cell_id] = lock.cells.get(cell_id), inputs
        lock.write(path)
    return inputs.drift_from(before) if before else []


def lock_for(path: Path, cells: Sequence[Cell], catalog: Catalog) -> dict[str, list[Inputs]]:
    """For each cell its entry, or else those that it may have had under another ID. Their content decides."""
    lock = read_lock(path)

    def kind_of(text: str) -> tuple[str, bool]:
        plain, mark, _ = text.partition("_custom-")
        return current_id(plain, catalog), bool(mark)

    entries = {}
    for cell in cells:
        names = (
            [cell.id] if cell.id in lock.cells else [each for each in lock.cells if kind_of(each) == kind_of(cell.id)]
        )
        if not names:
            raise BadInput(f"{path} does not hold {cell.id}.", next_step="Run `lock` with the same selectors.")
        entries[cell.id] = [lock.cells[name] for name in names]
    return entries


def inputs_of(builder: Builder, cell: Cell) -> Inputs:
    """Read from the stages that the build itself goes on from, so nothing can move between the check and the build."""
    with files_from(builder, cell, INPUTS) as directory:
        packages: dict[str, set[str]] = {}
        for line in (directory / "packages").read_text().splitlines():
            name, _, exact = line.strip().partition("=")
            packages.setdefault(name, set()).add(exact)
        fetched = (
            line.split() for path in sorted(directory.glob("sources/*")) for line in path.read_text().splitlines()
        )
        sources = {place: f"{kind} {address} {exact}" for place, kind, address, exact in fetched}
    names = filter(None, (cell.stack.base, cell.stack.tools_base))
    stacks = {name: cell.stack.model_copy(update={"base": name}) for name in names}
    images = {name: builder.engine.require_image(builder.base_of(stack)) for name, stack in stacks.items()}
    return Inputs(
        bases={name: image.content_id for name, image in images.items()},
        base_digests={name: image.digests[0] for name, image in images.items() if image.digests},
        packages={name: ", ".join(sorted(versions)) for name, versions in packages.items()},
        sources=sources,
        patches={
            f"{part.name} patch {number}": patch.digest
            for part in cell.compiled
            for number, patch in enumerate(part.recipe.patches, 1)
        },
    )


def locked_builder(builder: Builder, cells: Sequence[Cell], lock: Mapping[str, list[Inputs]]) -> Builder:
    """Refuses if any of the cells has drifted, before anything is compiled."""
    locks = {}
    for cell in cells:
        with builder.turn(cell.id):
            inputs = inputs_of(builder, cell)
        locks[cell.id] = digest_of(inputs.model_dump(exclude={"base_digests"}))
        if drift := min(map(inputs.drift_from, lock[cell.id]), key=len):
            more = [f"and {len(drift) - _SHOWN} more"] if drift[_SHOWN:] else []
            raise BadInput(
                f"What {cell.id} would be built from is not what the lock file holds.",
                detail="\n".join(drift[:_SHOWN] + more),
                next_step="Get the locked versions back (--mirror, the base's digest), or accept these with `lock`.",
            )
    return replace(builder, locks=locks)
