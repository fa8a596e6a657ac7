"""kpack archives, which hold the device code of TheRock's libraries outside them."""

import operator
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..errors import FormatError, NotUnderstood, OverLimit
from ..targets import TargetId
from . import compression
from .packed import unpack_map
from .region import Region, Spool

MAGIC = b"KPAK"
_HEADER = struct.Struct("<4sIQ")
_COUNT = struct.Struct("<I")
_MAX_FRAMES = 1 << 18


@dataclass(frozen=True, slots=True)
class Member:
    binary: str
    target: TargetId
    stored: Region
    compressed: bool

    def code(self) -> Region:
        if not self.compressed:
            return self.stored
        return Spool(compression.zstd_chunks(self.stored), compression.MAX_DECOMPRESSED).whole()


def is_kpack(head: bytes) -> bool:
    return head.startswith(MAGIC) and not head[5:8].strip(b"\0")


def read_members(region: Region) -> list[Member]:
    _, version, toc_offset = region.unpack(_HEADER, 0, "the kpack header")
    if version != 1:
        raise NotUnderstood(f"a kpack archive of version {version}")
    toc = unpack_map(region.part(toc_offset, what="the kpack table"), limit=3 << 20)
    scheme = toc.get("compression_scheme", "none")
    if scheme not in ("none", "zstd-per-kernel"):
        raise NotUnderstood(f"a kpack archive compressed as {scheme!a:.40}")
    try:
        blobs = list(_blobs(region, toc) if scheme == "none" else _frames(region, toc))
        members = [
            Member(str(binary), _target(target), blobs[entry["ordinal"]], scheme != "none")
            for binary, targets in toc["toc"].items()
            for target, entry in targets.items()
        ]
    except (LookupError, TypeError, AttributeError) as error:
        raise FormatError(f"damaged kpack table: {type(error).__name__} {error}") from error
    return members


def _target(text: str) -> TargetId:
    target = TargetId.parse(text)
    if target is None:
        raise NotUnderstood(f"a kpack entry for an unknown target: {text!a:.80}")
    return target


def _blobs(region: Region, toc: dict[str, Any]) -> Iterator[Region]:
    for blob in toc["blobs"]:
        yield region.part(operator.index(blob["offset"]), operator.index(blob["size"]), "a kpack entry")


def _frames(region: Region, toc: dict[str, Any]) -> Iterator[Region]:
    position = operator.index(toc["zstd_offset"])
    (count,) = region.unpack(_COUNT, position, "the kpack data")
    if count > _MAX_FRAMES:
        raise OverLimit(f"a kpack archive claims {count:,} entries; the limit is {_MAX_FRAMES:,}")
    position += _COUNT.size
    for _ in range(count):
        (size,) = region.unpack(_COUNT, position, "the kpack data")
        yield region.part(position + _COUNT.size, size, "a kpack entry")
        position += _COUNT.size + size
