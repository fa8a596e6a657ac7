"""The `images` task."""

import shlex
from typing import Any

from gfxforge.base.ladder import Status
from gfxforge.cli.flags.building import ImagesFlags
from gfxforge.cli.output import Output, format_size
from gfxforge.engine import Engine
from gfxforge.evidence import Results
from gfxforge.image.origin import built_cells
from gfxforge.plan import memory
from gfxforge.plan.cell import REPOSITORY


def images(out: Output, flags: ImagesFlags) -> None:
    engine, store, names = Engine.connect(), Results(flags.results), memory.names()
    rows: list[dict[str, Any]] = []
    for cell, listed in built_cells(engine).items():
        if image := engine.image(listed.id):
            changes, evidence = memory.recall(cell), store.evidence(image.content_id)
            rows.append(
                {
                    "id": cell,
                    "image": f"{REPOSITORY}:{cell}",
                    "names": [name for name, named in names.items() if named == cell],
                    "status": evidence.status if evidence.records else Status.BUILT,
                    "size_bytes": image.size_bytes,
                    "content_id": image.content_id,
                    "changes": changes.words if changes else [],
                }
            )
    out.document({"images": rows})
    if not rows:
        out.say("No cell is built on this engine.")
        return
    lines = (
        (
            row["id"],
            ", ".join(row["names"]) or "-",
            row["status"],
            format_size(row["size_bytes"]),
            shlex.join(row["changes"]),
        )
        for row in rows
    )
    out.table(lines, header=("Cell", "Name", "Status", "Size", "Changes"))
