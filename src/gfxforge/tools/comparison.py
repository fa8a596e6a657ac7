"""Sets two cells side by side: what their records say, and which kernels the same calls choose in each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from gfxforge.base.ladder import LADDER, Status, Task
from gfxforge.catalog import Catalog
from gfxforge.engine import Engine, Image
from gfxforge.evidence import Record
from gfxforge.evidence.evidence import Evidence
from gfxforge.evidence.history import History
from gfxforge.evidence.record import RecordedCheck
from gfxforge.evidence.report import Run
from gfxforge.plan import Cell
from gfxforge.suite.backends import way_of
from gfxforge.suite.options import SuiteOptions
from gfxforge.suite.runner import run_suite
from gfxforge.suite.subject import cell_subject

Json = dict[str, Any]
# By check and step.
Kernels = dict[tuple[str, str], list[str]]


@dataclass
class Side:
    cell: Cell
    catalog: Catalog
    # None if only its records are here.
    image: Image | None
    evidence: Evidence
    # Only a rehearsal tells its kernels, since records hold only their number.
    rehearsal: Run | None = None

    @classmethod
    def of(cls, cell: Cell, catalog: Catalog, image: Image | None, records: Sequence[Record]) -> "Side":
        """The image that is here speaks for the cell, or else the one that the records take for it."""
        if image:
            return cls(cell, catalog, image, Evidence(each for each in records if each.content_id == image.content_id))
        return cls(cell, catalog, None, History(each for each in records if each.cell == cell.id).current)

    def checks(self, task: Task) -> dict[str, RecordedCheck]:
        """Of the last run on the image as shipped, and any failure that still stands."""
        last = self.evidence.latest(task)
        standing = (each.check for each in self.evidence.standing if each.check and each.record.kind is task)
        return {check.name: check for check in (*(last.checks if last else ()), *standing)}

    def verdict(self, task: Task) -> Status | None:
        found = [record.result for record in self.evidence.verdicts if record.kind is task]
        return Status.FAILED if Status.FAILED in found else next(iter(found), None)

    def to_json(self) -> Json:
        sizes = (record.size_bytes for record in reversed(self.evidence.records) if record.size_bytes)
        return {
            "id": self.cell.id,
            "content_id": self.image.content_id if self.image else self.evidence.content_id,
            "size_bytes": self.image.size_bytes if self.image else next(sizes, None),
            "is_here": bool(self.image),
        }


def rehearsal_of(engine: Engine, side: Side, options: SuiteOptions, say: Callable[[str], None]) -> Run:
    """It is not recorded."""
    assert side.image
    subject = cell_subject(side.catalog, side.cell, side.image)
    backend = way_of(Task.REHEARSE).open(engine, subject, options)
    return run_suite(engine, backend, options, say, lambda _: None)


def kernels_in(run: Run) -> Kernels:
    steps = ((check, step) for check in run.checks for step in check.steps or [check])
    ran = ((check, step) for check, step in steps if step.status.is_good or step.kernels)
    return {(check.title, "" if step is check else step.name): sorted(set(step.kernels)) for check, step in ran}


def compared(first: Side, second: Side) -> Json:
    """Each value is a pair, in the order of `cells`, with None where nothing is known."""
    sides = first, second
    judging = [rung for rung in LADDER if rung.task not in (Task.BUILD, Task.PUSH)]
    return {
        "cells": [side.to_json() for side in sides],
        "verdicts": [{"task": rung.task, "status": [side.verdict(rung.task) for side in sides]} for rung in judging],
        "checks": [row for rung in judging if rung.runs_suite for row in _checks(rung.task, sides)],
        "kernels": first.rehearsal and second.rehearsal and _kernels(first.rehearsal, second.rehearsal),
        "speeds": _speeds(first.evidence, second.evidence),
    }


def _checks(task: Task, sides: Sequence[Side]) -> list[Json]:
    both = [side.checks(task) for side in sides]
    return [
        {
            "task": task,
            "name": name,
            "status": [check and check.status for check in pair],
            "detail": [check and check.detail for check in pair],
            "instructions": [check and check.instructions for check in pair],
            "cost": [check and check.cost for check in pair],
        }
        for name in both[0] | both[1]
        for pair in [[checks.get(name) for checks in both]]
    ]


def _kernels(*rehearsals: Run) -> Json:
    first, second = map(kernels_in, rehearsals)
    shared = [step for step in first if step in second and (first[step] or second[step])]
    differing = (step for step in shared if first[step] != second[step])
    rows = [{"check": step[0], "step": step[1], "kernels": [first[step], second[step]]} for step in differing]
    return {"steps": len(shared), "differing": rows, "spills": _spills(rehearsals)}


def _spills(rehearsals: Sequence[Run]) -> list[Json]:
    """The kernels that spill in either, or that differ in their occupancy. Those that spill the most come first."""
    both = [{cost.kernel: cost for check in run.checks for cost in check.costs} for run in rehearsals]
    rows = [
        {
            "kernel": kernel,
            "spilled_vgprs": [cost and cost.spilled_vgprs for cost in pair],
            "occupancy": [cost and cost.occupancy for cost in pair],
        }
        for kernel in both[0] | both[1]
        for pair in [[costs.get(kernel) for costs in both]]
        if any(cost and cost.spilled_vgprs for cost in pair) or len({cost.occupancy for cost in pair if cost}) > 1
    ]
    return sorted(rows, key=lambda row: -max(count or 0 for count in row["spilled_vgprs"]))


def _speeds(first: Evidence, second: Evidence) -> list[Json]:
    """Only where the same model of card ran both: speeds on two models say nothing about the images."""
    ours, theirs = _metrics(first), _metrics(second)
    keys = ("card", "check", "name", "unit")
    return [dict(zip(keys, key, strict=True)) | {"value": [ours[key], theirs[key]]} for key in ours if key in theirs]


def _metrics(evidence: Evidence) -> dict[tuple[str, str, str, str], float]:
    """The newest of each."""
    return {
        (", ".join(sorted({card.name for card in record.cards})), check.name, metric.name, metric.unit): metric.value
        for record in evidence.on_hardware
        for check in record.checks
        if record.cards and check.status.is_good
        for metric in check.metrics
    }
