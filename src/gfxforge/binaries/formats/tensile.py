"""Tensile's MessagePack indexes, which map a problem to a kernel. rocBLAS and hipBLASLt both use them.

An index has a list of solutions and a tree that picks one. The top rows of the tree test the processor. In the lazy
layout its leaves name shards: further indexes, each with a code object of the same name. An index may take 100 MB,
so it is read in place, one solution or row at a time.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import IO, Any

import msgpack

from ..errors import FormatError, OverLimit
from ..targets import serves
from . import compression, packed
from .region import Region, Spool

MASTER_NAME = re.compile(r"TensileLibrary(_lazy)?(_gfx[^_.]+)?\.(dat|yaml)(\.zlib)?")
DATA_NAME = re.compile(r"(Tensile.*|hipblasltExtOpLibrary.*)\.(dat|yaml)(\.zlib)?")
MAPPING_NAME = re.compile(r"TensileLiteLibrary_lazy_(.*_)?Mapping\.dat(\.zlib)?")
EXTOP_NAME = re.compile(r"hipblasltExtOpLibrary(_.*)?\.dat(\.zlib)?")

MAX_INDEX = 1 << 30
_MAX_PARTS = 1 << 19
_KNOWN_NODES = {"Hardware", "Problem", "ProblemMap", "Matching", "DecisionTree", "Single", "Placeholder"}


def is_tensilelite(directory: PurePath, names: Iterable[str]) -> bool:
    """Whether the files are hipBLASLt's or hipSPARSELt's, which have only assembly kernels."""
    return any(part in ("hipblaslt", "hipsparselt") for part in directory.parts[-3:]) or any(
        name.startswith(("TensileLite", "hipblaslt", "extop")) for name in names
    )


def document_in(name: str, region: Region) -> Region:
    """The MessagePack data of a .dat or .dat.zlib file."""
    return Spool(compression.zlib_chunks(region), MAX_INDEX).whole() if name.endswith(".zlib") else region


@dataclass(frozen=True, slots=True)
class Solution:
    number: int
    kernel: str
    is_assembly: bool

    @staticmethod
    def of(record: dict[str, Any]) -> "Solution":
        kernel, number = record.get("kernelName") or record.get("name"), record.get("index")
        sizes = record.get("sizeMapping")
        if not (isinstance(kernel, str) and isinstance(number, int) and isinstance(sizes, dict)):
            raise FormatError("a solution lacks its name, index or sizes")
        return Solution(number, kernel, not sizes.get("sourceKernel"))


@dataclass(slots=True)
class Leaves:
    """What a part of the tree can choose."""

    solutions: set[int] = field(default_factory=set)
    shards: set[str] = field(default_factory=set)
    complete: bool = True  # False if the tree has a kind of node that may name solutions in a way we do not see

    def visit(self, node: dict[str, Any]) -> dict[str, Any] | None:
        """Note one map of the tree, children first. Returns the little that its parent needs."""
        kind = node.get("type")
        if kind == "Single" or "key" in node:
            if isinstance(node.get("index"), int):
                self.solutions.add(node["index"])
        elif kind == "Placeholder":
            self.shards.add(str(node["value"]))
        elif "table" in node:
            self.solutions.update(entry for entry in node["table"] if isinstance(entry, int))
        for child in (node.get("library"), *(node.get("map") or {}).values()):
            if child is not None and child.get("type") not in _KNOWN_NODES:
                self.complete = False
        if kind is not None:
            return {"type": kind}
        return None if "key" in node or "predicate" in node else node


@dataclass(frozen=True, slots=True)
class Row:
    stored: Region
    processors: frozenset[str]  # empty if the row is for all

    def applies_to(self, processor: str) -> bool:
        return not self.processors or any(serves(each, processor) for each in self.processors)


def processors_in(predicate: Any) -> frozenset[str]:
    """The processors that a hardware predicate is limited to. Empty if it is not, or not plainly."""
    kind, value = predicate.get("type"), predicate.get("value")
    if kind == "Processor":
        return frozenset([str(value)])
    if kind == "AMDGPU":
        return processors_in(value)
    if kind in ("And", "Or"):
        parts = [processors_in(part) for part in value]
        return frozenset().union(*parts) if kind == "And" or all(parts) else frozenset()
    return frozenset()


class Index:
    def __init__(self, region: Region) -> None:
        self._solutions: list[Region] = []
        self._fields: dict[str, Region] = {}
        with packed.unpacking(region) as unpacker:
            for _ in range(_bounded(unpacker.read_map_header(), 64)):
                key, start = unpacker.unpack(), unpacker.tell()
                if key == "solutions":
                    count = _bounded(unpacker.read_array_header(), _MAX_PARTS)
                    self._solutions = [packed.skip(unpacker, region) for _ in range(count)]
                else:
                    unpacker.skip()
                self._fields[key] = region.part(start, unpacker.tell() - start)
        if not {"solutions", "library"} <= self._fields.keys():
            raise FormatError("not a Tensile index: it lacks `solutions` or `library`")
        self._hardware_rows = _hardware_rows(self._fields["library"])
        self.rows = [Row(self._fields["library"], frozenset())] if self._hardware_rows is None else self._hardware_rows

    def solutions(self) -> Iterator[Solution]:
        return (Solution.of(packed.unpack_map(stored)) for stored in self._solutions)

    def leaves(self, rows: Iterable[Row]) -> Leaves:
        leaves = Leaves()
        for row in rows:
            with packed.unpacking(row.stored, object_hook=leaves.visit) as unpacker:
                unpacker.unpack()
        return leaves

    def write(self, rows: list[Row], out: IO[bytes]) -> None:
        """Write the index with only these top rows and the solutions that they can choose, each byte for byte."""
        leaves = self.leaves(rows)
        pairs = zip(self._solutions, self.solutions(), strict=True)
        solutions = [stored for stored, each in pairs if each.number in leaves.solutions or not leaves.complete]
        packer = msgpack.Packer()
        out.write(packer.pack_map_header(len(self._fields)))
        for key, value in self._fields.items():
            out.write(packer.pack(key))
            parts = [value]
            if key == "solutions":
                parts = solutions
                out.write(packer.pack_array_header(len(parts)))
            elif key == "library" and self._hardware_rows is not None:
                parts = [row.stored for row in rows]
                out.write(packer.pack_map_header(2) + b"".join(map(packer.pack, ("type", "Hardware", "rows"))))
                out.write(packer.pack_array_header(len(parts)))
            for part in parts:
                part.copy_to(out)


def _bounded(count: int, limit: int) -> int:
    if count > limit:
        raise OverLimit(f"an index claims {count:,} parts; the limit is {limit:,}")
    return count


def _fields_of(region: Region) -> dict[str, Region]:
    with packed.unpacking(region) as unpacker:
        count = _bounded(unpacker.read_map_header(), 64)
        return {unpacker.unpack(): packed.skip(unpacker, region) for _ in range(count)}


def _hardware_rows(tree: Region) -> list[Row] | None:
    fields = _fields_of(tree)
    if fields.keys() != {"type", "rows"} or fields["type"].head(16) != msgpack.packb("Hardware"):
        return None
    with packed.unpacking(fields["rows"]) as unpacker:
        stored = [packed.skip(unpacker, fields["rows"]) for _ in range(_bounded(unpacker.read_array_header(), 4096))]
        try:
            return [Row(row, processors_in(packed.unpack_map(_fields_of(row)["predicate"]))) for row in stored]
        except RecursionError as error:
            raise OverLimit("a hardware predicate is nested too deeply") from error
