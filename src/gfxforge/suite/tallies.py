"""Reads gfxcheck's tallies, of which each process has one for each kernel and size of launch."""

from collections.abc import Iterable, Mapping
from typing import Any

from gfxforge.evidence.cost import COUNTS, KernelCost, merged
from gfxforge.host.virtual_gpu import VirtualCard
from gfxforge.suite.occupancy import Needs, occupancy


def costs_of(tallies: Iterable[Mapping[str, Any]], card: VirtualCard, *, computes: bool) -> list[KernelCost]:
    return merged(_cost(tally, card, computes) for tally in tallies)


def _cost(tally: Mapping[str, Any], card: VirtualCard, computes: bool) -> KernelCost:
    threads, lanes, lds_bytes, vgprs, sgprs, spilled_vgprs, spilled_sgprs = tally["facts"]
    described = bool(vgprs or sgprs)
    return KernelCost(
        kernel=tally["kernel"],
        symbol=tally["symbol"],
        library=tally["library"],
        launches=tally["launches"],
        counts=dict(zip(COUNTS, tally["counts"], strict=True)) if computes else {},
        vgprs=vgprs if described else None,
        spilled_vgprs=spilled_vgprs if described else None,
        spilled_sgprs=spilled_sgprs if described else None,
        occupancy=occupancy(Needs(threads, lanes, lds_bytes, vgprs, sgprs), card) if described else None,
    )
