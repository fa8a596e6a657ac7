"""The `push` task."""

from typing import Any

from gfxforge.base.errors import BadInput
from gfxforge.cli.flags.publishing import PushFlags
from gfxforge.cli.output import Output
from gfxforge.cli.selection import selection_of
from gfxforge.cli.transfer import each_cell, move_tags
from gfxforge.engine import Engine
from gfxforge.engine.registry import Registry, read_repository, read_tag
from gfxforge.evidence import Results
from gfxforge.plan import Cell, make_plan
from gfxforge.publish.images import push_cell, push_sdk


def push(out: Output, flags: PushFlags) -> int:
    if not flags.to:
        raise BadInput("No repository is named.", next_step="Add --to HOST/PATH, such as ghcr.io/OWNER/gfxforge.")
    repository, plan, store = read_repository(flags.to), make_plan(selection_of(flags)), Results(flags.results)
    tags = {
        cell.id: [cell.id, *([read_tag(f"{cell.id}-{flags.suffix}")] if flags.suffix else [])] for cell in plan.cells
    }
    registry = Registry(Engine.connect(), repository)

    def send(cell: Cell) -> dict[str, Any]:
        out.note(f"Pushing {cell.id} ...")
        record = push_cell(registry, cell, tags[cell.id], out.note)
        store.save(record)
        if flags.sdk:
            push_sdk(registry, cell.stack, out.note)
        out.say(f"{cell.id}: {record.pull_reference}")
        return {"content_id": record.content_id, "repository": repository, "digest": record.digest}

    def move() -> dict[str, Any]:
        return move_tags(out, registry, plan, [store.directory], force=False)

    return each_cell(out, plan.cells, send, then=move if flags.moving else dict)
