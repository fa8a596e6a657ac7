"""Reads the records that --results names."""

from collections.abc import Iterable
from pathlib import Path

from gfxforge.cli.output import Output
from gfxforge.evidence import Loaded, Results, read_results


def load_records(out: Output, directories: Iterable[str | Path]) -> Loaded:
    """With no directory, the default one. Names each file that is skipped."""
    loaded = read_results(list(directories) or [Results().directory])
    for path, why in loaded.damaged.items():
        out.note(f"warning: skipped {path}: {why}", "yellow")
    return loaded
