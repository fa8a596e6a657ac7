"""What the records of one image prove."""

from collections.abc import Iterable
from dataclasses import dataclass

from gfxforge.base.ladder import LADDER, Rung, Status, Task, height
from gfxforge.evidence.coverage import Coverage, joined
from gfxforge.evidence.record import Record, RecordedCheck


def in_order(records: Iterable[Record]) -> list[Record]:
    """Oldest first, and the same on every machine."""
    return sorted(records, key=lambda record: (record.date, record.id))


@dataclass(frozen=True)
class Failure:
    record: Record
    # None for a run that failed as a whole, such as a build or an inspection.
    check: RecordedCheck | None = None

    @property
    def reason(self) -> str:
        return self.check.account if self.check and self.check != self.record.faults[0] else self.record.why

    def is_retried_by(self, run: Record, *, passing: bool = False) -> bool:
        """Whether a run came to a verdict on that very check: with all its steps and cases, on the same data."""
        record, check = self.record, self.check
        # A record that names no judge is from before all that do, and may not have looked for this fault.
        if not (run.whole or run.as_shipped) or (record.judge and not run.judge and not run.rung.on_hardware):
            return False
        if check is None:
            return run.whole and (run.status is run.rung.status or (run.failed and not passing))
        same_data = run.seed == record.seed or run.rung.on_hardware
        verdicts = (each for each in run.checks if each.status.is_good or (each in run.faults and not passing))
        return same_data and any(each.covers(check) for each in verdicts)


class Evidence:
    """A check's failure stands for the image until that very check passes.

    Only the image's own doing counts against it: see `Record.faults`. A run on a card depends on the card and the
    host's kernel too, so no other run is that very check. Each one holds, and they can conflict.
    """

    def __init__(self, records: Iterable[Record]) -> None:
        self.records = in_order(records)
        self._counted = [record for record in self.records if not record.set_aside]
        self.on_hardware = [record for record in self._counted if record.rung.on_hardware]
        # Lowest rung first, then oldest first.
        self.standing = [each for rung in LADDER for each in self.failures_at(rung) if not self._overruled(each)]
        # The runs that those are from.
        self.failures = list({failure.record.id: failure.record for failure in self.standing}.values())
        without_gpu = (record for rung in LADDER if not rung.on_hardware for record in self._verdicts_at(rung))
        self.verdicts = [*without_gpu, *self.on_hardware]

    def failures_at(self, rung: Rung) -> list[Failure]:
        """Those that no later run of the same rung has answered."""
        found: list[Failure] = []
        for run in (record for record in self.records if record.kind is rung.task and not record.elsewhere):
            found = [failure for failure in found if rung.on_hardware or not failure.is_retried_by(run)]
            if run.failed and not run.set_aside:
                found += [Failure(run, check) for check in run.faults] or [Failure(run)]
        return found

    def _overruled(self, failure: Failure) -> bool:
        on_cards = (record for record in self.records if record.rung.on_hardware and not record.elsewhere)
        yields = failure.record.rung.yields_to_hardware
        return yields and any(failure.is_retried_by(run, passing=True) for run in on_cards)

    def _verdicts_at(self, rung: Rung) -> list[Record]:
        success = self.success(rung.task)
        return [record for record in self.failures if record.kind is rung.task] or ([success] if success else [])

    @property
    def content_id(self) -> str | None:
        return self.records[0].content_id if self.records else None

    @property
    def under_override(self) -> list[Record]:
        """The runs that would count, had the cards been of the cell's target."""
        return [record for record in self.records if record.other_targets and record.is_verdict]

    def latest(self, kind: Task) -> Record | None:
        """The newest run of this kind that speaks for the image as shipped."""
        return next((record for record in reversed(self._counted) if record.kind is kind), None)

    def success(self, kind: Task) -> Record | None:
        """The newest that reached its rung."""
        return next((record for record in reversed(self._counted) if record.kind is kind and not record.failed), None)

    @property
    def coverage(self) -> list[Coverage]:
        """Of all runs together, since the libraries' own tests are run in parts."""
        return joined(each for record in self.records for each in record.coverage)

    @property
    def passes(self) -> list[Record]:
        return [record for record in self.on_hardware if not record.failed]

    @property
    def reached(self) -> Status:
        """The highest rung that some run reached, whatever else failed."""
        rungs = [record.status for record in self.verdicts if not record.failed]
        exists = any(record.content_id for record in self.records)
        return max(rungs, key=height, default=Status.BUILT if exists else Status.UNTESTED)

    @property
    def missing(self) -> list[Rung]:
        """The rungs that `build` climbs, are below the one reached, and have no verdict."""
        kinds = {record.kind for record in self.verdicts}
        below = LADDER[: max(height(self.reached), 0)]
        return [rung for rung in below if rung.usual and rung.task not in kinds]

    @property
    def status(self) -> Status:
        return Status.FAILED if self.failures else self.reached

    @property
    def failed_at(self) -> Status | None:
        """The lowest rung at which a run failed."""
        return next((record.rung.status for record in self.failures), None)

    @property
    def conflict(self) -> bool:
        return bool(self.passes and self.failures)

    def passed_on(self, *, kernel: str, target: str) -> bool:
        """Whether the last run on a card of this target, under this kernel, passed. Records name no hosts."""
        alike = [
            record
            for record in in_order([*self.on_hardware, *self.under_override])
            if record.kernel == kernel and any(card.arch == target for card in record.cards)
        ]
        return bool(alike) and alike[-1].status == Status.PASSED
