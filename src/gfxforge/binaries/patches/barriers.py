"""Gives a kernel the barrier that it lacks, by a detour through the padding between kernels."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..formats import elf
from ..formats.kernels import Kernel
from ..formats.region import Region
from . import extop_sites, solver_sites
from .barrier_sites import Finder, unwaited
from .code import Change, CodeObject, Mend, blaming, mend_code
from .detours import WORD, Detours, major_of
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


class _Encoding(NamedTuple):
    wait: tuple[int, ...]  # for the wave's accesses to LDS
    barrier: tuple[int, ...]


_GCN = _Encoding((0xBF8C0000,), (0xBF8A0000,))
_ENCODINGS = {
    "gfx8": _GCN,
    "gfx9": _GCN,
    # RDNA 1 must also wait for stores, where a branch comes between them and an access to LDS.
    "gfx10": _GCN._replace(wait=(*_GCN.wait, 0xBBFD0000)),
    "gfx11": _Encoding((0xBF890000,), (0xBFBD0000,)),
    "gfx12": _Encoding((0xBFC60000,), (0xBE804EC1, 0xBF94FFFF)),
}


def mend(path: Path, mend: Mend) -> list[Change]:
    return mend_code(path, partial(_add_barriers, mend))


def _add_barriers(mend: Mend, code: CodeObject) -> Iterator[Change]:
    racing = code.kernels_named(mend["kernels"])
    if not racing:
        return
    major = major_of(code.processor)
    llvm, encoding = disassembler_for(code.processor), _ENCODINGS[major]
    detours = Detours(code, major)
    for kernel, region in racing:
        with blaming(kernel):
            listing = listing_of(region, llvm)
            sites = list(_FINDERS[mend["site"]](listing, dict(_labels(code.parsed, kernel, region))))
            for site in sites:
                if len(site.spare) >= len(encoding.barrier):
                    places = (region.start + offset for offset in site.spare[-len(encoding.barrier) :])
                    code.writes |= dict(zip(places, map(WORD.pack, encoding.barrier), strict=True))
                else:
                    displaced = region.part(site.offset, listing[site.offset].size)
                    is_barrier = displaced.read() == WORD.pack(encoding.barrier[0])
                    added = encoding.wait if is_barrier else encoding.wait + encoding.barrier
                    detours.add(displaced, b"".join(map(WORD.pack, added)) + displaced.read())
        if sites:
            yield {"kernel": kernel.name, "address": kernel.entry, "barriers": len(sites)}


def _labels(parsed: elf.Elf, kernel: Kernel, code: Region) -> Iterator[tuple[str, int]]:
    if table := parsed.section(".symtab"):
        strings = parsed.linked_strings(table)
        for symbol in parsed.symbols(table):
            if 0 <= symbol.value - kernel.entry < code.size:
                yield elf.string_at(strings, symbol.name), symbol.value - kernel.entry
