"""Where the kernels that are known to race lack their barrier.

A site is an instruction between the read and the write that race. Every wave must run it equally often.
"""

import re
from collections.abc import Callable
from itertools import takewhile

from ..errors import Refusal
from .disassembler import Instruction

# By offset in the kernel.
Listing = dict[int, Instruction]
Labels = dict[str, int]

_ROOT = re.compile(r"v_(s_)?(sqrt|rsq)_f")
_LEAVES = re.compile(r"s_(c?branch|setpc|swappc|call|endpgm)")


def _softmax(listing: Listing, labels: Labels) -> int:
    """The row's maximum has just arrived from the place where the first wave will put an exponential."""
    if any(each.jump is not None for each in listing.values()):
        raise Refusal("there is a branch")
    return _known(listing, labels.get("label_exp", 0) - 4, r"v_sub_f32")


def _halving(listing: Listing, labels: Labels) -> int:
    """The head of the loop that halves the waves. Each round writes where the round before has read."""
    return _known(listing, labels.get("label_inter", -8) + 4, r"s_cmp_eq_u32 s\d+, 0$")


def _cholesky(listing: Listing, _labels: Labels) -> int:
    """The diagonal element's root. It must lie in one straight run with the barrier after the write."""
    roots = [offset for offset, each in listing.items() if _ROOT.match(each.text)]
    if len(roots) != 1:
        raise Refusal(f"there are {len(roots)} square roots")
    (root,) = roots
    after = (offset for offset in listing if offset > root)
    run = takewhile(lambda offset: not _LEAVES.match(listing[offset].text), after)
    barrier = next((offset for offset in run if listing[offset].opcode.startswith("s_barrier")), None)
    targets = [offset + each.jump for offset, each in listing.items() if each.jump is not None]
    if barrier is None or any(root < target <= barrier for target in targets):
        raise Refusal("the square root is not in one straight run with a barrier")
    return root


def _known(listing: Listing, offset: int, pattern: str) -> int:
    if offset not in listing or not re.match(pattern, listing[offset].text):
        raise Refusal("the reduction is not the one that is known")
    return offset


# By a mend's `site`.
FINDERS: dict[str, Callable[[Listing, Labels], int]] = {
    "softmax": _softmax,
    "halving-loop": _halving,
    "cholesky": _cholesky,
}
