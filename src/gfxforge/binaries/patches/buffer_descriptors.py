"""Finds and mends gfx803's buffer descriptors that leave stale cache lines.

A line that is fetched through a descriptor outlives its kernel if bit 27 of word 3 is clear. Kernels set that word
with one move of a constant, so finding it takes no disassembler. The descriptor of scratch comes from the runtime.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from ..errors import Refusal
from .code import Change, CodeObject, Mend, blaming, mend_code

PROCESSOR = "gfx803"
_BIT = 1 << 27
_DATA_FORMAT = 0xF << 15  # with none, the buffer is unbound
_TYPE = 3 << 30  # 0 for a buffer
# s_mov_b32 of a constant into the last of four registers.
_MOVE = re.compile(rb"\xff\x00([%s])\xbe(?=(....))" % re.escape(bytes(range(0x83, 0xE4, 4))), re.DOTALL)
# The last byte of the first word of buffer_*, tbuffer_* and s_buffer_load_*. The last has its opcode before that.
# So has buffer_wbinvl1, which uses no descriptor.
_ACCESS = re.compile(rb"[\xe0\xe1\xe8](?<![\xf8\xfc]\xe0)(?=..(.).)|\xc0(?<=(.).[\x20-\x33]\xc0)", re.DOTALL)
# What gives an instruction a second word: operands, VOP2's opcodes, and the first nine bits of scalar encodings.
_CONSTANT, _SDWA_AND_DPP = 0xFF, (0xF9, 0xFA)
_MULTIPLY_ADDS_OF_A_CONSTANT = (0x17, 0x18, 0x24, 0x25)
_SETREG_IMM32, _SOP1, _SOPC = 0x174, 0x17D, 0x17E
# The word as the kernels that MIOpen compiles at run time spell it. RDNA's starts with another digit.
_IN_SOURCE = re.compile(rb"(?:_RESOURCE_3RD_DWORD|\.(?:range|config)\[3\] =) 0x(0[0-9a-fA-F]{7})\b")


def stale_words(code: bytes) -> list[int]:
    """The offsets of the constants that lack the bit, in one kernel."""
    moves = [(offset, register) for offset, register, word in _moves(code) if _lacks_bit(word)]
    used = _registers_used(code) if moves else set()
    return [offset for offset, register in moves if register in used]


def builds_one(code: bytes) -> bool:
    moved = {register for _, register, word in _moves(code) if _lacks_bit(word & ~_BIT)}
    return bool(moved and moved & _registers_used(code))


def stale_words_in_source(text: bytes) -> int:
    return sum(_lacks_bit(int(word, 16)) for word in _IN_SOURCE.findall(text))


def mend(path: Path, _mend: Mend) -> list[Change]:
    return mend_code(path, _set_bit)


def _set_bit(code_object: CodeObject) -> Iterator[Change]:
    if code_object.processor != PROCESSOR:
        raise Refusal(f"its code is for {code_object.processor}")
    for kernel, region in code_object.kernels:
        code = region.read()
        with blaming(kernel):
            if unknown := _registers_used(code) - {register for _, register, _ in _moves(code)}:
                raise Refusal(f"no constant is moved into s{min(unknown)}, the last word of a descriptor")
        if offsets := stale_words(code):
            for offset in offsets:
                word = _word_at(code, offset) | _BIT
                code_object.writes[region.start + offset] = word.to_bytes(4, "little")
            yield {"kernel": kernel.name, "addresses": [kernel.entry + offset for offset in offsets]}


def _lacks_bit(word: int) -> bool:
    return bool(word & _DATA_FORMAT) and not word & (_BIT | _TYPE)


def _moves(code: bytes) -> Iterator[tuple[int, int, int]]:
    """The constant's offset, the register, and the constant."""
    for match in _MOVE.finditer(code):
        if match.start() % 4 == 0:
            yield match.end(), match[1][0] & 0x7F, int.from_bytes(match[2], "little")


def _registers_used(code: bytes) -> set[int]:
    """As the last word of a descriptor. A vector access counts its registers in fours, and a scalar one in twos."""
    sure: set[int] = set()
    doubtful: dict[int, int] = {}
    for match in _ACCESS.finditer(code):
        if (offset := match.start() - 3) % 4 == 0:
            register = ((match[1][0] & 0x1F) * 4 if match[1] else (match[2][0] & 0x3F) * 2) + 3
            if offset and _takes_a_constant(_word_at(code, offset - 4)):
                doubtful[offset] = register
            else:
                sure.add(register)
    # A constant can look like an access. Only a walk from the kernel's start tells, which is slow.
    if sure.issuperset(doubtful.values()):
        return sure
    return sure | {doubtful[offset] for offset in _instructions(code) if offset in doubtful}


def _instructions(code: bytes) -> Iterator[int]:
    offset = 0
    while offset < len(code):
        yield offset
        word = _word_at(code, offset)
        is_long = word >> 30 == 3 or (word >> 31 == 0 and word & 0x1FF in _SDWA_AND_DPP)
        offset += 8 if is_long or _takes_a_constant(word) else 4


def _takes_a_constant(word: int) -> bool:
    if word >> 31 == 0:
        return word & 0x1FF == _CONSTANT or word >> 25 in _MULTIPLY_ADDS_OF_A_CONSTANT
    if word >> 28 < 0xB or word >> 23 == _SOPC:
        return _CONSTANT in (word & 0xFF, word >> 8 & 0xFF)
    return word >> 23 == _SETREG_IMM32 or (word >> 23 == _SOP1 and word & 0xFF == _CONSTANT)


def _word_at(code: bytes, offset: int) -> int:
    return int.from_bytes(code[offset : offset + 4], "little")
