"""The directories of Tensile kernels in an input, and the library that each belongs to."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from gfxforge.binaries.formats import tensile
from gfxforge.binaries.targets import processor_in_name
from gfxforge.inspect.reading.file import LOOSE_KINDS, File
from gfxforge.inspect.reading.tree import FileTree, InputKind

INDEX_SUFFIXES = (".dat", ".dat.zlib", ".yaml")
_TENSILE_FILE = re.compile(r"(TensileLibrary|Kernels\.so-000).*\.(dat|dat\.zlib|yaml|co|hsaco)")
_PER_TARGET = re.compile(r"gfx[0-9a-f]{3,4}(-xnack[+-])?")


@dataclass
class KernelDirectory:
    tree: FileTree
    path: str
    # Itself, and any directories in it that are named for a target.
    places: list[str]

    @cached_property
    def paths(self) -> list[str]:
        return [posixpath.join(place, name) for place in self.places for name in self.tree.names_in(place)]

    @cached_property
    def files(self) -> list[File]:
        files = (self.tree.file(path) for path in self.paths)
        return list(dict.fromkeys(file for file in files if file and not file.linkage))

    @cached_property
    def is_lite(self) -> bool:
        return tensile.is_tensilelite(PurePosixPath(self.path), map(posixpath.basename, self.paths))

    @property
    def title(self) -> str:
        return "rocBLAS" if not self.is_lite else "hipSPARSELt" if "hipsparselt" in self.path else "hipBLASLt"

    @property
    def library(self) -> str:
        return self.title.lower()

    @cached_property
    def processors(self) -> set[str]:
        """Those that it has an index or Tensile code for."""
        found = set()
        for path in self.paths:
            name, file = posixpath.basename(path), self.tree.file(path)
            if (
                file
                and _TENSILE_FILE.fullmatch(name)
                and (file.kind in LOOSE_KINDS or tensile.MASTER_NAME.fullmatch(name))
            ):
                named = processor_in_name(name)
                found |= {named} if named else {target.processor for target in file.code}
                found |= file.index.processors if file.index and not named else set()
        return found

    def places_for(self, processor: str) -> list[str]:
        """Where the library looks: the target's own directories, if it has any."""
        own = [
            place
            for place in self.places
            if place != self.path and processor_in_name(posixpath.basename(place)) == processor
        ]
        return own or [self.path]

    def master_in(self, place: str, processor: str) -> str | None:
        stems = (f"TensileLibrary_lazy_{processor}", f"TensileLibrary_{processor}", "TensileLibrary")
        paths = (posixpath.join(place, stem + suffix) for stem in stems for suffix in INDEX_SUFFIXES)
        return next(filter(self.tree.exists, paths), None)


def kernel_directories(tree: FileTree) -> Iterator[KernelDirectory]:
    if tree.form is InputKind.FILE:
        return
    places = defaultdict(set)
    for path in tree.paths():
        directory, name = posixpath.split(path)
        if _TENSILE_FILE.fullmatch(name):
            parent, last = posixpath.split(directory)
            places[parent if _PER_TARGET.fullmatch(last) else directory].add(directory)
    for path, found in sorted(places.items()):
        yield KernelDirectory(tree, path, sorted({path, *found}))


def path_variable(library: str) -> str:
    return f"{library.upper()}_TENSILE_LIBPATH"


def is_overridden(directory: KernelDirectory) -> bool:
    """Whether the image's environment sends the library to another directory."""
    chosen = directory.tree.environment.get(path_variable(directory.library))
    return bool(chosen) and directory.tree.resolve(chosen or "") not in directory.places


def directories_searched(tree: FileTree, library: File) -> list[str]:
    """Where a rocBLAS or hipBLASLt looks for its kernels. Debian adds the version to rocBLAS's path."""
    name = library.rocm_library or ""
    if chosen := tree.environment.get(path_variable(name)):
        return [chosen]
    built_in = sorted(path for path in library.opens if path.rstrip("/").endswith("/library"))
    usual = [f"/{name}/library", "/library", f"/../{name}/library", f"/../{name}/lib/library"]
    own = sorted(built_in, key=lambda path: ".." in path) if name == "rocblas" else []
    return [*(library.directory.rstrip("/") + path for path in (*own, *usual)), *built_in]
