"""Puts a kernel of kernels/ in the place of a faulty one that takes the same arguments."""

import re
import struct
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from ..errors import Refusal
from ..formats import code_object, elf
from ..formats.kernels import Kernel, read_kernels, with_code
from ..formats.region import Region
from ..targets import GENERIC_MEMBERS, TargetId
from .code import Change, CodeObject, Mend, blaming, mend_code
from .compiler import Compiler
from .disassembler import disassembler_for

_SOURCES = Path(__file__).with_name("kernels")
# Of a kernel descriptor: the bytes of LDS and of scratch, and from _SETUP on what a wave starts with.
_MEMORY = struct.Struct("<II")
_SETUP = 44
_PROPERTIES, _WAVE32 = struct.Struct("<56xH"), 1 << 10
# As HIP computes: divisions are rounded correctly, and denormal numbers are kept.
_OPTIONS = ("-O2", "-cl-fp32-correctly-rounded-divide-sqrt", "-Xclang", "-fdenormal-fp-math-f32=ieee")
# A barrier could hang a card, and the others would reach for what stays behind in the compiler's output.
_FORBIDDEN = re.compile(r"s_(barrier|getpc|setpc|swappc|call)")


class _Compiled(NamedTuple):
    code: bytes
    setup: bytes


def mend(path: Path, mend: Mend) -> list[Change]:
    return mend_code(path, partial(_replace, mend))


def _replace(mend: Mend, code: CodeObject) -> Iterator[Change]:
    for kernel, region in code.kernels_named(mend["kernels"]):
        with blaming(kernel):
            # A C++ name spells out the types of the arguments.
            signature = re.search(mend["signature"], kernel.name)
            if not signature:
                raise Refusal(f"the arguments are not those of {mend['source']}.cl")
            macros = [name for name, found in signature.groupdict().items() if found]
            target = code_object.target_of(code.parsed.header)
            new = _compile(mend["source"], target, _wave_size(kernel), *macros)
            size = _size_of(kernel, code.parsed)
            room = region.size - len(region.read()[size:].lstrip(b"\0"))
            if len(new.code) > room:
                raise Refusal(f"the replacement takes {len(new.code):,} bytes, and there are {room:,}")
        code.writes[region.start] = new.code.ljust(size, b"\0")
        code.writes[kernel.descriptor.start + _SETUP] = new.setup
        yield {"kernel": kernel.name, "address": kernel.entry}


@cache
def _compile(source: str, target: TargetId, wave_size: int, *macros: str) -> _Compiled:
    options = [*_OPTIONS, f"-DWAVE={wave_size}", *(f"-D{name}" for name in macros)]
    if target.processor in GENERIC_MEMBERS:
        options.append("-mcode-object-version=6")
    parsed = elf.Elf(Region.of_bytes(Compiler(target).compile((_SOURCES / f"{source}.cl").read_bytes(), options)))
    ((kernel, region),) = with_code(parsed, list(read_kernels(parsed)))
    code, descriptor = region.head(_size_of(kernel, parsed)), kernel.descriptor.read()
    if _wave_size(kernel) != wave_size:
        raise Refusal(f"the waves have {wave_size} lanes, and the compiler's have {_wave_size(kernel)}")
    # The runtime reserves what the library's metadata states, which stays as it is.
    if any(_MEMORY.unpack_from(descriptor)):
        raise Refusal("the replacement needs LDS or scratch")
    instructions = list(disassembler_for(target.processor).run(code))
    if sum(each.size for each in instructions) != len(code):
        raise Refusal("LLVM cannot decode the replacement")
    if forbidden := next((each for each in instructions if _FORBIDDEN.match(each.text)), None):
        raise Refusal(f"the replacement has `{forbidden.text}`")
    return _Compiled(code, descriptor[_SETUP:])


def _wave_size(kernel: Kernel) -> int:
    (properties,) = _PROPERTIES.unpack_from(kernel.descriptor.read())
    return 32 if properties & _WAVE32 else 64


def _size_of(kernel: Kernel, parsed: elf.Elf) -> int:
    """As its symbol states it: without the padding, and without a function that may follow."""
    symbols = parsed.symbols(next(each for each in parsed.sections if each.type == elf.SHT_DYNSYM))
    return max(symbol.size for symbol in symbols if symbol.value == kernel.entry)
