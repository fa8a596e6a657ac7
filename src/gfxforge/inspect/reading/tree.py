"""All that was read of one input, and its paths as the kernel would resolve them with the input as the root."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from gfxforge.base.errors import BadInput
from gfxforge.binaries.formats.region import Region
from gfxforge.inspect.reading.file import File
from gfxforge.inspect.reading.limits import MAX_FILES, MAX_PATH_BYTES, Budget
from gfxforge.inspect.reading.members import Link, Member, Private, Unreadable

_MAX_HOPS = 40
_MAX_PATH = 4096
LOADERS = ("/lib64/ld-linux-x86-64.so.2", "/lib/ld-linux-aarch64.so.1", "/lib/ld-musl-x86_64.so.1")


class InputKind(Enum):
    IMAGE = auto()
    DIRECTORY = auto()
    ARCHIVE = auto()
    FILE = auto()
    INNER_ARCHIVE = auto()


@dataclass
class FileTree:
    name: str
    form: InputKind
    environment: Mapping[str, str] = field(default_factory=dict)
    files: dict[str, File] = field(default_factory=dict)
    regular: set[str] = field(default_factory=set)
    links: dict[str, str] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    private: set[str] = field(default_factory=set)

    def read(self, members: Iterable[Member], scan: Callable[[str, Region, Budget], File | None]) -> None:
        path_bytes = 0
        for count, member in enumerate(members, 1):
            path_bytes += len(member.path) + (len(member.target) if isinstance(member, Link) else 0)
            if count > MAX_FILES or path_bytes > MAX_PATH_BYTES or len(member.path) > _MAX_PATH:
                raise BadInput(
                    f"{self.name} is refused: it has more than {MAX_FILES:,} files, or their paths are too long.",
                    next_step="Inspect the directory that holds its ROCm instead.",
                )
            if isinstance(member, Private):
                self.private.add(member.path)
                continue
            # In an archive, the last member of a name wins.
            self.files.pop(member.path, None)
            self.links.pop(member.path, None)
            self.regular.discard(member.path)
            if isinstance(member, Link):
                self.links[member.path] = member.target
            elif isinstance(member, Unreadable):
                self.unreadable[member.path] = member.reason
            else:
                self.regular.add(member.path)
                try:
                    with member.open() as region:
                        if file := scan(member.path, region, member.budget):
                            self.files[member.path] = file
                except (PermissionError, FileNotFoundError) as error:
                    if self.form is not InputKind.DIRECTORY:
                        raise
                    self.unreadable[member.path] = str(error.strerror)

    @cached_property
    def is_system(self) -> bool:
        """Whether this is a whole file system, so that what it lacks is missing and not merely elsewhere."""
        if self.form is InputKind.DIRECTORY:
            return any(map(self.exists, LOADERS))
        return self.form is InputKind.IMAGE

    def show(self, path: str) -> str:
        if self.form is InputKind.FILE:
            return self.name
        if self.form is InputKind.INNER_ARCHIVE:
            return self.name if path == "/" else f"{self.name}!{path}"
        return path if self.form is InputKind.IMAGE else path[1:] or "."

    def resolve(self, path: str) -> str | None:
        """The path without links, or None for a loop or a way out of a directory that is no system's root."""
        done, pending, hops = "", path.split("/")[::-1], 0
        while pending:
            part = pending.pop()
            if part == "..":
                if not done and self.form is not InputKind.IMAGE:
                    return None
                done = done.rpartition("/")[0]
            elif part not in ("", "."):
                target = self.links.get(f"{done}/{part}")
                if target is None:
                    done = f"{done}/{part}"
                elif (hops := hops + 1) > _MAX_HOPS or len(target) > _MAX_PATH:
                    return None
                else:
                    done = "" if target.startswith("/") else done
                    pending += target.split("/")[::-1]
                if len(done) > _MAX_PATH:
                    return None
        return done or "/"

    def exists(self, path: str) -> bool:
        return self.resolve(path) in self.regular

    def file(self, path: str) -> File | None:
        return self.files.get(self.resolve(path) or "")

    def text(self, path: str) -> str | None:
        file = self.file(path)
        return file.text.read().decode(errors="replace") if file and file.text else None

    def names_in(self, directory: str) -> list[str]:
        """Of the files that were read, and of all links."""
        return self._by_directory.get(self.resolve(directory) or "", [])

    def paths_named(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    def paths(self) -> Iterator[str]:
        yield from self.files
        yield from self.links

    @cached_property
    def _by_directory(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in sorted(self.paths()):
            found[posixpath.dirname(path)].append(posixpath.basename(path))
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in sorted(self.paths()):
            found[posixpath.basename(path)].append(path)
        return found


def nearest(paths: Iterable[str], to: str) -> str | None:
    """The path that shares the most directories with another."""
    return max(paths, key=lambda path: posixpath.commonpath([path, to]).count("/"), default=None)
