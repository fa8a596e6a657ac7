"""LLVM's disassembler, as comgr offers it."""

import ctypes
import re
from collections.abc import Iterator
from ctypes import CFUNCTYPE, byref, c_char_p, c_uint64, c_void_p
from dataclasses import dataclass
from functools import cache

from ..comgr import Comgr
from ..errors import Refusal

_VOP3 = 0b110100
_BRANCH = re.compile(r"s_(?:branch|cbranch_(?:scc[01]|vccn?z|execn?z)) (-?\d+)")
_VECTOR_REGISTERS = re.compile(r"\bv(\d+)\b|\bv\[(\d+):(\d+)\]")


@dataclass(frozen=True, slots=True)
class Instruction:
    text: str
    size: int

    @property
    def opcode(self) -> str:
        return self.text.split()[0]

    @property
    def jump(self) -> int | None:
        """Of a direct branch: how many bytes after its own start it leads."""
        branch = _BRANCH.fullmatch(self.text)
        return self.size + 4 * ((int(branch[1]) + 0x8000) % 0x10000 - 0x8000) if branch else None

    @property
    def vector_registers(self) -> set[int]:
        """All that it names, to read or to write."""
        spans = _VECTOR_REGISTERS.findall(self.text)
        return {number for one, first, last in spans for number in range(int(one or first), int(one or last) + 1)}


def undecoded(code: bytes, offset: int) -> Instruction:
    """comgr refuses Tensile's encoding of v_cmpx. Whatever has GCN's VOP3 form takes 8 bytes and cannot branch."""
    if code[offset + 3] >> 2 != _VOP3:
        raise Refusal(f"LLVM cannot decode byte {offset}")
    return Instruction("unknown", 8)


class Disassembler(Comgr):
    def __init__(self, processor: str) -> None:
        super().__init__(processor)
        self._longest = 12 if processor.startswith("gfx1") else 8  # bytes of an instruction
        self._bytes, self._text = b"", ""
        self._known: dict[bytes, Instruction] = {}
        # comgr keeps these pointers, so the objects must live as long as it does.
        self._callbacks = (
            CFUNCTYPE(c_uint64, c_uint64, c_void_p, c_uint64, c_void_p)(self._read),
            CFUNCTYPE(None, c_char_p, c_void_p)(self._print),
            CFUNCTYPE(None, c_uint64, c_void_p)(lambda address, user: None),
        )
        self._info = c_uint64()
        isa = f"amdgcn-amd-amdhsa--{processor}".encode()
        self._call("create_disassembly_info", isa, *self._callbacks, byref(self._info))

    def decode(self, code: bytes, offset: int) -> Instruction | None:
        """None where LLVM does not accept the bytes."""
        # Remembered by its own bytes, whatever follows them.
        for length in (4, 8, 12):
            if known := self._known.get(code[offset : offset + length]):
                return known
        self._bytes, size = code[offset : offset + self._longest], c_uint64()
        if self._library.amd_comgr_disassemble_instruction(self._info, c_uint64(0), None, byref(size)):
            return None
        self._known[self._bytes[: size.value]] = instruction = Instruction(self._text, size.value)
        return instruction

    def run(self, code: bytes, offset: int = 0) -> Iterator[Instruction]:
        """One after the other, as far as they decode."""
        while offset < len(code) and (instruction := self.decode(code, offset)):
            yield instruction
            offset += instruction.size

    def _read(self, start: int, to: int, size: int, user: int | None) -> int:
        data = self._bytes[start : start + size]
        ctypes.memmove(to, data, len(data))
        return len(data)

    def _print(self, text: bytes, user: int | None) -> None:
        self._text = " ".join(text.decode().split())


@cache
def disassembler_for(processor: str) -> Disassembler:
    """One for all code objects, since it remembers what it has decoded."""
    return Disassembler(processor)
