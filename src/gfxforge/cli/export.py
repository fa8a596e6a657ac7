"""`build --export`."""

from pathlib import Path

from gfxforge.cli.output import Output
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.export import export_cell, exported_parts
from gfxforge.plan import Plan


def export_cells(out: Output, builder: Builder, plan: Plan, directory: Path, *, alone: bool) -> None:
    cells = []
    for cell, parts in [(cell, exported_parts(cell, plan.catalog, alone=alone)) for cell in plan.cells]:
        out.note(cell.id, "bold")
        made = export_cell(builder, cell, parts, directory)
        libraries = made.absolute() / cell.stack.prefix.lstrip("/") / cell.stack.library_directory
        cells.append({"id": cell.id, "directory": str(made), "components": [part.to_json() for part in parts]})
        out.say(f"{made}: {', '.join(part.component.title for part in parts)}", "bold")
        out.say(f"  They need the HIP runtime and the C library of {cell.stack.title}. Add to LD_LIBRARY_PATH:")
        out.say(f"  {libraries}")
    out.document({"cells": cells, "unsupported": [item.to_json() for item in plan.unsupported]})
