"""Places and relocates a code object, as ROCr does. It runs in images too, so it needs nothing but Python."""

import ctypes as c
import mmap
import struct
from collections import namedtuple

Segment = namedtuple("Segment", "type flags offset address physical stored size alignment")
Section = namedtuple("Section", "name type flags address offset size link info alignment entry_size")
Symbol = namedtuple("Symbol", "name info other section address size")
LOAD, EXECUTABLE, FUNCTION = 1, 1, 2
SYMBOLS, RELOCATIONS, DYNAMIC_SYMBOLS = 2, 4, 11


class Loaded:
    def __init__(self, elf):
        def table(kind, layout, offset, size):
            return [kind(*row) for row in struct.iter_unpack(layout, elf[offset : offset + size])]

        segments_at, sections_at, segment_count, section_count = struct.unpack_from("<2Q8xH2xH", elf, 32)
        segments = table(Segment, "<2I6Q", segments_at, 56 * segment_count)
        sections = table(Section, "<2I4Q2I2Q", sections_at, 64 * section_count)
        self._segments = [segment for segment in segments if segment.type == LOAD]
        size = max(segment.address + segment.size for segment in self._segments)
        pages = mmap.mmap(-1, size)
        self.memory = (c.c_uint8 * size).from_buffer(pages)
        self.base = c.addressof(self.memory)
        for each in self._segments:
            pages[each.address : each.address + each.stored] = elf[each.offset : each.offset + each.stored]

        tables = {
            number: table(Symbol, "<I2BH2Q", section.offset, section.size)
            for number, section in enumerate(sections)
            if section.type in (SYMBOLS, DYNAMIC_SYMBOLS)
        }
        self._symbols = {}
        for number, symbols in tables.items():
            names = sections[sections[number].link].offset
            for symbol in symbols:
                start = names + symbol.name
                self._symbols[elf[start : elf.index(0, start)].decode()] = symbol
        for section in (section for section in sections if section.type == RELOCATIONS):
            for place, _, symbol, addend in table(lambda *row: row, "<Q2Iq", section.offset, section.size):
                struct.pack_into("<Q", pages, place, self.base + tables[section.link][symbol].address + addend)

    def address_of(self, name):
        return self.base + self._symbols[name].address

    def functions(self):
        """Each one's address and size. A hand-written kernel gives no size, and reaches to the next."""
        sizes = {
            each.address: each.size for each in self._symbols.values() if each.info & 15 == FUNCTION and each.section
        }
        starts = sorted(sizes)
        end = max(each.address + each.stored for each in self._segments if each.flags & EXECUTABLE) if starts else 0
        return [
            (self.base + start, min(sizes[start] or following - start, following - start))
            for start, following in zip(starts, [*starts[1:], end], strict=False)
        ]
