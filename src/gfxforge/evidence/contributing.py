"""How a card's owner gets a record into the published matrix."""

from pathlib import Path
from urllib.parse import urlencode

from gfxforge.evidence.record import Record

FORM = "record.yml"


def invitation(record: Record, path: Path, source: str) -> str | None:
    """None for a run that the matrix would not show as a result. `source` is the repository's web address."""
    if not (record.cell and record.rung.on_hardware and record.is_verdict):
        return None
    if source.startswith("https://github.com/"):
        place = f"{source}/issues/new?{urlencode({'template': FORM, 'title': f'{record.cell}: {record.status}'})}"
    else:
        place = f"a new issue at {source or 'the repository that you have gfxforge from'}"
    return (
        f"To add this result to the matrix, drop the file {path} into {place}\n"
        "It names your card, kernel and driver. User names, host names, local paths and secrets are removed from it."
    )
