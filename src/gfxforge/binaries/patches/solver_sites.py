"""Where rocSOLVER's kernels lack a barrier. They are compiled, so a site is known by what happens around it."""

import re
from collections.abc import Iterator

from ..errors import Refusal
from .barrier_sites import LDS_WRITE, Labels, Site, site_among, sites_before
from .flow import Flow, Listing

_ROOT = re.compile(r"v_(s_)?(sqrt|rsq)_f")
_LDS_READ = re.compile(r"ds_(read|load)")


def cholesky(listing: Listing, _labels: Labels) -> Iterator[Site]:
    """The diagonal element's root. All threads have read the element, and the first is about to overwrite it."""
    flow = Flow(listing)
    roots = flow.matching(_ROOT)
    if len(roots) != 1:
        raise Refusal(f"there are {len(roots)} square roots")
    yield site_among(flow, roots, _only_barrier_after(flow, roots))


def jacobi(listing: Listing, _labels: Labels) -> Iterator[Site]:
    """Ahead of the work on a rotation, whose cosine overwrites in LDS the norms that every thread adds up."""
    flow = Flow(listing)
    writes = flow.matching(LDS_WRITE)
    # Only a rotation is worked out with roots and then written to LDS.
    roots = {root for root in flow.matching(_ROOT) if writes.intersection(flow.after(root))}
    barrier = _only_barrier_after(flow, roots)
    too_late = set(flow.after(*roots))
    yield site_among(flow, [each for each in flow.before(*sorted(roots)) if each not in too_late], barrier)


def pivot_row(listing: Listing, _labels: Labels) -> Iterator[Site]:
    """For each column: after the search for its pivot, and before the pivot's row overwrites it in LDS."""
    flow = Flow(listing)
    reads, writes = flow.matching(_LDS_READ), flow.matching(LDS_WRITE)
    for barrier in sorted(flow.next_barriers(*writes)):
        stretch = flow.before(barrier)
        own_reads, own_writes = reads.intersection(stretch), writes.intersection(stretch)
        ahead = flow.before(*own_writes)
        if own_reads.intersection(ahead):
            between = set(ahead).difference(flow.before(*own_reads), flow.after(*own_writes), own_writes)
            # A wave that lacks the pivot's thread goes around the writes, and must meet the barrier before it does.
            around = set(flow.before(barrier, until=own_writes | flow.barriers))
            between = between & around or between
            yield from sites_before(flow, [each for each in stretch if each in between], barrier)


def prefix_sum(listing: Listing, _labels: Labels) -> Iterator[Site]:
    """Ahead of a write to LDS by all threads, while other threads may still be adding up what was there."""
    flow = Flow(listing)
    reads = flow.matching(_LDS_READ)
    for barrier, write in _writes_by_all(flow).items():
        ahead = flow.before(write)
        if own_reads := reads.intersection(ahead):
            too_early = set(flow.before(*own_reads))
            yield site_among(flow, [each for each in ahead if each not in too_early], barrier)


def broadcast(listing: Listing, _labels: Labels) -> Iterator[Site]:
    """After all threads have read a reduction's result from LDS, where the next reduction can overwrite it."""
    flow = Flow(listing)
    reads, writes = flow.matching(_LDS_READ), set(_writes_by_all(flow).values())
    for barrier in sorted(flow.barriers):
        by_all = [each for each in flow.after(barrier) if each in reads and flow.takes_turns({barrier}, each)]
        later = flow.after(*by_all[-1:])
        if own_writes := writes.intersection(later):
            too_late = set(flow.after(*own_writes))
            yield site_among(flow, [each for each in later if each not in too_late], barrier)


def _writes_by_all(flow: Flow) -> dict[int, int]:
    """By barrier: the earliest write to LDS before it that no wave goes around."""
    writes = flow.matching(LDS_WRITE)
    pairs = ((barrier, each) for barrier in sorted(flow.barriers) for each in flow.before(barrier) if each in writes)
    return {barrier: write for barrier, write in pairs if flow.takes_turns({write}, barrier)}


def _only_barrier_after(flow: Flow, roots: set[int]) -> int:
    barriers = flow.next_barriers(*roots)
    if len(barriers) != 1:
        raise Refusal(f"the square roots lead to {len(barriers)} barriers")
    return barriers.pop()
