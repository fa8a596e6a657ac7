"""The `targets` task."""

from gfxforge.catalog import load_catalog
from gfxforge.catalog.spelling import read_targets
from gfxforge.cli.flags.building import TargetsFlags
from gfxforge.cli.output import Output
from gfxforge.plan.overview import describe_target


def targets(out: Output, flags: TargetsFlags) -> None:
    catalog = load_catalog(flags.recipes)
    named = dict.fromkeys(target.processor for text in flags.arch for target in read_targets(text, catalog))
    rows = [describe_target(catalog.targets[name], catalog) for name in named or catalog.targets]
    out.document({"targets": rows})
    out.table(
        (
            (
                row["arch"],
                row["family"],
                row["default_rocm"] or "-",
                " ".join(row["rocm"]) or "-",
                row["giver"] or "-",
                " ".join(row["compiles"]) or "-",
                ", ".join(row["cards"]),
            )
            for row in rows
        ),
        header=("Target", "Family", "Default", "From packages", "Relabels", "Default compiles", "Cards"),
    )
