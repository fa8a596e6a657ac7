"""What a prompt and a token cost on gfx803, with gfxforge's kernels and with ggml's own. These are counts."""

from collections.abc import Iterator
from pathlib import Path

from gfxforge.evidence.cost import instructions_in, total
from gfxforge.image.build.builder import Builder

from .commands import json_of, task
from .emulator import UNCHECKED
from .rows import Row

# A step of the check, the kernels that count in it, and the most that their scratch may be of stock's.
_WORK = {
    "A Q4_K_M prompt": ("prompt", "", 0.1),
    "Its attention, 8,192 tokens deep": ("deep prompt", "flash_attn", 0.1),
    "A generated token": ("token", "", None),
}


def measure_prompt(_builder: Builder, scratch: Path) -> Iterator[Row]:
    json_of(task("build", "--arch", "gfx803", "--no-check"), scratch)
    emulate = ("emulate", "--arch", "gfx803", "--results", "records", "--check", "llama-speed", "--long", *UNCHECKED)
    for work, (step, kernels, scratch_goal) in _WORK.items():
        (check,) = json_of(task(*emulate, "--step", step), scratch)["runs"][0]["checks"]
        costs = [cost for cost in check["costs"] if kernels in cost["kernel"]]
        ours, stock = (
            total(cost["counts"] for cost in costs if ("stock" in cost["library"]) == side) for side in (False, True)
        )
        yield Row(f"{work}, instructions", instructions_in(ours), instructions_in(stock), "stock", "millions", 1)
        if scratch_goal:
            yield Row(f"{work}, scratch", ours["scratch_bytes"], stock["scratch_bytes"], "stock", "bytes", scratch_goal)
