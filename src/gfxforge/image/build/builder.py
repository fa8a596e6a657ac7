"""Builds a stack's images, unless nothing that goes into them has changed."""

import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from gfxforge.base import checkout, labels, paths
from gfxforge.base.errors import MachineLacks
from gfxforge.base.files import locked
from gfxforge.catalog import Catalog
from gfxforge.catalog.model import Stack
from gfxforge.engine import Engine, Image
from gfxforge.engine.building import Caching
from gfxforge.image.build.base import ensure_base
from gfxforge.image.build.progress import Progress
from gfxforge.image.build.runner import run_context
from gfxforge.image.parts.store import PartStore
from gfxforge.image.render import Context

# The base system, the shared layers and the image itself, each held twice: in the build cache and as an image.
WORKING_BYTES = 3_000_000_000
# The cache keeps the choice between a snapshot and its fallback no longer than this stays the same.
_THIS_HOUR = str(int(time.time() // 3600))


@dataclass(frozen=True)
class Builder:
    engine: Engine
    catalog: Catalog
    progress: Progress = field(default_factory=Progress)
    mirror: str | None = None
    caching: Caching = field(default_factory=Caching)
    parts: PartStore = field(default_factory=PartStore)
    # Where parts are pulled from. With None, from the project's own registry.
    part_repositories: Sequence[str] | None = None
    # Where a cell's whole image is pulled from. With None, likewise.
    image_repositories: Sequence[str] | None = ()
    # The most that a compile may run at once.
    jobs: int | None = None
    # By cell, the hash of what its lock holds. An image or a part that was made without it is not taken.
    locks: Mapping[str, str] = field(default_factory=dict)

    def build(self, name: str, context: Context, stack: Stack, needed_bytes: int = WORKING_BYTES) -> tuple[Image, bool]:
        """Returns the image, and whether it is the one that already has this name. A new one is not tagged."""
        arguments = self.arguments(context, stack)
        current = self.engine.image(name)
        if current and current.labels.get(labels.INPUTS) == arguments["INPUTS"]:
            return current, True
        self._check_machine(needed_bytes)
        arguments |= {"SOURCE": checkout.source(), "REVISION": checkout.revision()}
        log = name.replace("gfxforge:", "").replace(":", "-")
        image_id = run_context(self.engine, context, log, arguments, self.progress, caching=self.caching)
        return self.engine.require_image(image_id), False

    def arguments(self, context: Context, stack: Stack) -> dict[str, str]:
        base = self.base_of(stack)
        chosen = {"MIRROR": self.mirror or "", "INDEX_EPOCH": _index_epoch(stack)}
        inputs = context.digest(self.engine.require_image(base).content_id, *chosen.values())
        chosen |= {"MOST_JOBS": str(self.jobs)} if self.jobs else {}
        return {**chosen, "ASKED_AT": _THIS_HOUR, "BASE_IMAGE": base, "INPUTS": inputs}

    def base_of(self, stack: Stack) -> str:
        with self.turn(f"base-{stack.base}"):
            return ensure_base(self.engine, self.catalog.bases[stack.base], self.mirror, self.progress)

    def turn(self, name: str) -> AbstractContextManager[None]:
        """Two runs that want the same image take turns, and the second finds it done."""
        return locked(paths.cache_dir("locks", name), lambda: self.progress.step(f"Wait for another build of {name}"))

    def _check_machine(self, needed_bytes: int) -> None:
        machine = self.engine.facts.architecture
        if machine != "x86_64":
            raise MachineLacks(
                f"The engine runs on {machine}, and gfxforge builds x86-64 images.",
                next_step="Point DOCKER_HOST at an engine on an x86-64 machine.",
            )
        free = self.engine.free_bytes()
        if free is not None and WORKING_BYTES < free < needed_bytes:
            # Slow to ask, so only now: the cache may already hold what takes the room.
            needed_bytes -= sum(record.size_bytes for record in self.engine.own_build_cache() if record.is_mount)
        if free is not None and free < needed_bytes:
            raise MachineLacks(
                f"This build needs about {needed_bytes / 1e9:.0f} GB where the engine keeps its data, "
                f"and {free / 1e9:.1f} GB are free.",
                next_step=f"Free space on {self.engine.facts.data_directory}; `clean` removes what gfxforge made.",
            )


def refresh_index(stack: Stack) -> None:
    """BuildKit would use its copy of the package index for ever. After a new epoch, builds read it anew."""
    (paths.cache_dir("epochs") / stack.name).write_text(str(time.time_ns()))


def _index_epoch(stack: Stack) -> str:
    path = paths.cache_dir("epochs") / stack.name
    return path.read_text() if path.exists() else ""
