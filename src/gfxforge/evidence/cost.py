"""What kernels cost on the virtual GPU. These are counts, and say nothing of time."""

from collections import Counter
from collections.abc import Iterable, Mapping

from pydantic import BaseModel

# In the order of gfxemu.h. An instruction counts once for each wave, and a byte once for each lane.
INSTRUCTIONS = ("vector", "matrix", "scalar", "memory", "lds", "control")
BYTES = ("memory_bytes", "lds_bytes", "scratch_bytes")
COUNTS = (*INSTRUCTIONS, *BYTES)


class KernelCost(BaseModel, defer_build=True):
    kernel: str
    symbol: str
    library: str
    launches: int
    # Empty in a rehearsal.
    counts: dict[str, int]
    # These are None if its code object does not say.
    vgprs: int | None
    spilled_vgprs: int | None
    spilled_sgprs: int | None
    # How many of its waves fit on a SIMD, at the least of its launches.
    occupancy: int | None

    @property
    def instructions(self) -> int:
        return instructions_in(self.counts)


def instructions_in(counts: Mapping[str, int]) -> int:
    return sum(counts.get(kind, 0) for kind in INSTRUCTIONS)


def total(counts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    summed: Counter[str] = Counter()
    for each in counts:
        summed.update(each)
    return dict(summed)


def merged(costs: Iterable[KernelCost]) -> list[KernelCost]:
    """One for each kernel of each library, the costliest first."""
    kernels: dict[tuple[str, str], KernelCost] = {}
    for cost in costs:
        if known := kernels.get((cost.library, cost.symbol)):
            occupancy = min(filter(None, (known.occupancy, cost.occupancy)), default=None)
            sums = {"launches": known.launches + cost.launches, "counts": total((known.counts, cost.counts))}
            kernels[cost.library, cost.symbol] = known.model_copy(update={**sums, "occupancy": occupancy})
        else:
            kernels[cost.library, cost.symbol] = cost
    return sorted(kernels.values(), key=lambda cost: (-cost.instructions, -cost.launches, cost.symbol))
