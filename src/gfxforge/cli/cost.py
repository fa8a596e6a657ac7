"""Prints what a run's kernels cost."""

from gfxforge.cli.output import Output, format_size
from gfxforge.evidence.cost import BYTES, INSTRUCTIONS, KernelCost, instructions_in, merged
from gfxforge.evidence.report import Run

WORDS = {"lds": "LDS", "memory_bytes": "memory", "lds_bytes": "LDS", "scratch_bytes": "scratch"}
_KERNELS_SHOWN = 20
_NAME_CHARACTERS = 100


def show_cost(out: Output, run: Run, *, by_kernel: bool) -> None:
    counts, kernels = run.cost, merged(cost for check in run.checks for cost in check.costs)
    if not (instructions := instructions_in(counts)):
        return
    kinds = (f"{counts[kind] / instructions:.0%} {WORDS.get(kind, kind)}" for kind in INSTRUCTIONS if counts[kind])
    out.say(f"  Its waves ran {instructions:,} instructions: {', '.join(kinds)}.")
    moved = ", ".join(f"{format_size(counts[kind])} of {WORDS[kind]}" for kind in BYTES)
    spilling = sum(bool(kernel.spilled_vgprs) for kernel in kernels)
    out.say(f"  They moved {moved}. Kernels that spill: {spilling} of {len(kernels)}.")
    if by_kernel:
        header = ("instructions", "launches", *(WORDS[kind] for kind in BYTES), "VGPRs", "spilled", "waves", "kernel")
        out.table(map(_row, kernels[:_KERNELS_SHOWN]), header=header, indent=2)
        if kernels[_KERNELS_SHOWN:]:
            out.say("  --json has them all.")


def short_name(kernel: str) -> str:
    return kernel[:_NAME_CHARACTERS] + ("..." if kernel[_NAME_CHARACTERS:] else "")


def _row(cost: KernelCost) -> tuple[str, ...]:
    sizes = (format_size(cost.counts[kind]) for kind in BYTES)
    facts = ("-" if fact is None else str(fact) for fact in (cost.vgprs, cost.spilled_vgprs, cost.occupancy))
    return f"{cost.instructions:,}", f"{cost.launches:,}", *sizes, *facts, short_name(cost.kernel)
