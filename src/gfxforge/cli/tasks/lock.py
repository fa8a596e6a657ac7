"""The `lock` task."""

from pathlib import Path

from gfxforge.cli.builder import open_builder
from gfxforge.cli.flags.building import LockFlags
from gfxforge.cli.output import Output
from gfxforge.cli.selection import selection_of
from gfxforge.image.build.builder import refresh_index
from gfxforge.image.build.lock import inputs_of, read_lock, update_lock
from gfxforge.plan import make_plan


def lock(out: Output, flags: LockFlags) -> None:
    plan, path = make_plan(selection_of(flags)), Path(flags.out)
    if path.exists():
        read_lock(path)  # a file that is none is refused before any work
    path.parent.mkdir(parents=True, exist_ok=True)
    builder = open_builder(out, plan.catalog, flags.mirror)
    for stack in {cell.stack.name: cell.stack for cell in plan.cells if flags.refresh}.values():
        refresh_index(stack)

    cells = []
    for cell in plan.cells:
        out.note(cell.id, "bold")
        with builder.turn(cell.id):
            inputs = inputs_of(builder, cell)
        changes = update_lock(path, cell.id, inputs)
        cells.append({"id": cell.id, "changes": changes})
        out.say(f"{cell.id}: {len(inputs.packages)} packages and {len(inputs.sources)} sources, in {path}")
        for line in changes:
            out.say(f"  {line}")
    out.document({"lock": str(path), "cells": cells})
