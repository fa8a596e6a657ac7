"""What a compile is expected to take, and where each figure comes from."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gfxforge.plan.compile_records import Compile, compiles_of
from gfxforge.plan.recipe import Recipe


@dataclass(frozen=True)
class BuildMachine:
    cores: int
    memory_mb: int

    @classmethod
    def here(cls) -> "BuildMachine":
        return cls(os.cpu_count() or 1, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 1_000_000)


@dataclass(frozen=True)
class Cost:
    # Whether any recorded compile used this recipe.
    built: bool
    measured: bool
    basis: str
    jobs: int
    memory_mb: int
    cpu_minutes: int | None = None
    disk_mb: int | None = None

    @property
    def minutes(self) -> int | None:
        return None if self.cpu_minutes is None else math.ceil(self.cpu_minutes / self.jobs)

    def to_json(self) -> dict[str, Any]:
        keys = ("minutes", "cpu_minutes", "jobs", "memory_mb", "disk_mb", "measured", "basis")
        return {"ever_built": self.built, "estimate": {key: getattr(self, key) for key in keys}}


def cost_of(recipe: Recipe, history: Sequence[Compile], machine: BuildMachine, arch: str = "") -> Cost:
    """By the compile that reused least; of several, by the newest for this target, or else for any."""
    steps, compiles = recipe.steps, compiles_of(recipe, history)
    jobs = max(1, min(machine.cores, machine.memory_mb // steps.job_mb))
    # One that came mostly from ccache says little about the rest.
    telling = [(each, each.usage) for each in compiles if each.usage and each.usage.compiled >= each.usage.reused]
    if telling:
        record, usage = max(reversed(telling), key=lambda pair: (pair[1].share_compiled, pair[0].arch == arch))
        files = usage.compiled + usage.reused
        basis = f"measured for {record.arch} on {record.date}" + (
            f", scaled from the {usage.compiled} of {files} files that ccache lacked" if usage.reused else ""
        )
        minutes = math.ceil(usage.cpu_seconds / usage.share_compiled / 60)
        return Cost(True, True, basis, jobs, jobs * usage.job_mb, minutes, usage.disk_mb)
    if guess := steps.estimate:
        return Cost(bool(compiles), False, guess.basis, jobs, jobs * steps.job_mb, guess.cpu_minutes, guess.disk_mb)
    return Cost(bool(compiles), False, "the recipe gives no estimate", jobs, jobs * steps.job_mb)
