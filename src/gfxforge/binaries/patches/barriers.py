"""Gives a kernel the barrier that it lacks, by a detour through the padding between kernels."""

import json
import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..errors import FormatError, Refusal
from ..formats import bundle, elf
from ..formats.contents import ContentType
from ..formats.kernels import Kernel, read_kernels, with_code
from ..formats.region import Region
from ..formats.rewrite import rewrite_bundles
from ..walk import kind_of_file, regular_files
from .barrier_sites import FILES, Listing, site_finder
from .disassembler import Disassembler, undecoded

_LISTS = Path("usr/share/gfxforge/added-barriers")
_FORMAT = 1
_WORD = struct.Struct("<I")
_NOTHING = 0xBF800000  # s_nop 0
# RDNA 1 may hang on a branch of this many words.
_FAULTY_DISTANCE = 0x3F


class _Encoding(NamedTuple):
    barrier: tuple[int, ...]
    branch: int
    end: int


_BEFORE_RDNA3 = _Encoding((0xBF8A0000,), 0xBF820000, 0xBF810000)
_ENCODINGS = {
    **dict.fromkeys(("gfx8", "gfx9", "gfx10"), _BEFORE_RDNA3),
    "gfx11": _Encoding((0xBFBD0000,), 0xBFA00000, 0xBFB00000),
    "gfx12": _Encoding((0xBE804EC1, 0xBF94FFFF), 0xBFA00000, 0xBFB00000),
}


def add_barriers(root: Path, processor: str) -> int:
    """Leaves a list of each file's mended kernels in the tree, and returns their number."""
    count = 0
    for path in [path for path in regular_files(root) if any(map(path.match, FILES))]:
        status, mender = path.stat(), _Mender(processor)
        try:
            mender.mend_file(path)
        except (Refusal, FormatError) as error:
            raise Refusal(f"cannot add barriers to {path.name}: {error}") from error
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        listed = {"format": _FORMAT, "file": f"/{path.relative_to(root.resolve())}", "kernels": mender.mended}
        (root / _LISTS).mkdir(parents=True, exist_ok=True)
        (root / _LISTS / f"{path.name}.json").write_text(json.dumps(listed, indent=1) + "\n")
        count += len(mender.mended)
    if not count:
        raise Refusal("no kernel here is known to lack a barrier. Take add_barriers out of the package's recipe")
    return count


class _Mender:
    def __init__(self, processor: str) -> None:
        self._llvm = Disassembler(processor)
        self._encoding = _ENCODINGS[processor[:-2]]
        self.mended: list[dict[str, Any]] = []

    def mend_file(self, path: Path) -> None:
        kind = kind_of_file(path)
        with path.open("r+b", buffering=0) as file:
            if kind is ContentType.CODE_OBJECT:
                self._mend_code(Region.of_file(file), file)
            elif kind:
                rewrite_bundles(file, kind, self._mend_bundle)

    def _mend_bundle(self, plain: bundle.Bundle, out: IO[bytes]) -> int:
        return sum(self._mend_code(entry.code, out) for entry in plain.entries if entry.target and entry.code.size)

    def _mend_code(self, code: Region, out: IO[bytes]) -> int:
        parsed = elf.Elf(code)
        kernels = list(with_code(parsed, list(read_kernels(parsed))))
        racing = [(kernel, region, find) for kernel, region in kernels if (find := site_finder(kernel.name))]
        if not racing:
            return 0
        room = [padding for _, region in kernels if (padding := self._padding(region))]
        changes: dict[int, bytes] = {}
        for kernel, region, find in racing:
            try:
                listing = self._listing(region)
                offset = find(listing, dict(_labels(parsed, kernel, region)))
                displaced = region.part(offset, listing[offset].size)
                changes |= self._detour(displaced, room)
            except Refusal as refusal:
                raise Refusal(f"in {kernel.name:.60}, {refusal}") from refusal
            self.mended.append({"name": kernel.name, "address": kernel.entry + offset})
        for place, data in changes.items():
            out.seek(place)
            out.write(data)
        return len(racing)

    def _listing(self, code: Region) -> Listing:
        data, offset, listing = code.read(), 0, {}
        end = len(data.rstrip(b"\0"))
        while offset < end:
            listing[offset] = self._llvm.decode(data, offset) or undecoded(data, offset)
            offset += listing[offset].size
        return listing

    def _padding(self, code: Region) -> range:
        """The zeros after a kernel's last instruction, as offsets in the file."""
        used = code.read().rstrip(b"\0")
        ends = used.endswith(_WORD.pack(self._encoding.end))
        return range(code.start + len(used), code.start + code.size) if ends else range(0)

    def _detour(self, displaced: Region, room: list[range]) -> dict[int, bytes]:
        """What to write where. Takes its place out of `room`."""
        site, barrier = displaced.start, b"".join(map(_WORD.pack, self._encoding.barrier))
        size = len(barrier) + displaced.size + _WORD.size
        for index, padding in enumerate(room):
            # In words, each from the end of its branch.
            there, back = (padding.start - site) // 4 - 1, (site + displaced.size - padding.start - size) // 4
            if len(padding) >= size and all(abs(each) < 0x8000 and each != _FAULTY_DISTANCE for each in (there, back)):
                room[index] = padding[size:]
                leave, rejoin = (_WORD.pack(self._encoding.branch | each & 0xFFFF) for each in (there, back))
                filler = _WORD.pack(_NOTHING) * (displaced.size // _WORD.size - 1)
                return {site: leave + filler, padding.start: barrier + displaced.read() + rejoin}
        raise Refusal("no padding is left")


def _labels(parsed: elf.Elf, kernel: Kernel, code: Region) -> Iterator[tuple[str, int]]:
    if table := parsed.section(".symtab"):
        strings = parsed.linked_strings(table)
        for symbol in parsed.symbols(table):
            if 0 <= symbol.value - kernel.entry < code.size:
                yield elf.string_at(strings, symbol.name), symbol.value - kernel.entry
