"""Keeps an eigenvector's sign as it is, where the waves would each choose one from an element that changes.

An eigenvector is right with either sign. The element's load becomes a zero, which counts as positive.
"""

import re
import struct
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from pathlib import Path

from ..errors import Refusal
from .code import NOTHING, Change, CodeObject, Mend, blaming, mend_code
from .disassembler import Instruction, disassembler_for
from .flow import Listing, listing_of

_LOAD = re.compile(r"(global|flat)_load_(dword|dwordx2|b32|b64) ")
_ENDS_THE_RUN = ("s_branch", "s_cbranch", "s_barrier", "s_clause", "s_endpgm")
_ZERO = 0x7E000280  # v_mov_b32 v0, 0
_TWO_WORDS = struct.Struct("<II")


def mend(path: Path, mend: Mend) -> list[Change]:
    return mend_code(path, partial(_keep_signs, mend))


def _keep_signs(mend: Mend, code: CodeObject) -> Iterator[Change]:
    for kernel, region in code.kernels_named(mend["kernels"]):
        with blaming(kernel):
            listing = listing_of(region, disassembler_for(code.processor))
            offset = _the_load(listing)
        words = [_ZERO | number << 17 for number in sorted(_results(listing[offset]))]
        code.writes[region.start + offset] = _TWO_WORDS.pack(*[*words, NOTHING][:2])
        yield {"kernel": kernel.name, "address": kernel.entry + offset}


def _the_load(listing: Listing) -> int:
    """The only one whose address comes from LDS, where a search has left the largest element's index."""
    found = [offset for offset in _loads_from_lds(listing) if listing[offset].size == _TWO_WORDS.size]
    if len(found) != 1:
        raise Refusal(f"{len(found)} loads take their address from LDS")
    # With one load fewer, a wait for all but the last few would end too soon.
    waits = (each.text for each in _run_after(listing, found[0]) if "vmcnt" in each.text)
    if "vmcnt(0)" not in next(waits, ""):
        raise Refusal("the load is not followed by a wait for all loads")
    return found[0]


def _loads_from_lds(listing: Listing) -> Iterator[int]:
    from_lds: set[int] = set()
    # RDNA 3 issues some instructions in pairs.
    singly = (
        (offset, Instruction(text, each.size)) for offset, each in listing.items() for text in each.text.split(" :: ")
    )
    for offset, each in singly:
        sources = Instruction(each.text.partition(",")[2], each.size).vector_registers
        if each.text.startswith(_ENDS_THE_RUN):
            from_lds = set()
        elif each.text.startswith(("ds_read", "ds_load")) or (each.text.startswith("v_") and sources & from_lds):
            from_lds |= _results(each)
        else:
            if _LOAD.match(each.text) and sources & from_lds:
                yield offset
            from_lds -= _results(each)


def _run_after(listing: Listing, start: int) -> Iterator[Instruction]:
    later = (each for offset, each in listing.items() if offset > start)
    return takewhile(lambda each: not each.text.startswith(_ENDS_THE_RUN), later)


def _results(instruction: Instruction) -> set[int]:
    return Instruction(instruction.text.partition(",")[0], instruction.size).vector_registers
