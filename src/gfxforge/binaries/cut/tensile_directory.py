"""Decide the fate of the data files in one Tensile directory. Its code objects are judged by content."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any

import msgpack

from ..errors import FormatError, NotUnderstood, Refusal
from ..formats import packed, tensile
from ..formats.region import Region, open_region
from ..targets import is_named_for_another, processor_in_name


@dataclass
class TensilePlan:
    """By file name. A file that is not mentioned is treated as it would be anywhere else."""

    drop: dict[str, str] = field(default_factory=dict)  # with the reason
    rewrite: dict[str, bytes] = field(default_factory=dict)
    left_whole: dict[str, str] = field(default_factory=dict)


def plan_directory(directory: Path, names: list[str], processor: str, *, no_asm: bool) -> TensilePlan:
    plan = TensilePlan()
    masters = [name for name in names if tensile.MASTER_NAME.fullmatch(name)]
    if not masters:
        return plan
    no_asm = no_asm and not tensile.is_tensilelite(directory, names)
    # The libraries find these files by name, so here the name is what counts.
    data_files = [name for name in names if tensile.DATA_NAME.fullmatch(name)]
    plan.drop = {name: "for another target" for name in data_files if is_named_for_another(name, processor)}
    shards: set[str] = set()
    for name in (name for name in data_files if name not in plan.drop):
        try:
            with open_region(directory / name) as region:
                if name in masters:
                    data = _cut_master(name, region, processor, shards, no_asm=no_asm)
                elif tensile.EXTOP_NAME.fullmatch(name):
                    data = _filter_map(name, region, lambda key, _: not is_named_for_another(str(key), processor))
                elif tensile.MAPPING_NAME.fullmatch(name):
                    data = _filter_map(name, region, lambda _, shard: not is_named_for_another(str(shard), processor))
                else:
                    continue
        except FormatError as error:
            if no_asm:
                raise Refusal(f"cannot remove the assembly kernels from {name}: {error}") from error
            plan.left_whole[name] = str(error)
            continue
        if data is not None:
            plan.rewrite[name] = zlib.compress(data) if name.endswith(".zlib") else data
    if no_asm:
        _drop_assembly(directory, names, shards, plan)
    return plan


def _cut_master(name: str, region: Region, processor: str, shards: set[str], *, no_asm: bool) -> bytes | None:
    """The new index, or None if it stays as it is. Adds the shards that it still names to `shards`."""
    if ".yaml" in name:
        if processor_in_name(name) and not no_asm:
            return None
        raise NotUnderstood("an index in YAML")
    index = tensile.Index(tensile.document_in(name, region))
    # A processor's own rows hold its tuned assembly kernels. The row for all holds the kernels compiled from source.
    rows = [row for row in index.rows if row.applies_to(processor) and not (no_asm and row.processors)]
    if no_asm and not rows:
        raise NotUnderstood("it has no source kernels to fall back on")
    shards |= index.leaves(rows).shards
    out = BytesIO()
    if rows != index.rows:
        index.write(rows, out)
        index = tensile.Index(Region.of_bytes(out.getvalue()))
    if no_asm:
        _require_source_only(index)
    return out.getvalue() or None


def _require_source_only(index: tensile.Index) -> None:
    if any(solution.is_assembly for solution in index.solutions()):
        raise NotUnderstood("its fallback kernels include assembly")


def _drop_assembly(directory: Path, names: list[str], shards: set[str], plan: TensilePlan) -> None:
    for name in names:
        if name in plan.drop or not name.startswith("TensileLibrary") or tensile.MASTER_NAME.fullmatch(name):
            continue
        is_index = tensile.DATA_NAME.fullmatch(name)
        if name.endswith(".co") or (is_index and name.partition(".")[0] not in shards):
            plan.drop[name] = "assembly kernels"
        elif is_index:
            try:
                with open_region(directory / name) as region:
                    _require_source_only(tensile.Index(tensile.document_in(name, region)))
            except FormatError as error:
                raise Refusal(f"cannot remove the assembly kernels from {name}: {error}") from error


def _filter_map(name: str, region: Region, keep: Callable[[Any, Any], bool]) -> bytes | None:
    document = packed.unpack_map(tensile.document_in(name, region))
    kept = {key: value for key, value in document.items() if keep(key, value)}
    return None if len(kept) == len(document) else bytes(msgpack.packb(kept))
