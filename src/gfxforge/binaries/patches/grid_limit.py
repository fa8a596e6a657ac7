"""Keeps Tensile from choosing a kernel for a product that would take it more blocks than the card has on y or z.

Each solution in an index gets two more conditions. The library then tries its other solutions, and when none is left,
turns to kernels of its own that work in chunks, or returns an error.
"""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgpack

from ..errors import Refusal
from ..formats import packed, tensile
from ..formats.region import open_region
from .code import Change, Mend

# Tensile numbers a product's sizes as rows, columns, batch and sum.
_COLUMNS, _BATCH = 1, 2


def mend(path: Path, mend: Mend) -> list[Change]:
    # A wheel holds both libraries, under the same file names.
    if tensile.is_tensilelite(path.parent, (each.name for each in path.parent.iterdir())) != mend["tensilelite"]:
        return []
    packer, parts, count = msgpack.Packer(), [], 0
    with open_region(path) as region:
        document = tensile.document_in(path.name, region)
        with packed.unpacking(document) as unpacker:
            fields = unpacker.read_map_header()
            parts.append(packer.pack_map_header(fields))
            for _ in range(fields):
                key = unpacker.unpack()
                parts.append(packer.pack(key))
                if key == "solutions":
                    count = unpacker.read_array_header()
                    parts.append(packer.pack_array_header(count))
                    parts += (packer.pack(_limited(unpacker.unpack(), mend["blocks"])) for _ in range(count))
                else:
                    parts.append(packed.skip(unpacker, document).read())
    if not count:
        return []
    data = b"".join(parts)
    path.write_bytes(zlib.compress(data) if path.suffix == ".zlib" else data)
    return [{"solutions": count}]


def _limited(solution: dict[str, Any], blocks: int) -> dict[str, Any]:
    limits = [
        {"type": "SizeLessThan", "index": index, "value": most + 1}
        for index, most in _largest_sizes(solution["sizeMapping"], blocks)
    ]
    return solution | {"problemPredicate": {"type": "And", "value": [solution["problemPredicate"], *limits]}}


def _largest_sizes(mapping: dict[str, Any], blocks: int) -> Iterator[tuple[int, int]]:
    if mapping.get("packBatchDims"):
        raise Refusal("a solution lays the batch along its rows or columns, so no limit on one size describes its grid")
    yield _BATCH, blocks
    # These two kinds of kernel loop over the tiles, from a grid on x alone.
    if not (mapping.get("streamK") or mapping.get("persistentKernel")):
        # A split sum takes several blocks for each tile. Below 1, the library splits only sums with few tiles.
        yield _COLUMNS, blocks // max(mapping["globalSplitU"], 1) * mapping["macroTile"][1]
