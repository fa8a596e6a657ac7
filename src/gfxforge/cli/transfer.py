"""What `push`, `pull` and `promote` share. They go on past a cell that fails."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from gfxforge.base.errors import Failed, GfxforgeError, MachineLacks
from gfxforge.cli.output import Output, error_json
from gfxforge.cli.records import load_records
from gfxforge.engine.registry import Registry
from gfxforge.plan import Cell, Plan
from gfxforge.publish.moving_tags import move_tag


def each_cell(
    out: Output,
    cells: Iterable[Cell],
    transfer: Callable[[Cell], dict[str, Any]],
    then: Callable[[], dict[str, Any]] = dict,
) -> int:
    """`then` follows if every cell went well, and adds to the document."""
    reports, exit_code = [], 0
    for cell in cells:
        try:
            reports.append({"id": cell.id, **transfer(cell)})
        except GfxforgeError as error:
            out.show_error(error)
            reports.append({"id": cell.id, "error": error_json(error)})
            exit_code = max(exit_code, error.exit_code)
            # With no login or no network, the other cells would fare no better.
            if isinstance(error, MachineLacks):
                break
    out.document({"cells": reports} | ({} if exit_code else then()))
    return exit_code


def move_tags(
    out: Output, registry: Registry, plan: Plan, results: Iterable[str | Path], *, force: bool
) -> dict[str, Any]:
    loaded = load_records(out, results)
    if loaded.damaged:
        raise Failed("No tag is moved while a record cannot be counted.", next_step="Mend or remove those above.")
    tags = []
    for target in dict.fromkeys(cell.runs_on for cell in plan.cells):
        tags.append(tag := move_tag(registry, plan, target, loaded.records, out.note, force=force))
        out.say(f"{registry.repository}:{target} {'moved' if tag.moved else 'not moved'}: {tag.reason}")
    return {"tags": list(map(asdict, tags))}
