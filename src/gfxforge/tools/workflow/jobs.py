"""Turns a plan into the job matrices of a workflow run."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import ceil

from gfxforge.image.build.cells import needed_bytes
from gfxforge.plan import Cell, Plan
from gfxforge.plan.compile_records import load_compile_records
from gfxforge.plan.cost import BuildMachine, cost_of

# GitHub's limit for a run, less room for the jobs that are in no matrix.
MOST_JOBS = 256 - 6
# GitHub's own runners, by the visibility of the repository, with the disk that it promises and its limit on a job.
HOSTED = {"public": BuildMachine(4, 16_000), "private": BuildMachine(2, 7_000)}
HOSTED_DISK_MB = 14_000
HOSTED_MINUTES = 360
# A guess: the recipes give no sizes for a vendor's own packages, which bring the compiler and every target's code.
_VENDOR_PACKAGES_MB = 15_000


@dataclass(frozen=True)
class Jobs:
    build: list[dict[str, str]]
    # One for each target that has a runner: its cells take turns on the card.
    validate: list[dict[str, str]]
    # Targets with no runner get no job, which would wait in the queue for a day.
    untested: list[str]
    # The cells that get no job, each with what it needs.
    too_large: dict[str, str]


def plan_jobs(plan: Plan, runners: Collection[str], hosted: BuildMachine | None = None, large_runner: str = "") -> Jobs:
    """With `hosted`, a cell that does not fit there goes to `large_runner`, or else is left out."""
    large = {cell.id: need for cell in plan.cells if hosted and (need := _excess(cell, hosted))}
    left_out = {} if large_runner else large
    by_target: dict[str, list[str]] = {}
    for cell in plan.cells:
        by_target.setdefault(cell.runs_on, []).extend([] if cell.id in left_out else [cell.id])
    validate = [
        {"arch": arch, "cells": " ".join(cells)} for arch, cells in by_target.items() if cells and arch in runners
    ]
    # Neighbours on one stack share its stages.
    names = [cell.id for cell in sorted(plan.cells, key=lambda cell: cell.stack.name) if cell.id not in left_out]
    # Each of the two kinds of runner may end with a job that is not full.
    size = max(1, ceil(len(names) / (MOST_JOBS - len(validate) - 1)))
    build = _shared([name for name in names if name not in large], size)
    build += (job | {"runner": large_runner} for job in _shared([name for name in names if name in large], size))
    return Jobs(build, validate, [arch for arch in by_target if arch not in runners], left_out)


def _shared(names: Sequence[str], size: int) -> list[dict[str, str]]:
    groups = (names[start : start + size] for start in range(0, len(names), size))
    return [{"name": group[0], "cells": " ".join(group)} for group in groups]


def _excess(cell: Cell, machine: BuildMachine) -> str:
    """By the estimates that `plan` prints. Every compile's directory stays until the job ends."""
    costs = [cost_of(part.recipe, load_compile_records(), machine, cell.arch) for part in cell.from_recipes]
    disk_mb = needed_bytes(cell) / 1e6 + sum(cost.disk_mb or 0 for cost in costs)
    disk_mb += 0 if cell.stack.is_distribution else _VENDOR_PACKAGES_MB
    minutes = sum(cost.minutes or 0 for cost in costs)
    memory_mb = max((cost.memory_mb for cost in costs), default=0)
    needs = (
        disk_mb > HOSTED_DISK_MB and f"{disk_mb / 1e3:.0f} GB of disk",
        minutes > HOSTED_MINUTES and f"{minutes} minutes",
        memory_mb > machine.memory_mb and f"{memory_mb / 1e3:.0f} GB of memory",
    )
    return " and ".join(need for need in needs if need)
