"""The paths through a kernel, and what they prove of how often a wave runs an instruction."""

import re
from collections.abc import Iterable, Mapping, Set

from ..errors import Refusal
from ..formats.region import Region
from .disassembler import Disassembler, Instruction, undecoded

# By offset in the kernel.
Listing = dict[int, Instruction]

START, END = -1, -2
_BARRIER = re.compile(r"s_barrier(_signal -1)?$")
_LEAVES = re.compile(r"s_(endpgm|c?branch|setpc|swappc|call|rfe)")
_FILLERS = ("s_delay_alu", "s_wait_alu", "s_waitcnt_depctr", "s_sext_i32_i16")
_LITERAL = re.compile(r"lit\((\w+)\)")
_LONG_JUMP = re.compile(
    r"s_getpc_b64 s\[(\d+):(\d+)\]; s_add_(?:co_)?u32 s\1, s\1, (-?\w+); "
    r"s_(?:addc|add_co_ci)_u32 s\2, s\2, (?:0|-1|0x0|0xffffffff); s_setpc_b64 s\[\1:\2\]"
)


def listing_of(code: Region, llvm: Disassembler) -> Listing:
    data, offset, listing = code.read(), 0, {}
    end = len(data.rstrip(b"\0"))
    while offset < end:
        listing[offset] = llvm.decode(data, offset) or undecoded(data, offset)
        offset += listing[offset].size
    return listing


class Flow:
    """Every branch is taken to go both ways, so what holds here holds for any data."""

    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self._after = {offset: [offset + each.size] for offset, each in listing.items()}
        self._after[max(listing)] = [END]
        self._after |= {START: [0], END: []}
        for offset in self.matching(_LEAVES):
            self._after[offset] = _successors(listing, offset)
        self._before: dict[int, list[int]] = {offset: [] for offset in self._after}
        for offset, successors in self._after.items():
            for successor in successors:
                self._before.setdefault(successor, []).append(offset)
        # The padding may hold another kernel's detour, which no path of this one reaches.
        for stray in self._before.keys() - self._after.keys():
            if START in self.before(stray, until=set()):
                raise Refusal(f"a path leads to byte {stray}, where no instruction starts")
            self._after[stray] = []
        self.barriers = self.matching(_BARRIER)

    def matching(self, pattern: re.Pattern[str]) -> set[int]:
        return {offset for offset, each in self.listing.items() if pattern.match(each.text)}

    def after(self, *starts: int, until: Set[int] | None = None) -> list[int]:
        """What can run after these, the nearest first, up to and with the next barrier or one of `until`."""
        return _walk(self._after, starts, self.barriers if until is None else until)

    def before(self, *starts: int, until: Set[int] | None = None) -> list[int]:
        """The same backwards."""
        return _walk(self._before, starts, self.barriers if until is None else until)

    def next_barriers(self, *starts: int) -> set[int]:
        return self.barriers.intersection(self.after(*starts))

    def enters(self, offset: int) -> set[int]:
        """The instructions that can run just before this one."""
        return set(self._before[offset])

    def takes_turns(self, firsts: Set[int], second: int) -> bool:
        """Whether every path runs one of the firsts, the second, one of the firsts and so on, and ends with the second.

        Every wave then runs the firsts, taken together, exactly as often as the second.
        """
        both = {*firsts, second}
        if not {*firsts, END}.isdisjoint(self.after(*firsts, until=both)):
            return False
        return {START, second}.isdisjoint(self.before(second, until=both))

    def barriers_between(self, start: int, end: int, within: Set[int]) -> set[int]:
        """How many barriers lie on the paths that lead there through `within`. 2 stands for any more."""
        pending = [(start, 0)]
        seen: set[tuple[int, int]] = set()
        while pending:
            offset, count = pending.pop()
            new = {(each, min(count + (each in self.barriers), 2)) for each in self._after[offset]} - seen
            seen |= new
            pending += [each for each in new if each[0] in within]
        return {count for offset, count in seen if offset == end}


def _successors(listing: Listing, offset: int) -> list[int]:
    instruction = listing[offset]
    if instruction.opcode == "s_endpgm":
        return [END]
    if (jump := instruction.jump) is None:
        return [_long_jump(listing, offset)]
    return [offset + jump] if instruction.opcode == "s_branch" else [offset + jump, offset + instruction.size]


def _long_jump(listing: Listing, last: int) -> int:
    """Where LLVM's sequence for a far branch leads."""
    earlier = (offset for offset in range(last, last - 64, -4) if offset in listing)
    run = [offset for offset in earlier if listing[offset].opcode not in _FILLERS][:4][::-1]
    jump = _LONG_JUMP.fullmatch(_LITERAL.sub(r"\1", "; ".join(listing[offset].text for offset in run)))
    if not jump:
        raise Refusal(f"`{listing[last].text}` at byte {last} cannot be followed")
    return run[0] + 4 + (int(jump[3], 0) + 2**31) % 2**32 - 2**31


def _walk(edges: Mapping[int, list[int]], starts: Iterable[int], until: Set[int]) -> list[int]:
    queue = list(starts)
    seen: dict[int, None] = {}
    for offset in queue:
        for each in edges[offset]:
            if each not in seen:
                seen[each] = None
                if each not in until:
                    queue.append(each)
    return list(seen)
