"""The `plan` task."""

from typing import TYPE_CHECKING

from gfxforge.cli.command import command
from gfxforge.cli.output import Output

if TYPE_CHECKING:
    from gfxforge.plan import Cell, Plan, Selection


@command()
def plan(out: Output, selection: "Selection") -> None:
    """Show what would go into each image, how, and what is skipped and why. Builds nothing.

    Example: plan --arch gfx803 --tensile all
    """
    from gfxforge.plan import make_plan

    made = make_plan(selection)
    out.document(
        {
            "cells": [cell.to_json() for cell in made.cells],
            "unsupported": [item.to_json() for item in made.unsupported],
        }
    )
    for number, cell in enumerate(made.cells):
        out.say(("\n" if number else "") + f"{cell.id}: {cell.stack.title}, image {cell.image}", "bold")
        show_parts(out, cell)
    show_unsupported(out, made)


def show_parts(out: Output, cell: "Cell") -> None:
    parts = sorted(cell.parts, key=lambda part: part not in cell.included)
    out.table(((part.name, part.version or "-", part.how, part.reason) for part in parts), indent=2)


def show_unsupported(out: Output, made: "Plan") -> None:
    if made.unsupported:
        out.say("\nUnsupported:", "bold")
        out.table(((item.id, item.error.message) for item in made.unsupported), indent=2)
