"""The `plan` task."""

from gfxforge.cli.flags.building import PlanFlags
from gfxforge.cli.output import Output, format_size
from gfxforge.cli.selection import selection_of
from gfxforge.plan import Cell, Plan, make_plan
from gfxforge.plan.compile_records import load_compile_records
from gfxforge.plan.cost import BuildMachine, Cost, cost_of
from gfxforge.plan.parts import Packaged
from gfxforge.plan.selectors import quick_way


def plan(out: Output, flags: PlanFlags) -> None:
    made = make_plan(selection_of(flags))
    history = load_compile_records() if any(cell.from_recipes for cell in made.cells) else []
    described = []
    for number, cell in enumerate(made.cells):
        costs = {part.name: cost_of(part.recipe, history, BuildMachine.here(), cell.arch) for part in cell.from_recipes}
        quick = quick_way(cell, made.catalog)
        more = {part.name: costs[part.name].to_json() | {"lacks": list(part.lacks)} for part in cell.from_recipes}
        components = [part.to_json() | more.get(part.name, {}) for part in cell.parts]
        facts = {"components": components, "quick_way": quick.id if quick else None, "buildable": cell.buildable}
        described.append(cell.to_json() | facts)
        out.say(("\n" if number else "") + f"{cell.id}: {cell.stack.title}, image {cell.image}", "bold")
        if not cell.buildable:
            out.say(
                "  Its changes are not given, or are no longer as they were. This is the cell without them:", "yellow"
            )
        show_parts(out, cell)
        _show_costs(out, costs)
        if quick and cell.compiled:
            out.say(
                f"  The quick way: --arch {cell.arch} --compatible takes the {quick.arch} packages, with nothing to "
                f"compile, and sets HSA_OVERRIDE_GFX_VERSION={quick.override}."
            )
    out.document({"cells": described, "unsupported": [item.to_json() for item in made.unsupported]})
    show_unsupported(out, made)


def _show_costs(out: Output, costs: dict[str, Cost]) -> None:
    if not costs:
        return
    rows = (
        (
            name,
            "built before" if cost.built else "never built",
            f"{cost.minutes} min" if cost.minutes else "?",
            str(cost.jobs),
            format_size(cost.memory_mb * 1e6),
            format_size(cost.disk_mb * 1e6) if cost.disk_mb else "?",
            cost.basis,
        )
        for name, cost in costs.items()
    )
    out.say()
    out.table(rows, header=("To compile", "Recipe", "Time here", "Jobs", "Memory", "Disk", "Estimate"), indent=2)


def show_parts(out: Output, cell: Cell) -> None:
    parts = sorted(cell.parts, key=lambda part: part not in cell.included)
    out.table(((part.name, part.version or "-", part.how, part.reason) for part in parts), indent=2)
    for part in cell.from_recipes:
        for lack in part.lacks:
            out.say(
                f"  {'As compiled here' if part.how == 'source' else 'Here'}, {part.component.title} lacks {lack}.",
                "yellow",
            )
    if any(isinstance(part, Packaged) and part.release for part in cell.parts):
        out.say(f"  On gfxforge's own machines, this was never built against {cell.stack.maker}'s packages.", "yellow")
    if cell.may_predate_target:
        out.say(
            f"  ROCm {cell.stack.rocm} may not know {cell.arch}. Give its entry in your recipes `since`, "
            "the first ROCm that does.",
            "yellow",
        )
    if cell.override:
        out.say(
            f"  This is {cell.arch} code. The image sets HSA_OVERRIDE_GFX_VERSION={cell.override} to run it on "
            f"{cell.runs_on}, which AMD does not support.",
            "yellow",
        )


def show_unsupported(out: Output, made: Plan) -> None:
    if made.unsupported:
        out.say("\nUnsupported:", "bold")
        out.table(((item.id, item.error.message) for item in made.unsupported), indent=2)
