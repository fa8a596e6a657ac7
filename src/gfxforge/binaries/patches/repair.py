"""Mends gfx803's Tensile kernels in place: the workgroup mapping gets two free registers in place of v0 and v1."""

import re
import struct
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..errors import Refusal
from ..formats.kernels import Kernel
from . import workgroup_mapping
from .code import Change, CodeObject, Mend, blaming, mend_code
from .disassembler import Disassembler, disassembler_for
from .free_registers import free_registers

_MULTIPLICATION = struct.Struct("<7I")
_STRAIGHT = re.compile(r"v_(mov_b32|mul_(hi|lo)_u32|readfirstlane_b32)|s_(lshr|mul|sub|add|cmp|cmov|cselect)_")


def mend(path: Path, mend: Mend) -> list[Change]:
    return mend_code(path, partial(_repair, mend))


def _repair(mend: Mend, code_object: CodeObject) -> Iterator[Change]:
    if code_object.processor != workgroup_mapping.PROCESSOR:
        raise Refusal(f"its code is for {code_object.processor}")
    for kernel, region in code_object.kernels:
        code = region.read()
        with blaming(kernel):
            if (start := workgroup_mapping.find_overwrite(code)) is not None:
                registers, mended = _mend(kernel, code, start, disassembler_for(code_object.processor))
                code_object.writes[region.start + start] = mended
                yield {"kernel": kernel.name, "address": kernel.entry + start, "registers": registers}
            elif re.search(mend["kernels"], kernel.name):
                raise Refusal("its workgroup mapping is not the one that is known")


def _mend(kernel: Kernel, code: bytes, start: int, llvm: Disassembler) -> tuple[list[int], bytes]:
    registers = free_registers(kernel, code, start, start + workgroup_mapping.SIZE, llvm)[:2]
    if len(registers) < 2:
        raise Refusal("no two registers are free")
    factor, product = registers
    before = code[start : start + workgroup_mapping.SIZE]
    after = bytearray(before)
    for offset in workgroup_mapping.MULTIPLICATIONS:
        # Each field holds 0 or 1 now, so adding the difference names the new register.
        steps = (factor << 17, *(product - 1, factor, product - 1) * 2)
        words = _MULTIPLICATION.unpack_from(before, offset)
        _MULTIPLICATION.pack_into(after, offset, *(word + step for word, step in zip(words, steps, strict=True)))
    _confirm(before, bytes(after), registers, llvm)
    return registers, bytes(after)


def _confirm(before: bytes, after: bytes, registers: list[int], llvm: Disassembler) -> None:
    """LLVM must read the same straight run of instructions, with the two registers renamed and nothing else."""
    old = list(llvm.run(before))
    if sum(each.size for each in old) != len(before) or not all(_STRAIGHT.match(each.text) for each in old):
        raise Refusal("LLVM does not read its workgroup mapping as plain arithmetic")
    wanted = [re.sub(r"\bv([01])\b", lambda match: f"v{registers[int(match[1])]}", each.text) for each in old]
    if [each.text for each in llvm.run(after)] != wanted:
        raise Refusal("LLVM does not read the mended code as it was meant")
