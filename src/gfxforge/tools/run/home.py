"""The home of a container: one directory for each image, and in it the downloaded models, which all images share."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

from gfxforge.base import paths
from gfxforge.base.files import locked
from gfxforge.engine import Mount

HOME = "/cache"
# Where programs download to unless told otherwise. A Hugging Face token lies beside `hub`, and so stays with its image.
_DOWNLOADS = {"huggingface": ".cache/huggingface/hub", "llama.cpp": ".cache/llama.cpp", "torch": ".cache/torch/hub"}


def home_of(image: str) -> Path:
    return paths.cache_dir("run", re.sub(r"[^\w.-]", "_", image))


def model_mounts(home: Path, given: Sequence[Mount], warn: Callable[[str], None]) -> list[Mount]:
    """For each place that the user has not mounted, or linked to another."""
    with locked(paths.cache_dir("run")):
        for each in filter(Path.is_dir, paths.cache_dir("run").iterdir()):
            _share_stored(each, warn if each == home else lambda _: None)
    mounts = []
    for kind, place in _DOWNLOADS.items():
        target = PurePosixPath(HOME, place)
        is_given = any(target.is_relative_to(each.target) or Path(each.target).is_relative_to(target) for each in given)
        if not is_given and _mark(home, kind).exists() and _made_inside(home, place):
            mounts.append(Mount(paths.cache_dir("models", kind), str(target), writable=True))
    return mounts


def _share_stored(home: Path, warn: Callable[[str], None]) -> None:
    """What a home holds from before, once. By hard links, so that a saved `docker run` line still finds it."""
    for kind, place in _DOWNLOADS.items():
        if not _mark(home, kind).exists() and _is_inside(home, place):
            try:
                _link_tree(home / place, paths.cache_dir("models", kind))
            except OSError as error:
                warn(f"This image keeps its own models, as {error.filename} cannot be shared: {error.strerror}.")
            else:
                _mark(home, kind).touch()


def _mark(home: Path, kind: str) -> Path:
    """Says that this home's own downloads of a kind are among the shared ones."""
    return paths.cache_dir("run-shared") / f"{home.name}.{kind}"


def _link_tree(source: Path, shared: Path) -> None:
    if not source.is_dir():
        return
    for entry in source.iterdir():
        twin = shared / entry.name
        if entry.is_symlink() or not entry.is_dir():
            if not os.path.lexists(twin):
                os.link(entry, twin, follow_symlinks=False)
        elif not twin.is_symlink():
            twin.mkdir(exist_ok=True)
            _link_tree(entry, twin)


def _is_inside(home: Path, place: str) -> bool:
    """A link that was made in a container would lead to other files out here."""
    return os.path.realpath(home / place) == str(home.resolve() / place)


def _made_inside(home: Path, place: str) -> bool:
    """The engine would make a missing mount point as root, and then the user could not write beside it."""
    if not _is_inside(home, place):
        return False
    try:
        (home / place).mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return True
