"""Makes one processor's Tensile index serve the card that its code is relabelled for.

Tensile knows a fixed list of processors, and a card that is not on it matches no test of the processor. With only the
names changed, rocBLAS would silently pass over every tuned kernel. So those tests are made to hold always.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgpack

from ..errors import NotUnderstood
from ..formats import packed, tensile
from ..formats.region import open_region

_ALWAYS = {"type": "TruePred"}


def relabelled_index(path: Path, giver: str, renamed: Callable[[str], str]) -> bytes:
    if ".yaml" in path.name:
        raise NotUnderstood("an index in YAML")
    if not path.name.startswith("TensileLibrary"):
        raise NotUnderstood("an index of hipBLASLt's, whose host code knows each processor by name")

    def visit(node: dict[str, Any]) -> dict[str, Any]:
        kind, value = node.get("type"), node.get("value")
        if (kind, value) in (("Processor", giver), ("AMDGPU", _ALWAYS)):
            return _ALWAYS
        return {**node, "value": renamed(value)} if kind == "Placeholder" and isinstance(value, str) else node

    with (
        open_region(path) as region,
        packed.unpacking(tensile.document_in(path.name, region), object_hook=visit) as read,
    ):
        data = bytes(msgpack.packb(read.unpack()))
    return zlib.compress(data) if path.name.endswith(".zlib") else data
