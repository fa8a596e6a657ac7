"""Gives a kernel the barrier that it lacks, by a detour through the padding between kernels."""

import struct
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..errors import Refusal
from ..formats import elf
from ..formats.kernels import Kernel
from ..formats.region import Region
from ..targets import GENERIC_MEMBERS
from . import extop_sites, solver_sites
from .barrier_sites import Finder, unwaited
from .code import Change, CodeObject, Mend, blaming, mend_code
from .disassembler import disassembler_for
from .flow import listing_of

# By a mend's `site`.
_FINDERS: dict[str, Finder] = {
    "softmax": extop_sites.softmax,
    "halving-loop": extop_sites.halving_loop,
    "cholesky": solver_sites.cholesky,
    "jacobi": solver_sites.jacobi,
    "pivot-row": solver_sites.pivot_row,
    "prefix-sum": solver_sites.prefix_sum,
    "broadcast": solver_sites.broadcast,
    "unwaited": unwaited,
}
_WORD = struct.Struct("<I")
_NOTHING = 0xBF800000  # s_nop 0
# RDNA 1 may hang on a branch of this many words.
_FAULTY_DISTANCE = 0x3F


class _Encoding(NamedTuple):
    wait: tuple[int, ...]  # for the wave's accesses to LDS
    barrier: tuple[int, ...]
    branch: int
    end: int


_GCN = _Encoding((0xBF8C0000,), (0xBF8A0000,), 0xBF820000, 0xBF810000)
_ENCODINGS = {
    "gfx8": _GCN,
    "gfx9": _GCN,
    # RDNA 1 must also wait for stores, where a branch comes between them and an access to LDS.
    "gfx10": _GCN._replace(wait=(*_GCN.wait, 0xBBFD0000)),
    "gfx11": _Encoding((0xBF890000,), (0xBFBD0000,), 0xBFA00000, 0xBFB00000),
    "gfx12": _Encoding((0xBFC60000,), (0xBE804EC1, 0xBF94FFFF), 0xBFA00000, 0xBFB00000),
}


def mend(path: Path, mend: Mend) -> list[Change]:
    return mend_code(path, partial(_add_barriers, mend))


def _add_barriers(mend: Mend, code: CodeObject) -> Iterator[Change]:
    racing = code.kernels_named(mend["kernels"])
    if not racing:
        return
    member, *_ = GENERIC_MEMBERS.get(code.processor, [code.processor])
    llvm, encoding = disassembler_for(code.processor), _ENCODINGS[member[:-2]]
    room = [padding for _, region in code.kernels if (padding := _padding(region, encoding))]
    for kernel, region in racing:
        with blaming(kernel):
            listing = listing_of(region, llvm)
            sites = list(_FINDERS[mend["site"]](listing, dict(_labels(code.parsed, kernel, region))))
            for site in sites:
                if len(site.spare) >= len(encoding.barrier):
                    places = (region.start + offset for offset in site.spare[-len(encoding.barrier) :])
                    code.writes |= dict(zip(places, map(_WORD.pack, encoding.barrier), strict=True))
                else:
                    code.writes |= _detour(region.part(site.offset, listing[site.offset].size), room, encoding)
        if sites:
            yield {"kernel": kernel.name, "address": kernel.entry, "barriers": len(sites)}


def _padding(code: Region, encoding: _Encoding) -> range:
    """The zeros after a kernel's last instruction, or after an earlier detour, as offsets in the file."""
    used = code.read().rstrip(b"\0")
    ends = used.endswith((_WORD.pack(encoding.end), _WORD.pack(encoding.branch)[2:]))
    return range(code.start + len(used), code.start + code.size) if ends else range(0)


def _detour(displaced: Region, room: list[range], encoding: _Encoding) -> dict[int, bytes]:
    """What to write where. Takes its place out of `room`."""
    is_barrier = displaced.read() == _WORD.pack(encoding.barrier[0])
    added = encoding.wait if is_barrier else encoding.wait + encoding.barrier
    site, barrier = displaced.start, b"".join(map(_WORD.pack, added))
    size = len(barrier) + displaced.size + _WORD.size
    for index, padding in enumerate(room):
        # In words, each from the end of its branch.
        there, back = (padding.start - site) // 4 - 1, (site + displaced.size - padding.start - size) // 4
        if len(padding) >= size and all(abs(each) < 0x8000 and each != _FAULTY_DISTANCE for each in (there, back)):
            room[index] = padding[size:]
            leave, rejoin = (_WORD.pack(encoding.branch | each & 0xFFFF) for each in (there, back))
            filler = _WORD.pack(_NOTHING) * (displaced.size // _WORD.size - 1)
            return {site: leave + filler, padding.start: barrier + displaced.read() + rejoin}
    raise Refusal("no padding is left")


def _labels(parsed: elf.Elf, kernel: Kernel, code: Region) -> Iterator[tuple[str, int]]:
    if table := parsed.section(".symtab"):
        strings = parsed.linked_strings(table)
        for symbol in parsed.symbols(table):
            if 0 <= symbol.value - kernel.entry < code.size:
                yield elf.string_at(strings, symbol.name), symbol.value - kernel.entry
