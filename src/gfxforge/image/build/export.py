"""Writes a cell's libraries to a directory, for use without a container."""

import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from gfxforge.base.errors import BadInput
from gfxforge.catalog import Catalog
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.stages import run_stage
from gfxforge.image.parts.supply import planned_supply, supply_parts
from gfxforge.image.render.output_stages import files_of
from gfxforge.plan import Cell, Part

_MARK = "gfxforge-export.json"


def exported_parts(cell: Cell, catalog: Catalog, *, alone: bool) -> list[Part]:
    """Those that are compiled, cut or mended. `alone` leaves out the ones that are there only for another's sake."""
    needed = {name for part in cell.included for name in part.needs} if alone else set()
    parts = [part for part in cell.included if part.name not in needed and files_of([part], cell, catalog).names]
    if not parts:
        raise BadInput(
            f"Nothing that {cell.id} is asked for is compiled or cut down, so there is nothing to export.",
            next_step="Name a library with device code, such as rocblas, or add --source.",
        )
    return parts


def export_cell(builder: Builder, cell: Cell, parts: list[Part], out: Path) -> Path:
    """Returns the cell's directory. An earlier export there is replaced, once the new one is whole."""
    directory = out / cell.id
    if directory.exists() and not (directory / _MARK).is_file():
        raise BadInput(f"{directory} exists, and is not an export.", next_step="Move it, or export elsewhere.")
    out.mkdir(parents=True, exist_ok=True)
    with builder.turn(cell.id), tempfile.TemporaryDirectory(prefix=".export-", dir=out) as scratch:
        supply = planned_supply(builder, cell)
        supply_parts(builder, cell, supply, [part.name for part in parts])
        draft = Path(scratch, "files").absolute()
        there = {name: path for name, path in supply.packages.items() if path.exists()}
        run_stage(builder, cell, files_of(parts, cell, builder.catalog), replace(supply, packages=there), draft)
        described = {"format": 1, **cell.to_json(), "components": [part.to_json() for part in parts]}
        (draft / _MARK).write_text(json.dumps(described, indent=1) + "\n")
        draft.chmod(0o755)
        if directory.exists():
            shutil.move(directory, Path(scratch, "earlier"))
        draft.rename(directory)
    return directory
