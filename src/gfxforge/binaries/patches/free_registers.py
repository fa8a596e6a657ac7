"""Proves which vector registers hold no value yet at one place of a gfx803 kernel.

A register is free there if the hardware does not fill it at launch, no instruction that can run earlier names it, and
the place runs only once. What it holds is then undefined, so no right program can tell that it was overwritten.
"""

import re
from collections.abc import Iterator
from itertools import islice

from ..errors import Refusal
from ..formats.kernels import Kernel
from .disassembler import Disassembler, Instruction, undecoded

_WORK_ITEM_IDS = {0, 1, 2}
_LONG_JUMP = re.compile(
    r"s_getpc_b64 s\[(\d+):(\d+)\]; s_add_i32 s(\d+), (0x[0-9a-f]{1,7}|\d+), 4; "
    r"s_add_u32 s\1, s\1, s\3; s_addc_u32 s\2, s\2, 0; s_setpc_b64 s\[\1:\2\]"
)
# These choose their successor or their registers at run time.
_INDIRECT = re.compile(r"s_(cbranch|setpc|swappc|rfe|trap|set_gpr_idx)|v_movrel")


def free_registers(kernel: Kernel, code: bytes, start: int, end: int, llvm: Disassembler) -> list[int]:
    """Those that the straight run of code from `start` to `end` may use. Raises where there is no proof."""
    taken, reached = set(_WORK_ITEM_IDS), False
    for offset, instruction in _reachable(code, 0, llvm, stop=start):
        if offset == start:
            reached = True
        elif offset > start:
            raise Refusal(f"a branch leads past the mapping, to byte {offset}")
        elif instruction is None:
            raise Refusal(f"LLVM cannot decode byte {offset}, before the mapping")
        else:
            taken |= instruction.vector_registers
    if not reached:
        raise Refusal("no path leads to the mapping")
    if any(offset < end for offset, _ in _reachable(code, end, llvm)):
        raise Refusal("a branch leads back, so the mapping may run again")
    allocated = ((kernel.resources & 0x3F) + 1) * 4
    return [number for number in range(allocated) if number not in taken]


def _reachable(
    code: bytes, start: int, llvm: Disassembler, *, stop: int | None = None
) -> Iterator[tuple[int, Instruction | None]]:
    pending, seen = [start], {start}
    while pending:
        offset = pending.pop()
        if not 0 <= offset <= len(code) - 4:
            raise Refusal(f"a path leaves the kernel, at byte {offset}")
        instruction = llvm.decode(code, offset)
        yield offset, instruction
        if offset != stop:
            new = set(_successors(code, offset, instruction, llvm)) - seen
            seen |= new
            pending += new


def _successors(code: bytes, offset: int, instruction: Instruction | None, llvm: Disassembler) -> list[int]:
    instruction = instruction or undecoded(code, offset)
    following = offset + instruction.size
    if instruction.opcode == "s_endpgm":
        return []
    if instruction.jump is not None:
        return [offset + instruction.jump, *([] if instruction.opcode == "s_branch" else [following])]
    if instruction.opcode == "s_getpc_b64":
        jump = _LONG_JUMP.fullmatch("; ".join(each.text for each in islice(llvm.run(code, offset), 5)))
        if jump and jump[3] not in jump.group(1, 2):
            return [following + int(jump[4], 0) + 4]
    if _INDIRECT.match(instruction.text):
        raise Refusal(f"`{instruction.text}` at byte {offset} cannot be followed")
    return [following]
