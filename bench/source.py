"""What patches, an interruption and a registry do to the cost of a compiled part."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import monotonic

from gfxforge.base import paths
from gfxforge.engine.registry import Registry
from gfxforge.image.build.builder import Builder
from gfxforge.image.build.progress import Progress
from gfxforge.image.build.stages import context_of
from gfxforge.image.parts.store import PartStore, StoredPart
from gfxforge.image.parts.supply import planned_supply, supply_parts
from gfxforge.image.parts.transfer import push_part
from gfxforge.plan import Cell, Selection, make_plan
from gfxforge.plan.compile_records import Usage

from .cold import MARK_PREFIX, marked
from .registry import running_registry
from .rows import Row

ROCBLAS = Selection(arch=["gfx803"], stack="trixie", tensile=["full"], only=["rocblas"], source=["rocblas"])
_RUNTIME = Selection(arch=["gfx803"], stack="sid", only=["rocr"], source=["rocr"])
_FILE = "library/src/blas1/rocblas_axpy_kernels.cpp"
_OF_THE_TARGET = re.compile(r"FROM \S+ AS (repack-|made-|built-|assembled|verified)")
_TENSILE_PATCH = paths.DATA / "examples/tensile-descriptors.patch"


def measure_source(builder: Builder, scratch: Path) -> Iterator[Row]:
    alone = replace(builder, parts=PartStore(scratch / "compiles"), part_repositories=())
    yield from measure_patches(alone, scratch)
    with running_registry(scratch) as host:
        yield from measure_pull(alone, scratch, f"{host}/parts")
    yield from measure_resume(alone, scratch)


def measure_patches(builder: Builder, scratch: Path) -> Iterator[Row]:
    """The builder must have no parts yet."""
    patch = scratch / "one-line.patch"
    patch.write_text(f"--- a/{_FILE}\n+++ b/{_FILE}\n@@ -1,0 +2 @@\n+ * {os.urandom(4).hex()}\n")
    cold_seconds, cold = _timed_compile(builder, ROCBLAS)
    for what, change, goal in (
        ("rocBLAS", f"rocblas={patch}", 0.05),
        ("Tensile's generator", f"tensile={_TENSILE_PATCH}", 0.35),
    ):
        seconds, usage = _timed_compile(builder, replace(ROCBLAS, patch=[change]))
        work, files = f"After a one-file patch to {what}", f"{usage.compiled} of {cold.compiled} files"
        yield Row(work, seconds, cold_seconds, "cold", "seconds", goal, files)
        yield Row(f"{work}, CPU time of the compile", usage.cpu_seconds, cold.cpu_seconds, "cold", "seconds", goal)


def measure_pull(builder: Builder, scratch: Path, repository: str) -> Iterator[Row]:
    """The builder must have the part of `ROCBLAS`."""
    push_part(Registry(builder.engine, repository), _part_of(builder, _cell(ROCBLAS)))
    from_packages = replace(ROCBLAS, source=())
    # This leaves the layers that all targets share, and the unpacked package.
    _timed_image(builder, from_packages)
    empty = replace(builder, parts=PartStore(scratch / "puller"), part_repositories=[repository])
    packaged, pulled = (_timed_image(empty, each) for each in (from_packages, ROCBLAS))
    yield Row("A cell whose part is pulled", pulled, packaged, "the same from packages", "seconds", 1.5)


def measure_resume(builder: Builder, scratch: Path) -> Iterator[Row]:
    """The builder must not have compiled the runtime yet."""
    steps = _Steps()
    _, cold = _timed_compile(replace(builder, progress=steps), _RUNTIME)
    other = replace(builder, parts=PartStore(scratch / "interrupted"))
    with suppress(KeyboardInterrupt):
        _timed_compile(replace(other, progress=_Steps(stop_at=steps.half_way)), _RUNTIME)
    _, rest = _timed_compile(other, _RUNTIME)
    work, files = "After an interruption at half way, CPU time", f"{rest.compiled} of {cold.compiled} files"
    yield Row(work, rest.cpu_seconds, cold.cpu_seconds, "cold", "seconds", 0.6, files)


@dataclass
class _Steps(Progress):
    """Notes when a compile ends each of Ninja's steps, and interrupts it after one."""

    stop_at: int | None = None
    began: float = 0
    ended: dict[int, float] = field(default_factory=dict)

    def started(self, title: str) -> None:
        if title.startswith("Compile"):
            self.began = monotonic()

    def output(self, title: str, line: str) -> None:
        if title.startswith("Compile") and (step := re.match(r"\[(\d+)/", line)):
            self.ended[int(step[1])] = monotonic()
            if int(step[1]) == self.stop_at:
                raise KeyboardInterrupt

    @property
    def half_way(self) -> int:
        middle = (self.began + max(self.ended.values())) / 2
        return min(self.ended, key=lambda step: abs(self.ended[step] - middle))


def _cell(selection: Selection) -> Cell:
    (cell,) = make_plan(selection).cells
    return cell


def _part_of(builder: Builder, cell: Cell) -> StoredPart:
    (package,) = planned_supply(builder, cell).packages.values()
    part = builder.parts.find(package.parent.name)
    assert part
    return part


def _timed_compile(builder: Builder, selection: Selection) -> tuple[float, Usage]:
    """From the plan to the checked part."""
    cell, start = _cell(selection), monotonic()
    with builder.turn(cell.id):
        supply_parts(builder, cell, planned_supply(builder, cell))
    seconds, usage = monotonic() - start, _part_of(builder, cell).description.usage
    assert usage
    return seconds, usage


def _timed_image(builder: Builder, selection: Selection) -> float:
    """From the plan to the image, which is not kept. A mark keeps the target's own steps from the cache."""
    cell, mark, start = _cell(selection), MARK_PREFIX + os.urandom(4).hex(), monotonic()
    with builder.turn(cell.id):
        supply = planned_supply(builder, cell)
        supply_parts(builder, cell, supply)
        context = context_of(builder, cell, supply)
        stages = re.split(r"(?m)^(?=FROM )", context.dockerfile)
        text = "".join(marked(stage, mark) if _OF_THE_TARGET.match(stage) else stage for stage in stages)
        context = replace(context, files={**context.files, "Dockerfile": text.encode()})
        image, _ = builder.build(f"gfxforge:{mark}", context, cell.stack)
    seconds = monotonic() - start
    builder.engine.remove_image(image.id)
    return seconds
