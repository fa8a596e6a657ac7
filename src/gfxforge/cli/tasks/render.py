"""The `render` task."""

import re
import shlex
from pathlib import Path

from gfxforge.base.errors import BadInput, GfxforgeError
from gfxforge.cli.flags.building import RenderFlags
from gfxforge.cli.output import Output
from gfxforge.cli.selection import selection_of
from gfxforge.engine import Engine
from gfxforge.image.build.base import present_base
from gfxforge.image.render import render_cell
from gfxforge.plan import Plan, make_plan


def render(out: Output, flags: RenderFlags) -> None:
    if flags.base is not None and not re.fullmatch(r"[a-z0-9][A-Za-z0-9._/:@-]*", flags.base):
        raise BadInput(
            f"{flags.base!r} is not an image name.", next_step="Give --base a name such as debian:trixie-slim."
        )
    plan = make_plan(selection_of(flags))
    bases = {} if flags.base else _bases_at_hand(plan)
    written = []
    for cell in plan.cells:
        directory = Path(flags.out, cell.id)
        render_cell(cell, plan.catalog, flags.base or bases.get(cell.stack.base)).write(directory)
        written.append({"id": cell.id, "image": cell.image, "dockerfile": str(directory / "Dockerfile")})
        out.say(f"DOCKER_BUILDKIT=1 docker build --tag {cell.image} {shlex.quote(str(directory))}")
    out.document({"cells": written, "unsupported": [item.to_json() for item in plan.unsupported]})


def _bases_at_hand(plan: Plan) -> dict[str, str | None]:
    """Rendering needs no engine, but one that cannot pull must be told of the base that it has."""
    try:
        engine = Engine.connect()
        names = {cell.stack.base for cell in plan.cells}
        return {name: present_base(engine, plan.catalog.bases[name]) for name in names}
    except GfxforgeError:
        return {}
