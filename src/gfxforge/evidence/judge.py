"""A run's judge: a hash of all of ours that decides its verdict. No verdict is reused from another judge."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from gfxforge.base import paths
from gfxforge.base.ladder import RUNGS, Task
from gfxforge.catalog import Catalog
from gfxforge.catalog.catalog import recipe_files


def judge_of(task: Task, catalog: Catalog) -> str | None:
    """None for a task that checks nothing."""
    if task is Task.INSPECT:
        code, kinds, checks = [_package_hash("inspect"), _package_hash("binaries")], ["issues", "targets"], []
    elif RUNGS[task].runs_suite:
        code, kinds = [_package_hash("suite"), sources_hash()], ["checks"]
        if not RUNGS[task].on_hardware:
            code, kinds = [*code, _virtual_gpu_hash()], [*kinds, "chips", "targets"]
        checks = [
            f"{name} {check.model_dump_json()} {catalog.script_of(check)}"
            for name, component in sorted(catalog.components.items())
            for check in component.checks
        ]
    else:
        return None
    recipes = (path.read_bytes() for kind in kinds for path in recipe_files(catalog.directories, kind))
    return _hash([*(text.encode() for text in (*code, *checks)), *recipes])


def sources() -> list[Path]:
    """The suite's C++."""
    return sorted(path for path in paths.SUITE.rglob("*") if path.is_file())


@cache
def sources_hash() -> str:
    return _files_hash(sources(), paths.DATA)


@cache
def _virtual_gpu_hash() -> str:
    cards = _files_hash([paths.PACKAGE / "host" / "virtual_gpu.py"], paths.PACKAGE)
    return cards + _files_hash(paths.virtual_gpu_sources(), paths.DATA)


@cache
def _package_hash(name: str) -> str:
    return _files_hash(sorted((paths.PACKAGE / name).rglob("*.py")), paths.PACKAGE)


def _files_hash(files: Iterable[Path], top: Path) -> str:
    return _hash(f"{path.relative_to(top)}\0".encode() + path.read_bytes() for path in files)


def _hash(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:16]
