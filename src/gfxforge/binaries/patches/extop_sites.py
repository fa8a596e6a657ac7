"""Where hipBLASLt's ExtOps lack a barrier."""

import re
from collections.abc import Iterator

from ..errors import Refusal
from .barrier_sites import Labels, Site
from .disassembler import Instruction
from .flow import END, START, Flow, Listing

_HALVING = re.compile(r"s_mov_b32 s(\d+), \d+; s_lshr_b32 s\1, s\1, 1; s_cmp_eq_u32 s\1, 0; s_cbranch_scc1 \d+")
_TWO_RESULTS = re.compile(r"v_\w*(_co_|mad_[iu]64|div_scale)")
_SCALAR_REGISTERS = re.compile(r"\bs(\d+)\b|\bs\[(\d+):(\d+)\]")


def softmax(listing: Listing, labels: Labels) -> Iterator[Site]:
    """The row's maximum has just arrived from the place where the first wave will put an exponential."""
    if any(each.jump is not None for each in listing.values()):
        raise Refusal("there is a branch")
    site = labels.get("label_exp", 0) - 4
    if site not in listing or not listing[site].text.startswith("v_sub_f32"):
        raise Refusal("the reduction is not the one that is known")
    yield Site(site)


def halving_loop(listing: Listing, labels: Labels) -> Iterator[Site]:
    """The test at the head of the loop that halves the waves. Each round writes where the round before has read."""
    head = labels.get("label_inter", 0)
    setup, test, leave = head - 4, head + 4, head + 8
    known = _HALVING.fullmatch(
        "; ".join(listing[offset].text for offset in (setup, head, test, leave) if offset in listing)
    )
    if not known:
        raise Refusal("the reduction is not the one that is known")
    flow, first = Flow(listing), leave + 4
    if END in flow.after(START, until={setup}) or setup in flow.after(setup, until=set()):
        raise Refusal("not every wave enters the loop once")
    body = {first, *flow.after(first, until={head})} - {head}
    ways_in = {before for each in (head, test, leave, *body) for before in flow.enters(each)} - {
        head,
        test,
        leave,
        *body,
    }
    if END in body or ways_in != {setup} or flow.enters(test) != {head} or flow.enters(leave) != {test}:
        raise Refusal("the loop has another way in or out")
    if any(int(known[1]) in _scalar_results(listing[offset]) for offset in body):
        raise Refusal("the loop changes its counter")
    if flow.barriers_between(leave, head, body) != {1}:
        raise Refusal("a path through the loop has no barrier, or several")
    yield Site(test)


def _scalar_results(instruction: Instruction) -> set[int]:
    results = instruction.text.split(",")[: 2 if _TWO_RESULTS.match(instruction.text) else 1]
    spans = _SCALAR_REGISTERS.findall(",".join(results))
    return {number for one, first, last in spans for number in range(int(one or first), int(one or last) + 1)}
