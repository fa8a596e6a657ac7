"""The `validate` task."""

from collections.abc import Sequence

from gfxforge.base.errors import BadInput
from gfxforge.base.ladder import Task
from gfxforge.catalog import load_catalog
from gfxforge.cli.flags.checking import ValidateFlags
from gfxforge.cli.invoke.words import trailing_command
from gfxforge.cli.output import Output
from gfxforge.cli.runs import run_selected
from gfxforge.cli.selection import selection_of
from gfxforge.cli.suite_options import read_options
from gfxforge.image.built import as_built
from gfxforge.image.selection import with_present_targets
from gfxforge.suite.backends.cards import Cards
from gfxforge.suite.checks import Check, all_checks


def validate(out: Output, flags: ValidateFlags) -> int:
    options = read_options(flags, flags.check, seed=flags.seed)
    if trailing_command():
        raise BadInput("`validate` takes no command.", next_step="`run -- COMMAND` runs one on the GPU.")
    if flags.list:
        _show_checks(out, options.checks or all_checks(load_catalog(selection_of(flags).recipes)))
        return 0
    selection = selection_of(flags)
    if flags.image is None:
        cards = with_present_targets(selection, lambda catalog: Cards.read_host(catalog, options))
        selection = as_built(cards, out.note)
    return run_selected(out, Task.VALIDATE, flags, options, selection=selection, junit=flags.junit)


def _show_checks(out: Output, checks: Sequence[Check]) -> None:
    out.document({"checks": [check.to_json() for check in checks]})
    rows = (
        (check.name, " ".join(check.needs) or "-", check.when, "no" if check.is_extra else "yes", check.summary)
        for check in checks
    )
    out.table(rows, header=("Check", "Needs", "Runs", "Required", "Shows that"))
