"""What the dynamic loader reads in a host library or program."""

import struct
from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from gfxforge.binaries.errors import OverLimit
from gfxforge.binaries.formats import elf
from gfxforge.binaries.formats.region import Region
from gfxforge.inspect.reading.name_store import NameStore, bounded

_SHT_DYNAMIC, _SHT_VERDEF, _SHT_VERNEED, _SHT_VERSYM = 6, 0x6FFFFFFD, 0x6FFFFFFE, 0x6FFFFFFF
_DT_NEEDED, _DT_SONAME, _DT_RPATH, _DT_RUNPATH = 1, 14, 15, 29
_DYNAMIC = struct.Struct("<qQ")
_VERDEF, _VERDAUX = struct.Struct("<HHHHIII"), struct.Struct("<II")
_VERNEED, _VERNAUX = struct.Struct("<HHIII"), struct.Struct("<IHHII")
_VERSYM = struct.Struct("<H")
_VER_FLG_BASE, _VER_FLG_WEAK = 1, 2
_STB_GLOBAL = 1
_MAX_ENTRIES = 4096
_MAX_TEXT = 1 << 18
_MAX_TABLE = 48 << 20
_NOTHING = Region.of_bytes(b"")


@dataclass(slots=True)
class Linkage:
    machine: int
    is_program: bool
    soname: str | None = None
    needed: list[str] = field(default_factory=list)
    rpath: list[str] = field(default_factory=list)
    runpath: list[str] = field(default_factory=list)
    # By version number.
    versions_defined: dict[int, str] = field(default_factory=dict)
    versions_needed: dict[int, tuple[str, str]] = field(default_factory=dict)  # library, version
    symbols: Region = _NOTHING
    strings: Region = _NOTHING
    symbol_versions: Region = _NOTHING

    def imports(self) -> list[tuple[str, str | None]]:
        """The symbols that it cannot do without, each with its version."""
        strings = self.strings.read()
        wanted = [
            (name, version)
            for (name, info, _, section, _, _), version in self._entries()
            if not section and info >> 4 == _STB_GLOBAL
        ]
        names = bounded(elf.string_at(strings, name) for name, _ in wanted)
        needs = (self.versions_needed.get(version) for _, version in wanted)
        return [(name, need and need[1]) for name, need in zip(names, needs, strict=True)]

    def exports(self, among: Container[str]) -> dict[str, set[str | None]]:
        """The versions in which it defines each of these symbols."""
        strings = self.strings.read()
        found: dict[str, set[str | None]] = {}
        for (offset, info, _, section, _, _), version in self._entries():
            if section and info >> 4 and (name := elf.string_at(strings, offset)) in among:
                found.setdefault(name, set()).add(self.versions_defined.get(version))
        return found

    def _entries(self) -> Iterator[tuple[tuple[int, ...], int]]:
        versions = self.symbol_versions.records(_VERSYM)
        return ((symbol, next(versions, (1,))[0] & 0x7FFF) for symbol in self.symbols.records(elf.SYMBOL))


def read_linkage(host: elf.Elf, name_store: NameStore) -> Linkage | None:
    """None for a file that the loader does not link: an object file, a static program, debug symbols."""
    tables = {section.type: section for section in host.sections}
    if _SHT_DYNAMIC not in tables:
        return None
    dynamic = tables[_SHT_DYNAMIC]
    strings = host.linked_strings(dynamic)
    room = _MAX_TEXT

    def text(offset: int) -> str:
        nonlocal room
        value = elf.string_at(strings, offset)
        room -= len(value) + _MAX_TEXT // _MAX_ENTRIES
        if room < 0:
            raise OverLimit(f"its needs and versions take more than {_MAX_TEXT:,} bytes")
        return value

    linkage = Linkage(host.header.machine, any(segment.type == elf.PT_INTERP for segment in host.segments))
    for tag, value in host.data(dynamic).records(_DYNAMIC):
        if tag == 0:
            break
        if tag == _DT_NEEDED:
            linkage.needed.append(text(value))
        elif tag == _DT_SONAME:
            linkage.soname, linkage.is_program = text(value), False
        elif tag in (_DT_RPATH, _DT_RUNPATH):
            (linkage.rpath if tag == _DT_RPATH else linkage.runpath).extend(text(value).split(":"))
    if _SHT_VERDEF in tables:
        table = host.data(tables[_SHT_VERDEF])
        for at, (_, flags, number, _, _, names) in _chain(table, _VERDEF, 0):
            if not flags & _VER_FLG_BASE:
                linkage.versions_defined[number] = text(table.unpack(_VERDAUX, at + names, "a version")[0])
    if _SHT_VERNEED in tables:
        table = host.data(tables[_SHT_VERNEED])
        for at, (_, _, library, first) in _chain(table, _VERNEED, 0):
            for _, (_, flags, number, name) in _chain(table, _VERNAUX, at + first):
                need = (text(library), text(name))
                if not flags & _VER_FLG_WEAK:
                    linkage.versions_needed[number & 0x7FFF] = need
    if elf.SHT_DYNSYM in tables:
        symbols = host.data(tables[elf.SHT_DYNSYM])
        if symbols.size > _MAX_TABLE:
            raise OverLimit(f"its symbol table takes {symbols.size:,} bytes; the limit is {_MAX_TABLE:,}")
        linkage.symbols, linkage.strings = name_store.put(symbols.chunks()), name_store.put([strings])
        if _SHT_VERSYM in tables:
            linkage.symbol_versions = name_store.put(host.data(tables[_SHT_VERSYM]).chunks())
    return linkage


def _chain(table: Region, layout: struct.Struct, position: int) -> Iterator[tuple[int, list[int]]]:
    """Records whose last field is the distance to the next one."""
    for _ in range(_MAX_ENTRIES):
        *fields, step = table.unpack(layout, position, "a version table")
        yield position, fields
        if not step:
            return
        position += step
    raise OverLimit(f"a version table has more than {_MAX_ENTRIES:,} entries")
