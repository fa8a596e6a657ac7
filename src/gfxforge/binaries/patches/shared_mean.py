"""Makes the first wave of a layer norm take the row's mean and variance from LDS, as the other waves do.

Each of its lanes has summed in another order, and every thread stores its own rounding to the same word of the output.
"""

import re
import struct
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..errors import Refusal
from .code import Change, CodeObject, Mend, blaming, mend_code
from .disassembler import disassembler_for
from .flow import Listing, listing_of

_STORE, _LOAD = "ds_(?:write|store)_b32", "ds_(?:read|load)_b32"
_WAIT = r"(?:s_waitcnt lgkmcnt\(0\)|s_wait_dscnt 0x0)"
_BARRIER = r"(?:s_barrier|s_barrier_signal \S+\ns_barrier_wait \S+)"
# The first wave stores three sums at the address that is its number, 0, and branches past the others' loads of them.
_HAND_OVER = re.compile(
    rf"v_cmp_eq_u32_e64 vcc(?:_lo)?, (v\d+), 0\ns_cbranch_vccz \d+\n"
    rf"{_STORE} \1, (v\d+)\n{_STORE} \1, (v\d+) offset:4\n{_STORE} \1, (v\d+) offset:8\n{_WAIT}\n{_BARRIER}\n"
    rf"(?P<branch>s_branch \d+)\n{_BARRIER}\n"
    rf"(?P<loads>v_mov_b32_e32 (v\d+), 0)\n"
    rf"{_LOAD} \2, \7\n{_LOAD} \3, \7 offset:4\n{_LOAD} \4, \7 offset:8\n{_WAIT}\n"
)
# A branch's distance, in words from its end, is its lower half.
_DISTANCE = struct.Struct("<H")


def mend(path: Path, mend: Mend) -> list[Change]:
    return mend_code(path, partial(_share_means, mend))


def _share_means(mend: Mend, code: CodeObject) -> Iterator[Change]:
    for kernel, region in code.kernels_named(mend["kernels"]):
        with blaming(kernel):
            branch, loads = _hand_over(listing_of(region, disassembler_for(code.processor)))
        code.writes[region.start + branch] = _DISTANCE.pack((loads - branch) // 4 - 1)
        yield {"kernel": kernel.name, "address": kernel.entry + branch}


def _hand_over(listing: Listing) -> tuple[int, int]:
    """The offsets of the first wave's branch, and of the loads that it skips."""
    offsets = sorted(listing)
    text = "".join(f"{listing[offset].text}\n" for offset in offsets)
    found = list(_HAND_OVER.finditer(text))
    if len(found) != 1:
        raise Refusal("the sums are not handed over in the way that is known")
    places = (found[0].start("branch"), found[0].start("loads"), found[0].end())
    branch, loads, end = (offsets[text.count("\n", 0, place)] for place in places)
    if listing[branch].jump != end - branch:
        raise Refusal("the first wave does not branch past the loads")
    return branch, loads
