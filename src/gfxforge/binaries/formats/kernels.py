"""The kernels of a code object of version 3 or later, as their descriptors give them."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..errors import FormatError
from . import elf
from .region import Region

# The entry point, from the descriptor's own address, and the first word that sets up a wave.
_DESCRIPTOR = struct.Struct("<16xq24xI12x")
_STT_OBJECT = 1
_SHF_EXECINSTR = 4


class Kernel(NamedTuple):
    name: str
    entry: int  # an address
    resources: int  # COMPUTE_PGM_RSRC1
    descriptor: Region


def read_kernels(parsed: elf.Elf) -> Iterator[Kernel]:
    tables = {section.type: section for section in parsed.sections}
    table = tables.get(elf.SHT_DYNSYM) or tables.get(elf.SHT_SYMTAB)
    if table is None:
        return
    strings = parsed.linked_strings(table)
    for offset, info, _, number, address, _ in parsed.data(table).records(elf.SYMBOL):
        if number and info & 0xF == _STT_OBJECT and (name := elf.string_at(strings, offset)).endswith(".kd"):
            if number >= len(parsed.sections):
                raise FormatError("a kernel descriptor lies in a section that does not exist")
            home = parsed.sections[number]
            descriptor = parsed.data(home).part(address - home.address, _DESCRIPTOR.size, "a kernel descriptor")
            entry, resources = _DESCRIPTOR.unpack(descriptor.read())
            yield Kernel(name.removesuffix(".kd"), address + entry, resources, descriptor)


def with_code(parsed: elf.Elf, kernels: list[Kernel]) -> Iterator[tuple[Kernel, Region]]:
    """Assembly kernels state no size, so each is taken to reach to the next one."""
    executable = {each.address: each for each in parsed.sections if each.flags & _SHF_EXECINSTR and each.size}
    starts = sorted(executable)
    entries = sorted({kernel.entry for kernel in kernels})
    following = dict(pairwise(entries))
    for kernel in kernels:
        before = bisect_right(starts, kernel.entry)
        home = executable[starts[before - 1]] if before else None
        if home is None or kernel.entry >= home.address + home.size:
            raise FormatError(f"the entry point of the kernel {kernel.name:.60} lies outside its code")
        end = home.address + home.size
        size = min(following.get(kernel.entry, end), end) - kernel.entry
        yield kernel, parsed.data(home).part(kernel.entry - home.address, size, "a kernel's code")
