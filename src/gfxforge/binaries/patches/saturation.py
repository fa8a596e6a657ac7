"""Makes a subtraction stop at zero again, where LLVM has dropped its clamp on gfx8.

It does so when it folds a constant into the instruction. A plain subtraction of a constant becomes an addition,
so `v_subrev_u32` with a literal is the fault's trace.
"""

import struct
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .code import Change, CodeObject, Mend, blaming, mend_code
from .detours import Detours
from .disassembler import disassembler_for
from .flow import listing_of

_WITH_LITERAL = struct.Struct("<II")
# Fields of gfx8's VOP2 encoding.
_OPCODE, _RESULT, _SOURCE = 25, 17, 9
_MAX = 0x0F


def mend(path: Path, mend: Mend) -> list[Change]:
    return mend_code(path, partial(_saturate, mend))


def _saturate(mend: Mend, code: CodeObject) -> Iterator[Change]:
    if code.processor[:-2] != "gfx8" or not (faulty := code.kernels_named(mend["kernels"])):
        return
    detours = Detours(code, "gfx8")
    for kernel, region in faulty:
        with blaming(kernel):
            for offset, each in listing_of(region, disassembler_for(code.processor)).items():
                # SDWA and DPP take a second word too, but have other suffixes.
                if each.text.startswith("v_subrev_u32_e32 ") and each.size == _WITH_LITERAL.size:
                    site = region.part(offset, each.size)
                    detours.add(site, _at_least_then_subtract(*_WITH_LITERAL.unpack(site.read())))
                    yield {"kernel": kernel.name, "address": kernel.entry + offset}


def _at_least_then_subtract(word: int, constant: int) -> bytes:
    result = word >> _RESULT & 0xFF
    at_least = word & ~(0x3F << _OPCODE) | _MAX << _OPCODE
    subtract = word & ~(0xFF << _SOURCE) | result << _SOURCE
    return _WITH_LITERAL.pack(at_least, constant) + _WITH_LITERAL.pack(subtract, constant)
