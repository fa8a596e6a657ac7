"""Cut a linked library or program down to one processor without moving any of its code or data in memory.

The bundles are repacked at the start of .hip_fatbin and the pointers to them are corrected. The rest of the section
leaves the file: its segment is split in two around the hole. The program header table, now one entry longer, moves
into the freed space, so that no other entry has to make way.
"""

import struct
from typing import IO, NamedTuple

from ..errors import NotUnderstood
from ..formats import bundle, elf
from ..formats.contents import FATBIN_SECTION, WRAPPER_SECTION
from ..formats.region import Region, align_up, pad_to

WRAPPER = struct.Struct("<IIQQ")
WRAPPER_MAGIC = 0x48495046
_POINTER = struct.Struct("<Q")
_POINTER_IN_WRAPPER = 8
_R_X86_64_64, _R_X86_64_RELATIVE = 1, 8
_ADDEND_IN_RELA = 16
_VALUE_IN_SYMBOL = 8
_STT_SECTION = 3


class _Place(NamedTuple):
    address: int
    size: int


def cut_library(region: Region, processor: str, out: IO[bytes]) -> None:
    host = elf.Elf(region)
    if host.header.machine != elf.EM_X86_64 or host.header.type not in (elf.ET_DYN, elf.ET_EXEC):
        raise NotUnderstood("not a linked x86-64 library or program")
    host.check_complete()
    fatbin = host.section(FATBIN_SECTION)
    alignment = bundle.OLD_ALIGNMENT if fatbin and fatbin.alignment < bundle.ALIGNMENT else bundle.ALIGNMENT
    if fatbin is None or fatbin.address % alignment or fatbin.offset % alignment:
        raise NotUnderstood(f"{FATBIN_SECTION} is not aligned to {alignment} bytes")
    to_address = fatbin.address - fatbin.offset

    region.part(0, fatbin.offset).copy_to(out)
    moved = {}
    for each in bundle.read_bundles(host.data(fatbin)):
        start = align_up(out.tell(), alignment)
        pad_to(out, start)
        bundle.write_cut(each, processor, out, alignment)
        moved[each.stored.start - region.start + to_address] = _Place(start + to_address, out.tell() - start)

    layout = _Layout(host, fatbin, out.tell() - fatbin.offset)
    pad_to(out, layout.hole_start)
    fatbin_end = fatbin.offset + fatbin.size
    pad_to(out, layout.offset(fatbin_end))
    region.part(fatbin_end).copy_to(out)
    for offset, data in _pointer_patches(host, fatbin, moved).items():
        out.seek(layout.offset(offset))
        out.write(data)
    layout.write_tables(out)


class _Layout:
    """Where everything lies in the file once the hole is gone."""

    def __init__(self, host: elf.Elf, fatbin: elf.Section, new_size: int) -> None:
        self._host, self._fatbin, self._new_size = host, fatbin, new_size
        self._end = fatbin.offset + fatbin.size
        if new_size > fatbin.size:
            raise NotUnderstood("the bundles are larger after the cut")
        overlapping = [s for s in host.segments if s.offset < self._end and s.offset + s.file_size > fatbin.offset]
        if len(overlapping) != 1 or not self._holds_fatbin(overlapping[0]):
            raise NotUnderstood(f"{FATBIN_SECTION} does not lie in exactly one loaded segment")
        self._segment = overlapping[0]
        self._table = align_up(fatbin.offset + new_size, 8)
        self._table_size = (len(host.segments) + 1) * elf.SEGMENT.size
        # File offsets and addresses must stay congruent, so the hole is a whole number of the largest pages.
        page = max(bundle.ALIGNMENT, *(s.alignment for s in host.segments if s.type == elf.PT_LOAD))
        start = align_up(self._table + self._table_size, page)
        self._hole = max(self._end - start, 0) // page * page
        self.hole_start = start if self._hole else fatbin.offset + new_size

    def _holds_fatbin(self, segment: elf.Segment) -> bool:
        return (
            segment.type == elf.PT_LOAD
            and segment.offset <= self._fatbin.offset
            and self._end <= segment.offset + segment.file_size <= segment.offset + segment.memory_size
            and segment.address - segment.offset == self._fatbin.address - self._fatbin.offset
        )

    def offset(self, old: int) -> int:
        return old - self._hole if old >= self._end else old

    def write_tables(self, out: IO[bytes]) -> None:
        header = self._host.header._replace(shoff=self.offset(self._host.header.shoff))
        out.seek(header.shoff)
        for section in self._host.sections:
            size = self._new_size if section == self._fatbin else section.size
            out.write(elf.SECTION.pack(*section._replace(offset=self.offset(section.offset), size=size)))
        if self._hole:
            segments = [new for old in self._host.segments for new in self._replace(old)]
            header = header._replace(phoff=self._table, phnum=len(segments))
            out.seek(self._table)
            out.writelines(elf.SEGMENT.pack(*segment) for segment in segments)
        out.seek(0)
        out.write(elf.HEADER.pack(*header))

    def _replace(self, segment: elf.Segment) -> list[elf.Segment]:
        if segment.type == elf.PT_PHDR:
            address = self._table + self._fatbin.address - self._fatbin.offset
            size = self._table_size
            return [elf.Segment(*segment[:2], self._table, address, address, size, size, segment.alignment)]
        if segment != self._segment:
            return [segment._replace(offset=self.offset(segment.offset))]
        size = self._table + self._table_size - segment.offset
        skipped = self._end - segment.offset
        before = segment._replace(file_size=size, memory_size=size)
        after = segment._replace(
            offset=self.offset(self._end),
            address=segment.address + skipped,
            physical=segment.physical + skipped,
            file_size=segment.file_size - skipped,
            memory_size=segment.memory_size - skipped,
        )
        return [before, after] if after.memory_size else [before]


def _pointer_patches(host: elf.Elf, fatbin: elf.Section, moved: dict[int, _Place]) -> dict[int, bytes]:
    """New bytes, by old file offset, for every relocation, symbol and wrapper that points at a bundle."""

    def inside(address: int) -> bool:
        return fatbin.address <= address < fatbin.address + fatbin.size

    def place(address: int) -> _Place:
        if address not in moved:
            raise NotUnderstood(f"something points into the middle of a bundle, at {address:#x}")
        return moved[address]

    patches: dict[int, bytes] = {}
    symbol_values: dict[int, int] = {}
    fatbin_index = host.sections.index(fatbin)
    for table in (s for s in host.sections if s.type in (elf.SHT_SYMTAB, elf.SHT_DYNSYM)):
        for number, symbol in enumerate(host.symbols(table)):
            if symbol.section == fatbin_index and symbol.info & 0xF != _STT_SECTION:
                new = place(symbol.value)
                field = table.offset + number * elf.SYMBOL.size + _VALUE_IN_SYMBOL
                patches[field] = _POINTER.pack(new.address) + _POINTER.pack(min(symbol.size, new.size))
                if table.type == elf.SHT_DYNSYM:
                    symbol_values[number] = symbol.value

    relocated: dict[int, int] = {}
    for table in (s for s in host.sections if s.type == elf.SHT_RELA and s.address):
        for number, (where, info, addend) in enumerate(host.data(table).records(elf.RELA)):
            if inside(where):
                raise NotUnderstood(f"a relocation writes into {FATBIN_SECTION}")
            if info == _R_X86_64_RELATIVE and inside(addend):
                field = table.offset + number * elf.RELA.size + _ADDEND_IN_RELA
                patches[field] = _POINTER.pack(place(addend).address)
                relocated[where] = addend
            elif info & 0xFFFFFFFF == _R_X86_64_64 and info >> 32 in symbol_values:
                relocated[where] = symbol_values[info >> 32] + addend

    wrappers = host.section(WRAPPER_SECTION)
    if wrappers is None:
        raise NotUnderstood(f"no {WRAPPER_SECTION} section")
    reached = set()
    for number, (magic, version, stored, _) in enumerate(host.data(wrappers).records(WRAPPER)):
        if (magic, version) != (WRAPPER_MAGIC, 1):
            raise NotUnderstood(f"a wrapper with magic {magic:#x}, version {version}")
        field = number * WRAPPER.size + _POINTER_IN_WRAPPER
        # Packed relocations and fixed-address programs keep the pointer in the wrapper itself.
        old = relocated.get(wrappers.address + field, stored)
        new = place(old)
        reached.add(old)
        if stored == old:
            patches[wrappers.offset + field] = _POINTER.pack(new.address)
    if reached != moved.keys():
        raise NotUnderstood("a bundle has no wrapper, so code may point at it directly")
    return patches
