"""The `compare` task."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from gfxforge.base.errors import BadInput, MachineLacks
from gfxforge.base.ladder import Task
from gfxforge.base.words import counted
from gfxforge.catalog import Catalog
from gfxforge.catalog.spelling import split_list
from gfxforge.cli.cost import WORDS, short_name
from gfxforge.cli.flags.checking import CompareFlags
from gfxforge.cli.output import Output, format_size, program
from gfxforge.cli.records import load_records
from gfxforge.cli.selection import given_selection
from gfxforge.engine import Engine, Image
from gfxforge.evidence.cost import BYTES, COUNTS, total
from gfxforge.image.origin import built_image, not_built
from gfxforge.plan import Cell, Selection, make_plan
from gfxforge.suite.checks import named_checks
from gfxforge.suite.options import SuiteOptions
from gfxforge.tools.comparison import Json, Side, compared, rehearsal_of

_STEPS_SHOWN = 10


def compare(out: Output, flags: CompareFlags) -> None:
    cells = list(_cells(given_selection(flags)))
    if len(cells) != 2:
        raise BadInput(
            f"Two cells are needed, and the selectors give {len(cells)}.",
            detail="\n".join(cell.id for cell, _ in cells[:10]),
            next_step="Give --cell two IDs or names, or --tensile two variants.",
        )
    checks = tuple(named_checks(flags.check, cells[0][1])) if flags.check else ()
    records, engine = load_records(out, flags.results).records, _engine()
    first, second = sides = [Side.of(cell, catalog, _image(engine, cell), records) for cell, catalog in cells]
    for side in sides:
        if not (side.image or side.evidence.content_id):
            raise not_built(side.cell, "No record tells of it either.")
    if engine and flags.kernels and first.image and second.image:
        for side in sides:
            out.note(f"Rehearsal of {side.cell.id}, for the kernels that it chooses")
            side.rehearsal = rehearsal_of(engine, side, SuiteOptions(checks=checks), out.note)
    found = compared(first, second)
    out.document(found)
    _show(out, found, flags.kernels)
    for side in sides:
        if side.image and not side.evidence.latest(Task.EMULATE):
            out.say(f"Next, for its numbers and instructions: {program()} emulate {side.cell.selectors}")


def _cells(selection: Selection) -> Iterator[tuple[Cell, Catalog]]:
    """Cells that are named are planned apart, as each has its own changes."""
    words = [word for text in selection.cell for word in split_list(text)]
    for each in [replace(selection, cell=[word]) for word in words] or [selection]:
        plan = make_plan(each)
        yield from ((cell, plan.catalog) for cell in plan.cells)


def _engine() -> Engine | None:
    try:
        return Engine.connect()
    except MachineLacks:
        return None


def _image(engine: Engine | None, cell: Cell) -> Image | None:
    try:
        return built_image(engine, cell) if engine else None
    except BadInput:
        return None


def _show(out: Output, found: Json, wants_kernels: bool) -> None:
    for letter, cell in zip("AB", found["cells"], strict=True):
        out.say(
            f"{letter}: {cell['id']}" + ("" if cell["is_here"] else " (by its records; the image is not here)"), "bold"
        )
    sizes = [cell["size_bytes"] for cell in found["cells"]]
    rows = [("size", *(format_size(size) if size else "-" for size in sizes), _ratio(sizes))]
    for verdict in found["verdicts"]:
        rows.append((verdict["task"], *(status or "not run" for status in verdict["status"]), ""))
        checks = (check for check in found["checks"] if check["task"] == verdict["task"])
        # Where one cell had no run at all, the row above says so.
        for check in (check for check in checks if len(set(check["status"])) > 1 and all(verdict["status"])):
            rows.append((f"  {check['name']}", *(status or "-" for status in check["status"]), ""))
    # A check that fails may have stopped early.
    whole = [check for check in found["checks"] if all(status and status.is_good for status in check["status"])]
    rows += _cost_rows([check["cost"] for check in whole if all(check["cost"])])
    for check in (check for check in whole if all(check["instructions"])):
        counts = check["instructions"]
        rows.append((f"instructions in {check['name']}", *(f"{count:,}" for count in counts), _ratio(counts)))
    for speed in found["speeds"]:
        values = (f"{value:.4g} {speed['unit']}" for value in speed["value"])
        rows.append((f"{speed['check']}: {speed['name']} on {speed['card']}", *values, _ratio(speed["value"])))
    out.say()
    out.table(rows, header=("", "A", "B", "B/A"))
    out.say()
    if not found["speeds"]:
        out.say("No model of card has run both, so there are no speeds.")
    if found["kernels"]:
        _show_kernels(out, found["kernels"]["steps"], found["kernels"]["differing"])
        _show_spills(out, found["kernels"]["spills"])
    elif wants_kernels:
        out.say("The kernels that they choose can be compared once both images are here.")


def _cost_rows(pairs: list[list[dict[str, int]]]) -> Iterator[tuple[str, str, str, str]]:
    sums = [total(pair[side] for pair in pairs) for side in (0, 1)]
    for kind in COUNTS:
        first, second = (counts.get(kind, 0) for counts in sums)
        word = WORDS.get(kind, kind)
        if first or second:
            name = f"bytes of {word}" if kind in BYTES else f"{word} instructions"
            yield name, f"{first:,}", f"{second:,}", _ratio([first, second])


def _show_spills(out: Output, spills: list[Json]) -> None:
    def shown(pair: list[int | None]) -> str:
        return ", ".join("-" if number is None else str(number) for number in pair)

    if spills:
        rows = ((shown(row["spilled_vgprs"]), shown(row["occupancy"]), short_name(row["kernel"])) for row in spills)
        out.say()
        out.table(islice(rows, _STEPS_SHOWN), header=("Spilled in A, B", "Waves in A, B", "Kernel"))


def _show_kernels(out: Output, steps: int, differing: list[Json]) -> None:
    out.say(f"Of {counted(steps, 'step')} that launch kernels in both, {len(differing)} choose other kernels.")
    for row in differing[:_STEPS_SHOWN]:
        out.say(f"  {row['check']} {row['step']}")
        for letter, own, other in zip("AB", row["kernels"], reversed(row["kernels"]), strict=True):
            for name in (name for name in own if name not in other):
                out.say(f"    {letter}: {short_name(name)}")
    if differing[_STEPS_SHOWN:]:
        out.say("  --json has them all, and --check narrows them.")


def _ratio(pair: list[float | None]) -> str:
    first, second = pair
    return f"{second / first:.3g}" if first and second is not None else ""
