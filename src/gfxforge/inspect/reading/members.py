"""The files of a directory or an archive, in one form."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gfxforge.binaries.formats.region import Region, open_region
from gfxforge.inspect.reading.limits import Budget

_KERNEL_DIRECTORIES = ("/proc", "/sys", "/dev")


@dataclass(frozen=True, slots=True)
class RegularFile:
    """It can be opened only until the next member is drawn."""

    path: str  # from the root, with a leading slash
    open: Callable[[], AbstractContextManager[Region]]
    budget: Budget


@dataclass(frozen=True, slots=True)
class Link:
    path: str
    target: str
    hard: bool = False


@dataclass(frozen=True, slots=True)
class Unreadable:
    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class Private:
    """A file or directory that not every user may read. A file also comes as a member of its own."""

    path: str


Member = RegularFile | Link | Unreadable | Private


def file_member(path: str, source: Path, size: int) -> RegularFile:
    return RegularFile(path, partial(open_region, source), Budget(size))


def directory_members(root: Path) -> Iterator[Member]:
    """In a fixed order. No link is followed."""
    base = str(root.resolve()).rstrip("/")
    by_inode: dict[tuple[int, int], str] = {}
    pending = [""]
    while pending:
        directory = pending.pop()
        try:
            entries = sorted(os.scandir(f"{base}{directory}/"), key=lambda entry: entry.name)
        except OSError as error:
            if not directory:
                raise
            yield Unreadable(directory, str(error.strerror))
            continue
        for entry in entries:
            path = f"{directory}/{entry.name}"
            try:
                status = entry.stat(follow_symlinks=False)
                target = str(Path(entry.path).readlink()) if stat.S_ISLNK(status.st_mode) else None
            except OSError as error:
                yield Unreadable(path, str(error.strerror))
                continue
            if target is not None:
                yield Link(path, target.removeprefix(base) if target.startswith(f"{base}/") else target)
            elif stat.S_ISDIR(status.st_mode):
                if entry.path not in _KERNEL_DIRECTORIES:
                    pending.append(path)
            elif stat.S_ISREG(status.st_mode):
                first = by_inode.setdefault((status.st_dev, status.st_ino), path) if status.st_nlink > 1 else path
                yield file_member(path, Path(entry.path), status.st_size) if first == path else Link(path, first, True)
