"""Give a tree that is cut to one processor the name of another, on which its code is valid. No instruction changes.

The two names have one length, so files are changed in place and nothing in them moves.
"""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from ..errors import FormatError, NotUnderstood, Refusal
from ..formats import bundle, code_object, elf, packed, tensile
from ..formats.contents import ContentType
from ..formats.region import Region, open_region
from ..formats.rewrite import rewrite_bundles
from ..targets import PROCESSORS, processor_in_name
from ..walk import kind_of_file, regular_files
from .relabel_tensile import relabelled_index

_MACHINE_IN_HEADER = 48
_SHT_NOTE = 7


@dataclass(frozen=True)
class Pair:
    giver: str
    taker: str

    def __post_init__(self) -> None:
        if len(self.giver) != len(self.taker) or not {self.giver, self.taker} <= set(PROCESSORS.values()):
            raise Refusal(f"{self.giver} code cannot be relabelled as {self.taker}")

    def renamed(self, name: str) -> str:
        return name.replace(self.giver, self.taker) if processor_in_name(name) == self.giver else name


def relabel_tree(root: Path, pair: Pair) -> int:
    """Returns the number of code objects that changed."""
    count = 0
    for path in list(regular_files(root)):
        status = path.stat()
        try:
            if tensile.EXTOP_NAME.fullmatch(path.name) and not _lists(path, pair.giver):
                path.unlink()
                continue
            if tensile.DATA_NAME.fullmatch(path.name):
                path.write_bytes(relabelled_index(path, pair.giver, pair.renamed))
            elif kind := kind_of_file(path):
                with path.open("r+b", buffering=0) as file:
                    count += _relabel_file(file, kind, pair)
        except FormatError as error:
            raise Refusal(f"{path} cannot be relabelled: {error}") from error
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    # The libraries find their kernels by the card's name. Children come before their directory.
    for path in sorted(root.rglob("*"), reverse=True):
        if path.is_symlink() and pair.giver in (target := str(path.readlink())):
            path.unlink()
            path.symlink_to("/".join(map(pair.renamed, target.split("/"))))
        path.rename(path.with_name(pair.renamed(path.name)))
    return count


def _lists(index: Path, processor: str) -> bool:
    """A wheel has this index of hipBLASLt's whatever its targets, also for those that hipBLASLt has no kernels for."""
    with open_region(index) as region:
        names = packed.unpack_map(tensile.document_in(index.name, region))
    return any(processor_in_name(str(name)) == processor for name in names)


def _relabel_file(file: IO[bytes], kind: ContentType, pair: Pair) -> int:
    region = Region.of_file(file)
    if kind is ContentType.CODE_OBJECT:
        return _relabel_code(region, file, pair)
    if kind is ContentType.KPACK:
        raise NotUnderstood("a kpack archive")
    count = rewrite_bundles(file, kind, partial(_relabel_plain, pair=pair))
    if count and kind is ContentType.HOST:
        _rename_in_host(region, file, pair)
    return count


def _rename_in_host(region: Region, out: IO[bytes], pair: Pair) -> None:
    """Makes a library take the card for the giver where it looks the card's name up.

    rocBLAS takes an unknown name for a card with 64-wide waves, and then sums dot and gbmv wrongly on RDNA.
    """
    host = elf.Elf(region)
    if section := host.section(".rodata"):
        constants = host.data(section)
        data = constants.read().replace(pair.giver.encode() + b"\0", pair.taker.encode() + b"\0")
        out.seek(constants.start)
        out.write(data)


def _relabel_plain(plain: bundle.Bundle, out: IO[bytes], pair: Pair) -> int:
    given = [entry for entry in plain.entries if entry.target and entry.target.processor == pair.giver]
    if given:
        table_end = min(entry.code.start for entry in plain.entries if entry.code.size) - plain.stored.start
        _rename_in(plain.stored.part(0, table_end), out, pair)
    return sum(_relabel_code(entry.code, out, pair) for entry in given)


def _relabel_code(code: Region, out: IO[bytes], pair: Pair) -> int:
    parsed = elf.Elf(code)
    if code_object.target_of(parsed.header).processor != pair.giver:
        return 0
    if code_object.version_of(parsed.header) < 3:
        raise NotUnderstood("a code object of version 2, whose notes give the processor as numbers")
    for section in parsed.sections:
        if section.type == _SHT_NOTE:
            _rename_in(parsed.data(section), out, pair)
    out.seek(code.start + _MACHINE_IN_HEADER)
    out.write(bytes(number for number, name in PROCESSORS.items() if name == pair.taker))
    return 1


def _rename_in(region: Region, out: IO[bytes], pair: Pair) -> None:
    """Only after a triple: a kernel's name may hold the giver's too, and host code asks for it by that name."""
    data = region.read()
    for triple in ("amdhsa--", "amdhsa-", "amdhsa-unknown-"):
        data = data.replace((triple + pair.giver).encode(), (triple + pair.taker).encode())
    out.seek(region.start)
    out.write(data)
