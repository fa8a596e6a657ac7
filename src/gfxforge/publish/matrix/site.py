"""Writes the matrix's files."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from gfxforge.base.errors import BadInput
from gfxforge.evidence.archive import ARCHIVE_NAME, pack
from gfxforge.evidence.record import record_schema
from gfxforge.publish.matrix.badges import badges
from gfxforge.publish.matrix.document import to_json
from gfxforge.publish.matrix.markdown import to_markdown
from gfxforge.publish.matrix.model import Matrix
from gfxforge.publish.matrix.page import to_html

# What a release gets, and as which type. The records come first, so that no matrix is ever there without them.
FILES = {
    ARCHIVE_NAME: "application/zip",
    "record.schema.json": "application/schema+json",
    "matrix.json": "application/json",
    "matrix.md": "text/markdown",
    "index.html": "text/html",
}


def write_site(matrix: Matrix, directory: Path) -> None:
    if directory.exists() and not directory.is_dir():
        raise BadInput(f"{directory} is not a directory.", next_step="Give --out a directory.")
    texts = {
        "record.schema.json": json.dumps(record_schema(), indent=1) + "\n",
        "matrix.json": json.dumps(to_json(matrix), indent=1) + "\n",
        "matrix.md": to_markdown(matrix),
        "index.html": to_html(matrix),
        **{f"badges/{name}": badge for name, badge in badges(matrix).items()},
    }
    files = {ARCHIVE_NAME: pack(matrix.records)} | {name: text.encode() for name, text in texts.items()}
    (directory / "badges").mkdir(parents=True, exist_ok=True)
    # All are written before any is replaced, so that a full disk leaves the old site whole.
    with TemporaryDirectory(dir=directory, prefix=".") as drafts:
        places = {Path(drafts, str(number)): name for number, name in enumerate(files)}
        for draft, name in places.items():
            draft.write_bytes(files[name])
        for draft, name in places.items():
            draft.replace(directory / name)
    # The badge of a cell that has gone would keep its last claim for ever.
    for path in directory.glob("badges/gfx*.svg"):
        if f"badges/{path.name}" not in files:
            path.unlink()
