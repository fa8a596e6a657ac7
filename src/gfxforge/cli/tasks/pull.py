"""The `pull` task."""

from typing import Any

from gfxforge.base.errors import BadInput
from gfxforge.cli.flags.publishing import PullFlags
from gfxforge.cli.output import Output
from gfxforge.cli.records import load_records
from gfxforge.cli.selection import selection_of
from gfxforge.cli.transfer import each_cell
from gfxforge.engine import Engine
from gfxforge.engine.registry import Registry, read_repository
from gfxforge.evidence.history import History, histories
from gfxforge.image.selection import with_present_targets
from gfxforge.plan import Cell, make_plan
from gfxforge.publish.images import pull_latest, pull_recorded, pull_sdk


def pull(out: Output, flags: PullFlags) -> int:
    if (flags.latest or flags.sdk) and not flags.from_:
        raise BadInput(
            f"--{'latest' if flags.latest else 'sdk'} needs a repository.", next_step="Add --from HOST/PATH."
        )
    repository = read_repository(flags.from_) if flags.from_ else None
    cells = make_plan(with_present_targets(selection_of(flags))).cells
    known = {} if flags.latest else histories(load_records(out, [flags.results] if flags.results else []).records)
    engine = Engine.connect()

    def receive(cell: Cell) -> dict[str, Any]:
        out.note(f"Pulling {cell.id} ...")
        # First, since a cell that is new has no image yet.
        if flags.sdk and repository:
            pull_sdk(Registry(engine, repository), cell.stack, out.note)
        if flags.latest and repository:
            image = pull_latest(Registry(engine, repository), cell, out.note)
        else:
            image = pull_recorded(engine, cell, known.get(cell.id) or History(), repository, out.note)
        out.say(f"{cell.image}: content ID {image.content_id}")
        return {"image": cell.image, "content_id": image.content_id}

    return each_cell(out, cells, receive)
