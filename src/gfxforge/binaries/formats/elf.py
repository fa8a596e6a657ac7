"""The tables of a 64-bit little-endian ELF file.

pyelftools reads a table entry by entry, which is too slow for the tens of thousands of code objects in a stack, and
it cannot write. It serves as the second opinion in `verify` instead.
"""

import struct
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ..errors import FormatError, NotUnderstood, OverLimit
from .region import Region

MAGIC = b"\x7fELF"
HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
SEGMENT = struct.Struct("<IIQQQQQQ")
SECTION = struct.Struct("<IIQQQQIIQQ")
SYMBOL = struct.Struct("<IBBHQQ")
RELA = struct.Struct("<QQq")

ET_EXEC, ET_DYN = 2, 3
EM_X86_64, EM_AMDGPU = 62, 224
PT_LOAD, PT_DYNAMIC, PT_INTERP, PT_PHDR = 1, 2, 3, 6
SHT_SYMTAB, SHT_RELA, SHT_NOBITS, SHT_DYNSYM = 2, 4, 8, 11
_MAX_NAME = 1 << 16


class Header(NamedTuple):
    ident: bytes
    type: int
    machine: int
    version: int
    entry: int
    phoff: int
    shoff: int
    flags: int
    ehsize: int
    phentsize: int
    phnum: int
    shentsize: int
    shnum: int
    shstrndx: int


class Segment(NamedTuple):
    type: int
    flags: int
    offset: int
    address: int
    physical: int
    file_size: int
    memory_size: int
    alignment: int


class Section(NamedTuple):
    name: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


class Symbol(NamedTuple):
    name: int
    info: int
    other: int
    section: int
    value: int
    size: int


def is_elf64(head: bytes) -> bool:
    return head.startswith(MAGIC + b"\x02\x01")


def string_at(table: bytes, offset: int) -> str:
    end = table.find(b"\0", offset, offset + _MAX_NAME) if offset < len(table) else -1
    if end < 0:
        if offset + _MAX_NAME < len(table):
            raise OverLimit(f"a name is longer than {_MAX_NAME:,} bytes")
        raise FormatError("a name lies outside its string table")
    return table[offset:end].decode(errors="replace")


class Elf:
    def __init__(self, region: Region) -> None:
        self.region = region
        self.header = Header(*region.unpack(HEADER, 0, "the ELF header"))
        if not is_elf64(self.header.ident):
            raise NotUnderstood("not a 64-bit little-endian ELF file")

    @cached_property
    def segments(self) -> list[Segment]:
        header = self.header
        table = self._table(header.phoff, header.phnum, header.phentsize, SEGMENT, "the program header table")
        return [Segment(*fields) for fields in table.records(SEGMENT)]

    @cached_property
    def sections(self) -> list[Section]:
        header = self.header
        table = self._table(header.shoff, header.shnum, header.shentsize, SECTION, "the section table")
        return [Section(*fields) for fields in table.records(SECTION)]

    def _table(self, offset: int, count: int, entry_size: int, layout: struct.Struct, what: str) -> Region:
        if count and entry_size != layout.size:
            raise FormatError(f"{what} has entries of {entry_size} bytes")
        return self.region.part(offset if count else 0, count * layout.size, what)

    @cached_property
    def _section_names(self) -> bytes:
        index = self.header.shstrndx
        return self.data(self.sections[index]).read() if 0 < index < len(self.sections) else b""

    def section(self, name: str) -> Section | None:
        wanted = name.encode() + b"\0"
        return next((each for each in self.sections if self._section_names.startswith(wanted, each.name)), None)

    def data(self, section: Section) -> Region:
        if section.type == SHT_NOBITS or not section.size:
            return self.region.part(0, 0)
        return self.region.part(section.offset, section.size, "a section")

    def linked_strings(self, section: Section) -> bytes:
        if section.link >= len(self.sections):
            raise FormatError("a section links to a string table that does not exist")
        return self.data(self.sections[section.link]).read(what="a string table")

    def symbols(self, table: Section) -> Iterator[Symbol]:
        return map(Symbol._make, self.data(table).records(SYMBOL))

    def check_complete(self) -> None:
        """Raise unless everything that the tables describe lies inside the file."""
        for section in self.sections[1:]:
            self.data(section)
        for segment in self.segments:
            if segment.type == PT_LOAD and segment.file_size:
                self.region.part(segment.offset, segment.file_size, "a segment")
