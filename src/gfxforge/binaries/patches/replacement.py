"""Puts a kernel of kernels/ in the place of a faulty or slow one that takes the same arguments."""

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
from .notes import number_of

_SOURCES = Path(__file__).with_name("kernels")
# Of a kernel descriptor: the bytes of LDS and of scratch, and from _SETUP on what a wave starts with.
_MEMORY = struct.Struct("<II")
_SCRATCH, _SETUP = 4, 44
_PROPERTIES, _WAVE32 = struct.Struct("<56xH"), 1 << 10
# As HIP computes: divisions are rounded correctly, and denormal numbers are kept.
_EXACT = ("-cl-fp32-correctly-rounded-divide-sqrt", "-Xclang", "-fdenormal-fp-math-f32=ieee")
# gfx8's multiply-add that flushes them is four times as fast as its fused one.
_QUICK = ("-cl-mad-enable", "-Xclang", "-fdenormal-fp-math-f32=preserve-sign")
# What the runtime reserves for a kernel, and `emulate` reports of it.
_STATED = (".private_segment_fixed_size", ".sgpr_spill_count", ".vgpr_count", ".vgpr_spill_count")
# A barrier could hang a card, and the others would reach for what stays behind in the compiler's output.
_FORBIDDEN = re.compile(r"s_(barrier|getpc|setpc|swappc|call)")


class _Compiled(NamedTuple):
    code: bytes
    setup: bytes
    lds_bytes: int
    stated: tuple[int, ...]


def mend(path: Path, mend: Mend) -> list[Change]:
    return mend_code(path, partial(_replace, mend))


def _replace(mend: Mend, code: CodeObject) -> Iterator[Change]:
    for kernel, region in code.kernels_named(mend["kernels"]):
        with blaming(kernel):
            # A C++ name spells out the types of the arguments.
            signature = re.search(mend["signature"], kernel.name)
            if not signature:
                raise Refusal(f"the arguments are not those of {mend['source']}.cl")
            found = ((name, text) for name, text in signature.groupdict().items() if text)
            macros = [f"-D{name}={text if text.isdecimal() else 1}" for name, text in found]
            target = code_object.target_of(code.parsed.header)
            new = _compile(
                mend["source"], target, _wave_size(kernel), *(_QUICK if mend.get("tunes") else _EXACT), *macros
            )
            size = _size_of(kernel, code.parsed)
            room = region.size - len(region.read()[size:].lstrip(b"\0"))
            if len(new.code) > room:
                raise Refusal(f"the replacement takes {len(new.code):,} bytes, and there are {room:,}")
            lds_bytes, _ = _MEMORY.unpack_from(kernel.descriptor.read())
            if new.lds_bytes > lds_bytes:
                raise Refusal(f"the replacement takes {new.lds_bytes:,} bytes of LDS, and there are {lds_bytes:,}")
            if mend.get("tunes"):
                _restate(code, kernel, new)
        code.writes[region.start] = new.code.ljust(size, b"\0")
        code.writes[kernel.descriptor.start + _SETUP] = new.setup
        yield {"kernel": kernel.name, "address": kernel.entry}


def _restate(code: CodeObject, kernel: Kernel, new: _Compiled) -> None:
    """The kernel no longer spills, so no scratch need be reserved for it."""
    code.writes[kernel.descriptor.start + _SCRATCH] = bytes(4)
    for key, number in zip(_STATED, new.stated, strict=True):
        place = number_of(key, kernel.name, code.parsed)
        # The card goes by the descriptor's registers, so one that does not fit its place does no harm.
        if number < 1 << 8 * place.size - 1 or number <= int.from_bytes(place.read(), "big"):
            code.writes[place.start] = number.to_bytes(place.size, "big")


@cache
def _compile(source: str, target: TargetId, wave_size: int, *flags: str) -> _Compiled:
    options = ["-O2", f"-DWAVE={wave_size}", *flags]
    if target.processor in GENERIC_MEMBERS:
        options.append("-mcode-object-version=6")
    parsed = elf.Elf(Region.of_bytes(Compiler(target).compile((_SOURCES / f"{source}.cl").read_bytes(), options)))
    ((kernel, region),) = with_code(parsed, list(read_kernels(parsed)))
    code, descriptor = region.head(_size_of(kernel, parsed)), kernel.descriptor.read()
    if _wave_size(kernel) != wave_size:
        raise Refusal(f"the waves have {wave_size} lanes, and the compiler's have {_wave_size(kernel)}")
    lds_bytes, scratch_bytes = _MEMORY.unpack_from(descriptor)
    if scratch_bytes:
        raise Refusal("the replacement needs scratch")
    instructions = list(disassembler_for(target.processor).run(code))
    if sum(each.size for each in instructions) != len(code):
        raise Refusal("LLVM cannot decode the replacement")
    if forbidden := next((each for each in instructions if _FORBIDDEN.match(each.text)), None):
        raise Refusal(f"the replacement has `{forbidden.text}`")
    stated = tuple(int.from_bytes(number_of(key, kernel.name, parsed).read(), "big") for key in _STATED)
    return _Compiled(code, descriptor[_SETUP:], lds_bytes, stated)


def _wave_size(kernel: Kernel) -> int:
    (properties,) = _PROPERTIES.unpack_from(kernel.descriptor.read())
    return 32 if properties & _WAVE32 else 64


def _size_of(kernel: Kernel, parsed: elf.Elf) -> int:
    """As its symbol states it: without the padding, and without a function that may follow."""
    symbols = parsed.symbols(next(each for each in parsed.sections if each.type == elf.SHT_DYNSYM))
    return max(symbol.size for symbol in symbols if symbol.value == kernel.entry)
