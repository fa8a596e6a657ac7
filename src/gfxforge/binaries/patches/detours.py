"""Runs other code in an instruction's place, by a branch to the padding between kernels and back."""

import struct
from typing import NamedTuple

from ..errors import Refusal
from ..formats.region import Region
from ..targets import GENERIC_MEMBERS
from .code import NOTHING, CodeObject

WORD = struct.Struct("<I")
# RDNA 1 may hang on a branch of this many words.
_FAULTY_DISTANCE = 0x3F


class _Encoding(NamedTuple):
    branch: int
    end: int


def major_of(processor: str) -> str:
    """Such as gfx11, also for a generic target."""
    member, *_ = GENERIC_MEMBERS.get(processor, [processor])
    return member[:-2]


class Detours:
    """Those of one code object, whose padding they use up."""

    def __init__(self, code: CodeObject, major: str) -> None:
        self._code = code
        is_later = major in ("gfx11", "gfx12")
        self._encoding = _Encoding(0xBFA00000, 0xBFB00000) if is_later else _Encoding(0xBF820000, 0xBF810000)
        self._room = [padding for _, region in code.kernels if (padding := self._padding(region))]

    def add(self, displaced: Region, instead: bytes) -> None:
        site, size = displaced.start, len(instead) + WORD.size
        for index, padding in enumerate(self._room):
            # In words, each from the end of its branch.
            there, back = (padding.start - site) // 4 - 1, (site + displaced.size - padding.start - size) // 4
            if len(padding) >= size and all(abs(each) < 0x8000 and each != _FAULTY_DISTANCE for each in (there, back)):
                self._room[index] = padding[size:]
                leave, rejoin = (WORD.pack(self._encoding.branch | each & 0xFFFF) for each in (there, back))
                filler = WORD.pack(NOTHING) * (displaced.size // WORD.size - 1)
                self._code.writes |= {site: leave + filler, padding.start: instead + rejoin}
                return
        raise Refusal("no padding is left")

    def _padding(self, code: Region) -> range:
        """The zeros after a kernel's last instruction, or after an earlier detour, as offsets in the file."""
        used = code.read().rstrip(b"\0")
        ends = used.endswith((WORD.pack(self._encoding.end), WORD.pack(self._encoding.branch)[2:]))
        return range(code.start + len(used), code.start + code.size) if ends else range(0)
