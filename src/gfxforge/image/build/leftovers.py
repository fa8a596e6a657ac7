"""Finds what gfxforge has made on this machine, and nothing else. Records of results are never among it."""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from gfxforge.base import labels, paths
from gfxforge.base.files import locked_if_free
from gfxforge.engine import Engine, ListedImage
from gfxforge.engine.buildcache import CacheRecord

_OWN_TAG = re.compile(r"gfxforge(-sdk|-base|-part|-unchecked)?:")


@dataclass(frozen=True)
class Leftover:
    kind: Literal["container", "image", "build cache", "files"]
    name: str
    size_bytes: int
    # Returns why it had to stay, or None.
    remove: Callable[[], str | None]


def everything(engine: Engine) -> Iterator[Leftover]:
    """In an order in which they can be removed."""
    for name in engine.stopped_containers():
        yield Leftover("container", name[:12], 0, partial(engine.remove_container, name))
    yield from images(engine, lambda _: True)
    if records := engine.own_build_cache():
        size = sum(record.size_bytes for record in records)
        yield Leftover("build cache", f"{len(records)} records", size, partial(_prune, records))
    names = ("suite", "compiles", "contexts", "identities", "recipes", "templates", "upstream")
    caches = (paths.cache_dir() / name for name in (*names, "virtual-gpu", "cards", "kernels"))
    for directory in (*caches, paths.state_dir() / "logs"):
        if files := [path for path in directory.rglob("*") if path.is_file()]:
            size = sum(path.lstat().st_size for path in files)
            yield Leftover("files", str(directory), size, partial(_remove_tree, directory))


def of_cells(engine: Engine, ids: Iterable[str]) -> Iterator[Leftover]:
    wanted = set(ids)
    return images(engine, lambda image: image.labels.get(labels.CELL) in wanted)


def images(engine: Engine, chosen: Callable[[ListedImage], bool]) -> Iterator[Leftover]:
    """Only our own tags go, so an image that the user has given another name stays under that."""
    # The largest first, since those are built on the smaller ones.
    for image in sorted(engine.images_with_label(labels.INPUTS), key=lambda image: -image.size_bytes):
        if chosen(image) and engine.made_by_gfxforge(image):
            unnamed = [] if image.tags or image.digests else [image.id.removeprefix("sha256:")[:12]]
            for name in (*filter(_OWN_TAG.match, image.tags), *unnamed):
                yield Leftover("image", name, image.size_bytes, partial(engine.remove_image, name))


def _prune(records: list[CacheRecord]) -> str | None:
    kept = sum(not record.remove() for record in records)
    return f"{kept} of them are in use, or other records build on them" if kept else None


def _remove_tree(directory: Path) -> str | None:
    if directory.name in ("compiles", "contexts") and _a_build_runs():
        return "a build is running"
    shutil.rmtree(directory)
    return None


def _a_build_runs() -> bool:
    for turn in paths.cache_dir("locks").iterdir():
        with locked_if_free(turn) as free:
            if not free:
                return True
    return False
