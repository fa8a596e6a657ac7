"""The `promote` task."""

from gfxforge.base.errors import BadInput
from gfxforge.cli.flags.publishing import PromoteFlags
from gfxforge.cli.output import Output
from gfxforge.cli.selection import selection_of
from gfxforge.cli.transfer import move_tags
from gfxforge.engine import Engine
from gfxforge.engine.registry import Registry, read_repository
from gfxforge.plan import make_plan


def promote(out: Output, flags: PromoteFlags) -> None:
    if not flags.to:
        raise BadInput("No repository is named.", next_step="Add --to HOST/PATH, such as ghcr.io/OWNER/gfxforge.")
    repository, plan = read_repository(flags.to), make_plan(selection_of(flags))
    out.document(move_tags(out, Registry(Engine.connect(), repository), plan, flags.results, force=flags.force))
