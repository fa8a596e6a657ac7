"""The `build` task."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gfxforge.base.errors import BadInput
from gfxforge.base.ladder import MEANINGS, Status, Task, height
from gfxforge.catalog import Catalog
from gfxforge.cli.builder import open_builder
from gfxforge.cli.counts import read_count
from gfxforge.cli.export import export_cells
from gfxforge.cli.flags.building import DEFAULT_LOCK, BuildFlags
from gfxforge.cli.output import Output, error_json, format_duration, format_size, program
from gfxforge.cli.runs import show_run, teller
from gfxforge.cli.selection import selection_of
from gfxforge.cli.tasks.matrix import write_matrix
from gfxforge.cli.tasks.plan import show_parts, show_unsupported
from gfxforge.engine.building import Caching
from gfxforge.evidence import Results
from gfxforge.image.build.builder import refresh_index
from gfxforge.image.build.lock import lock_for, locked_builder
from gfxforge.image.parts.transfer import named_repositories, read_repositories
from gfxforge.image.selection import with_present_targets
from gfxforge.pipeline import USUAL_CHECKS, BuildResult, make_cell
from gfxforge.plan import Plan, make_plan
from gfxforge.plan.faults import meaning_for_owners
from gfxforge.plan.memory import give_name, read_name


def build(out: Output, flags: BuildFlags) -> int:
    selection = with_present_targets(selection_of(flags))
    plan = make_plan(selection)
    if flags.export is not None and (flags.validate or flags.emulate or not flags.export):
        raise BadInput("--export needs a directory, and makes no image to check.", next_step="Give --export DIR alone.")
    name = None if flags.name is None else read_name(flags.name)
    if name and (plan.cells[1:] or flags.export):
        raise BadInput("--name is for the image of one cell.", next_step="Build one at a time, and without --export.")
    lock = None
    if flags.locked is not None:
        lock = lock_for(Path(flags.locked if isinstance(flags.locked, str) else DEFAULT_LOCK), plan.cells, plan.catalog)
    store = Results(flags.results).writable()
    caching = Caching(tuple(flags.cache_from), flags.cache_to, flags.builder)
    jobs = None if flags.jobs is None else read_count("jobs", flags.jobs, 1, 10_000)
    of_images, of_parts = repositories_of(flags)
    maker = open_builder(out, plan.catalog, flags.mirror)
    maker = replace(maker, caching=caching, jobs=jobs, part_repositories=of_parts, image_repositories=of_images)
    for stack in {cell.stack.name: cell.stack for cell in plan.cells if flags.refresh}.values():
        refresh_index(stack)
    if lock:
        maker = locked_builder(maker, plan.cells, lock)
    if flags.export:
        export_cells(out, maker, plan, Path(flags.export), alone=bool(selection.only))
        return 0

    tasks = list(USUAL_CHECKS) if flags.check else []
    if flags.emulate:
        tasks.append(Task.EMULATE)
    if flags.validate:
        tasks.append(Task.VALIDATE)
    outcomes = []
    for number, cell in enumerate(plan.cells, 1):
        out.note(cell.id + (f" ({number} of {len(plan.cells)})" if plan.cells[1:] else ""), "bold")
        made = make_cell(maker, cell, store, tasks, teller(out))
        if name and made.image and maker.engine.image(cell.image):
            give_name(name, cell.id)
        if made.on_cards:
            show_run(out, made.on_cards)
        if made.error:
            out.show_error(made.error)
        outcomes.append(made)
    _report(out, plan, outcomes, store if flags.validate and selection.matrix else None)
    return min((made.error.exit_code for made in outcomes if made.error), default=0)


def repositories_of(flags: BuildFlags) -> tuple[Sequence[str] | None, Sequence[str] | None]:
    """For images and for parts. None stands for the project's own, which is asked only if the user names nothing."""
    of_both, of_parts = named_repositories(flags.from_), read_repositories(flags.parts_from)
    if of_both is None and of_parts is None:
        return None, None
    return of_both or (), tuple(dict.fromkeys((*(of_parts or ()), *(of_both or ()))))


def _report(out: Output, plan: Plan, outcomes: list[BuildResult], store_for_matrix: Results | None) -> None:
    document: dict[str, Any] = {
        "cells": [_cell_json(made, plan.catalog) for made in outcomes],
        "unsupported": [item.to_json() for item in plan.unsupported],
    }
    for made in outcomes:
        if made.image and not made.error:
            _show_cell(out, made, plan.catalog)
    if outcomes[1:] or plan.unsupported:
        out.say()
        out.table(map(_summary_row, outcomes), header=("Cell", "Status", "Size", "Time", "Why"))
        show_unsupported(out, plan)
    elif outcomes[0].error:
        document["error"] = error_json(outcomes[0].error)
    if store_for_matrix:
        document["matrix"] = write_matrix(out, plan, [store_for_matrix.directory])
    out.document(document)


def _cell_json(made: BuildResult, catalog: Catalog) -> dict[str, Any]:
    return {
        **made.to_json(),
        "known_faults": _known_faults(made, catalog),
        "error": error_json(made.error) if made.error else None,
    }


def _known_faults(made: BuildResult, catalog: Catalog) -> list[dict[str, str]]:
    return [{"id": fault.id, "title": fault.title, "cure": fault.cure} for fault in made.cell.known_faults(catalog)]


def _show_cell(out: Output, made: BuildResult, catalog: Catalog) -> None:
    cell = made.cell
    _, _, size, time, _ = _summary_row(made)
    how = f"pulled from {made.pulled_from}" if made.pulled_from else "made"
    out.say(f"\n{cell.image}: {size}, {'unchanged' if made.unchanged else f'{how} in {time}'}", "bold")
    show_parts(out, cell)
    out.say(f"Status: {made.status}. {MEANINGS[made.status]}")
    for warning in made.warnings:
        out.say(f"warning: {warning}", "yellow")
    if faults := cell.known_faults(catalog):
        unless = ", unless your changes do" if any(part.recipe.changed for part in cell.compiled) else ""
        out.say(f"Known faults of {cell.runs_on} that this image does not cure{unless}:", "yellow")
        for fault in faults:
            out.say(f"  - {fault.title}. {meaning_for_owners(fault, cell)}".rstrip())
    if 0 <= height(made.status) < height(Status.EMULATED):
        out.say(f"Next, to compute real numbers with no GPU: {program()} emulate {cell.selectors}")
    if made.status is Status.PASSED:
        out.say(f"Next: {program()} run {cell.selectors}")
    else:
        out.say(f"Next, on a machine with the card: {program()} validate {cell.selectors}")


def _summary_row(made: BuildResult) -> tuple[str, str, str, str, str]:
    size = format_size(made.image.size_bytes) if made.image else "-"
    return made.cell.id, made.status, size, format_duration(made.seconds), made.error.message if made.error else ""
