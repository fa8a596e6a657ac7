"""The files under a root that could hold device code."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from .errors import Refusal
from .formats.contents import HEAD_SIZE, ContentType, kind_of


def regular_files(root: Path, skip: Path | None = None) -> Iterator[Path]:
    """In a fixed order, without following links or entering other mounts such as /proc."""
    if not root.is_dir():
        raise Refusal(f"{root} is not a directory")
    skipped = skip and skip.resolve()
    for directory, children, names in os.walk(root.resolve()):
        parent = Path(directory)
        children[:] = sorted(c for c in children if parent / c != skipped and not os.path.ismount(parent / c))
        for name in sorted(names):
            if stat.S_ISREG((parent / name).lstat().st_mode):
                yield parent / name


def kind_of_file(path: Path) -> ContentType | None:
    with path.open("rb", buffering=0) as file:
        return kind_of(file.read(HEAD_SIZE))
