"""Leaves a kernel to its first wave, where its authors took a block of 64 threads for one wave and the target has two.

The kernel must share out its work by the block's width, which becomes 32. The other wave ends as that width is read.
"""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..errors import Refusal
from .code import Change, CodeObject, Mend, blaming, mend_code
from .detours import WORD, Detours, major_of
from .disassembler import disassembler_for
from .flow import Listing, listing_of

# The width is the low half of a hidden argument.
_WIDTH = re.compile(r"s_and_b32 s(\d+), s\d+, 0xffff$")
_ENDS_THE_START = ("s_branch", "s_cbranch", "s_barrier", "s_swappc", "s_setpc", "s_endpgm")
# As an operand.
_THIRTY_TWO = 128 + 32


def mend(path: Path, mend: Mend) -> list[Change]:
    return mend_code(path, partial(_narrow, mend))


def _narrow(mend: Mend, code: CodeObject) -> Iterator[Change]:
    major = major_of(code.processor)
    kernels = code.kernels_named(mend["kernels"])
    if not kernels:
        return
    detours = Detours(code, major)
    for kernel, region in kernels:
        with blaming(kernel):
            listing = listing_of(region, disassembler_for(code.processor))
            offset, register = _the_width(listing)
            detours.add(region.part(offset, listing[offset].size), _instead(register, major))
        yield {"kernel": kernel.name, "address": kernel.entry + offset}


def _the_width(listing: Listing) -> tuple[int, int]:
    """Where every wave reads it, while v0 still holds the thread's number; and its register."""
    for offset, each in listing.items():
        if width := _WIDTH.match(each.text):
            return offset, int(width[1])
        if each.text.startswith(_ENDS_THE_START) or re.search(r"(^|:: )\w+ v(0|\[0:\d+\]),", each.text):
            break
    raise Refusal("it does not start by reading the block's width")


def _instead(register: int, major: str) -> bytes:
    """It leaves SCC set, as the displaced instruction does."""
    skip_if_scc, end, move = (
        (0xBF850001, 0xBF810000, 0xBE800300) if major == "gfx10" else (0xBFA20001, 0xBFB00000, 0xBE800000)
    )
    words = (
        0x7E000500 | register << 17,  # v_readfirstlane_b32 sN, v0
        0xBF0A0000 | _THIRTY_TWO << 8 | register,  # s_cmp_lt_u32 sN, 32
        skip_if_scc,
        end,
        move | register << 16 | _THIRTY_TWO,
    )
    return b"".join(map(WORD.pack, words))
