"""The `clean` task."""

from gfxforge.base.errors import BadInput
from gfxforge.cli.flags.building import CleanFlags
from gfxforge.cli.invoke.words import is_chained
from gfxforge.cli.output import Output, format_size
from gfxforge.cli.selection import selection_of
from gfxforge.engine import Engine
from gfxforge.image.build import leftovers
from gfxforge.plan import make_plan


def clean(out: Output, flags: CleanFlags) -> None:
    selection = selection_of(flags)
    if selection.is_empty and not flags.dry_run and is_chained():
        raise BadInput(
            "Beside another task, `clean` would remove everything: that task's selectors are not its own.",
            next_step="Put selectors after `clean`, or run it by itself.",
        )
    cells = None if selection.is_empty else [cell.id for cell in make_plan(selection).cells]
    engine = Engine.connect()
    found = list(leftovers.everything(engine) if cells is None else leftovers.of_cells(engine, cells))
    items = []
    for item in found:
        why_kept = None if flags.dry_run else item.remove()
        verb = "Would remove" if flags.dry_run else "Kept" if why_kept else "Removed"
        out.say(f"{verb} {item.kind} {item.name} ({why_kept or format_size(item.size_bytes)})")
        items.append(
            {
                "kind": item.kind,
                "name": item.name,
                "size_bytes": item.size_bytes,
                "removed": not flags.dry_run and not why_kept,
                "reason": why_kept,
            }
        )
    if not found:
        out.say("There is nothing of gfxforge's to remove.")
    out.document({"items": items})
