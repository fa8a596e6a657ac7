"""Where a barrier may stand.

A site lies between the read and the write that race, and every wave must run it equally often. Each finder of sites
proves that from the kernel's paths.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ..errors import Refusal
from .flow import Flow, Listing

Labels = dict[str, int]

_SCALAR = r"s_(mov|and|or|xor|not|cselect|add|sub|cmp|lsh|ashr|mul|waitcnt|wait_|nop)"
# Arithmetic means the same in another place, and never stands in a clause of accesses to memory.
_MOVABLE = re.compile(rf"v_|{_SCALAR}")
# With no lanes these change nothing that is used, which is why LLVM itself leaves out the branch past a few of them.
_IDLE = re.compile(
    rf"v_(?!\w*lane)|ds_(write|store)|(flat|global|scratch|buffer)_(load|store)|s_delay_alu|s_clause|{_SCALAR}"
)
LDS_WRITE = re.compile(r"ds_(write|store)")
_LDS_WAIT = re.compile(r"s_waitcnt .*lgkmcnt\(0\)|s_wait_\w*dscnt 0x0$")


class Site(NamedTuple):
    # An instruction that can move to a detour. If that is a barrier, it gets only the wait.
    offset: int
    # Words that the kernel can do without, and where the barrier may stand just as well. In the order that they run.
    spare: tuple[int, ...] = ()


Finder = Callable[[Listing, Labels], Iterator[Site]]


def unwaited(listing: Listing, _: Labels) -> Iterator[Site]:
    """The kernel's own barriers that a write to LDS reaches with no wait between."""
    flow = Flow(listing)
    writes, ends = flow.matching(LDS_WRITE), flow.matching(_LDS_WAIT) | flow.barriers
    return (Site(each) for each in sorted(flow.barriers) if writes.intersection(flow.before(each, until=ends)))


def site_among(flow: Flow, places: Iterable[int], barrier: int) -> Site:
    """The first of them that every wave runs as often as the barrier."""
    for place in _movable(flow, places):
        if flow.takes_turns({place}, barrier) or flow.takes_turns({barrier}, place):
            return Site(place)
    raise _no_turns(barrier)


def sites_before(flow: Flow, places: list[int], barrier: int) -> list[Site]:
    """The last of them on each path to the barrier: several, where the compiler has copied code. `places` lead back."""
    movable = set(_movable(flow, places))
    last = movable.intersection(flow.before(barrier, until=movable | flow.barriers))
    if not flow.takes_turns(last, barrier):
        raise _no_turns(barrier)
    if len(last) > 1:
        return [Site(place) for place in sorted(last)]
    spare = (each for each in places if _is_spare(flow.listing, each) and flow.takes_turns({each}, barrier))
    return [Site(last.pop(), tuple(islice(spare, 2))[::-1])]


def _movable(flow: Flow, places: Iterable[int]) -> Iterator[int]:
    return (each for each in places if each in flow.listing and _MOVABLE.match(flow.listing[each].text))


def _no_turns(barrier: int) -> Refusal:
    return Refusal(f"nothing between the read and the write takes turns with the barrier at byte {barrier}")


def _is_spare(listing: Listing, offset: int) -> bool:
    """Whether it only saves time: a hint to the scheduler, or a branch past code that does nothing without lanes."""
    instruction = listing[offset]
    if instruction.opcode != "s_cbranch_execz" or (instruction.jump or 0) < 0:
        return instruction.opcode == "s_delay_alu"
    end = offset + (instruction.jump or 0)
    skipped = {place: listing[place] for place in range(offset + instruction.size, end, 4) if place in listing}
    return all(
        place < place + each.jump <= end if each.opcode == "s_cbranch_execz" and each.jump else _IDLE.match(each.text)
        for place, each in skipped.items()
    )
