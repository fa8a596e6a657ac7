"""Whether time and memory grow no faster than the work."""

import hashlib
import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import combinations, islice
from pathlib import Path

from gfxforge.base.errors import BadInput
from gfxforge.base.ladder import RUNGS, Task
from gfxforge.catalog import Catalog
from gfxforge.evidence import Record
from gfxforge.evidence.store import file_name, record_text
from gfxforge.plan import Cell, Selection, make_plan

from .commands import Command, side_by_side, task
from .rows import Row

_GROWTH = 10
# Linear, with room for noise.
_GOAL = 1.1 * _GROWTH


def measure_scale(catalog: Catalog, scratch: Path, cells: int = 1000, records: int = 100_000) -> Iterator[Row]:
    blocks = list(islice(_different_cells(catalog), cells))
    files = [scratch / "small.yaml", scratch / "large.yaml"]
    for file, count in zip(files, (cells // _GROWTH, cells), strict=True):
        file.write_text(json.dumps({"format": 1, "include": [block for _, block in blocks[:count]]}))
    yield from _growth(f"`plan` of {cells:,} cells", [task("plan", "--matrix", file) for file in files], scratch)
    renders = [task("render", "--matrix", file, "--out", file.stem) for file in files]
    yield from _growth(f"`render` of {cells:,} cells", renders, scratch)

    stores = [scratch / "few", scratch / "many"]
    for store, count in zip(stores, (records // _GROWTH, records), strict=True):
        _write_records(store, [cell for cell, _ in blocks[: cells // _GROWTH]], count)
    matrices = [task("matrix", "--matrix", files[0], "--results", store, "--out", "site") for store in stores]
    yield from _growth(f"`matrix` of {records:,} records", matrices, scratch)


def _growth(work: str, commands: list[Command], scratch: Path) -> Iterator[Row]:
    small, large = side_by_side(commands, scratch, repeats=3)
    yield Row(f"{work}, time", large.seconds, small.seconds, "a tenth", "seconds", _GOAL)
    yield Row(f"{work}, memory", large.peak_bytes, small.peak_bytes, "a tenth", "bytes", _GOAL)


def _different_cells(catalog: Catalog) -> Iterator[tuple[Cell, dict[str, object]]]:
    packaged = [name for name, component in catalog.components.items() if "sid" in component.stacks]
    seen = set()
    for only in (names for count in range(1, len(packaged)) for names in combinations(packaged, count)):
        for arch in catalog.components["rocblas"].stacks["sid"].targets or ():
            try:
                (cell,) = make_plan(Selection(arch=[arch], stack="sid", only=only)).cells
            except BadInput:
                continue
            if cell.id not in seen:
                seen.add(cell.id)
                yield cell, {"arch": arch, "stack": "sid", "only": only}


def _write_records(directory: Path, cells: list[Cell], count: int) -> None:
    """Made up, as years of nightly builds would leave them. They stay in the scratch directory."""
    directory.mkdir()
    kinds = (Task.BUILD, Task.INSPECT, Task.REHEARSE)
    for number in range(count):
        image, step = divmod(number, len(kinds))
        cell = cells[image % len(cells)]
        facts = {
            "format": 1,
            "kind": kinds[step],
            "status": RUNGS[kinds[step]].status,
            "date": datetime(2020, 1, 1, tzinfo=UTC) + timedelta(minutes=number),
            "gfxforge": "0",
            "cell": cell.id,
            "arch": cell.arch,
            "content_id": f"sha256:{hashlib.sha256(str(image).encode()).hexdigest()}",
            "whole": True,
            "checks": [{"name": "runtime", "status": "rehearsed"}] if kinds[step] is Task.REHEARSE else [],
        }
        record = Record.model_validate(facts)
        (directory / file_name(record)).write_text(record_text(record))
