"""The `matrix` task."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gfxforge.base import checkout, paths
from gfxforge.cli.flags.publishing import SITE, MatrixFlags
from gfxforge.cli.output import Output
from gfxforge.cli.records import load_records
from gfxforge.plan import Plan, Selection, make_plan
from gfxforge.publish.matrix import make_matrix
from gfxforge.publish.matrix.site import write_site


def matrix(out: Output, flags: MatrixFlags) -> None:
    file = Path(flags.matrix or paths.default_matrix())
    plan = make_plan(Selection(matrix=file, recipes=flags.recipes))
    out.document(write_matrix(out, plan, flags.results, flags.out))


def write_matrix(out: Output, plan: Plan, results: Iterable[str | Path], out_dir: str | Path = SITE) -> dict[str, Any]:
    loaded = load_records(out, results)
    made = make_matrix(plan, loaded.records, [path.name for path in loaded.damaged])
    directory = Path(out_dir).expanduser()
    write_site(made, directory)
    counts = ", ".join(f"{count} {status}" for status, count in made.counts.items())
    out.say(f"{len(made.entries)} cells, from {len(made.records)} records: {counts}. {made.headline}")
    if not checkout.source():
        out.say("The page has no link to gfxforge: this copy was not cloned or installed from a repository on the web.")
    out.say(f"Open {directory / 'index.html'}")
    return {
        "out": str(directory),
        "records": len(made.records),
        "counts": made.counts,
        "skipped": [{"path": str(path), "reason": why} for path, why in loaded.damaged.items()],
    }
