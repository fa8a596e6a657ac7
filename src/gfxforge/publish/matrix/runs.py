"""How runs are summed up, chosen for display, and compared."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from gfxforge.base.ladder import LADDER, Rung, Status, Task
from gfxforge.base.words import counted
from gfxforge.evidence import Evidence, Record
from gfxforge.evidence.record import RecordedCheck
from gfxforge.evidence.report import Outcome
from gfxforge.publish.matrix.model import Column, Entry, TargetRow

# A page stays small however many people send records. matrix.json and the records hold the rest.
SIDE_BY_SIDE = 8


def setting(record: Record) -> str:
    """What a run on hardware depends on, apart from the image."""
    cards = Counter(f"{card.name} ({card.real_target})" for card in record.cards)
    facts = [
        *(name if count == 1 else f"{count} × {name}" for name, count in cards.items()),
        record.kernel and f"Linux {record.kernel}",
        record.driver and f"amdgpu {record.driver}",
        record.override and f"HSA_OVERRIDE_GFX_VERSION={record.override}",
    ]
    return ", ".join(filter(None, facts))


def outcome_counts(record: Record) -> dict[Outcome, int]:
    counts = Counter(check.status for check in record.checks)
    return {outcome: counts[outcome] for outcome in Outcome if counts[outcome]}


def in_words(counts: dict[Outcome, int]) -> str:
    return ", ".join(f"{count} {outcome}" for outcome, count in counts.items())


def summary(record: Record) -> str:
    if record.kind is Task.INSPECT:
        severities = Counter(finding.severity for finding in record.findings)
        found = ", ".join(counted(count, word) for word, count in severities.items())
        return f"{record.files or 0} files with device code; {found or 'no findings'}"
    return f"checks: {in_words(outcome_counts(record))}" if record.checks else ""


def is_remarkable(check: RecordedCheck) -> bool:
    """Whether there is more to say of it than its name and its outcome."""
    whole = not check.partial and all(outcome.is_good for outcome in check.steps or ())
    return bool(check.metrics) or not (check.status is Outcome.SKIPPED or (check.status.is_good and whole))


@dataclass(frozen=True)
class Shown:
    """The newest of the runs that had one setting and one result."""

    record: Record
    times: int


def hardware_runs(evidence: Evidence) -> list[Shown]:
    """Failures and passes by turns, newest first, so that neither can crowd out the other."""
    groups: dict[tuple[str, str], list[Record]] = {}
    for record in reversed(evidence.on_hardware):
        groups.setdefault((record.status, setting(record)), []).append(record)
    failed, passed = (
        [Shown(group[0], len(group)) for (status, _), group in groups.items() if status == wanted]
        for wanted in ("failed", "passed")
    )
    return [shown for pair in zip_longest(failed, passed) for shown in pair if shown][:SIDE_BY_SIDE]


def wrong_numbers(evidence: Evidence) -> list[str]:
    """What the failed checks of the newest failures said."""
    said = (
        f"{check.name}{step and f', {step}'}: {detail}"
        for failure in sorted(evidence.standing, key=lambda failure: failure.record.date, reverse=True)
        if (check := failure.check) and check.status is Outcome.WRONG
        for step, detail in [(each.name, each.detail) for each in check.failed_steps] or [("", check.detail)]
        if detail
    )
    return list(dict.fromkeys(said))[:SIDE_BY_SIDE]


@dataclass(frozen=True)
class Tally:
    """Records name no people and no machines, so who has tested is told in card models and Linux kernels."""

    image: str
    cards: int
    kernels: int
    passed: int
    failed: int


def tallies(entry: Entry) -> list[Tally]:
    groups = {
        "current": entry.evidence.on_hardware,
        "other builds": [record for evidence in entry.history.others for record in evidence.on_hardware],
    }
    return [
        Tally(
            image,
            cards=len({(card.name, card.arch) for record in records for card in record.cards}),
            kernels=len({record.kernel for record in records if record.kernel}),
            passed=sum(record.status is Status.PASSED for record in records),
            failed=sum(record.status is Status.FAILED for record in records),
        )
        for image, records in groups.items()
        if records
    ]


@dataclass(frozen=True)
class Line:
    name: str
    checks: Sequence[RecordedCheck | None]

    @property
    def differs(self) -> bool:
        return len({check and check.status for check in self.checks}) > 1

    @property
    def is_telling(self) -> bool:
        return self.differs or any(check and check.metrics for check in self.checks)


@dataclass(frozen=True)
class Comparison:
    """The variants of one target and ROCm version, check by check."""

    column: Column
    rung: Rung
    columns: Sequence[tuple[Entry, Record]]
    lines: Sequence[Line]


def comparisons(row: TargetRow) -> list[Comparison]:
    """Runs of different rungs are never compared. A lower rung is left out where a higher one has all its cells."""
    found = []
    for column in dict.fromkeys(entry.column for entry in row.entries):
        higher: set[str] = set()
        for rung in (rung for rung in reversed(LADDER) if rung.runs_suite):
            columns = [(entry, record) for entry in row.at(column) for record in _runs(entry.evidence, rung)]
            cells = {entry.id for entry, _ in columns}
            if len(cells) > 1 and not cells <= higher:
                higher = cells
                named = [{check.name: check for check in record.checks} for _, record in columns]
                names = dict.fromkeys(name for checks in named for name in checks)
                lines = [Line(name, [checks.get(name) for checks in named]) for name in names]
                found.append(Comparison(column, rung, columns, lines))
    return found


def _runs(evidence: Evidence, rung: Rung) -> list[Record]:
    if rung.on_hardware and evidence.conflict:
        return [shown.record for shown in hardware_runs(evidence)[:2]]
    latest = evidence.latest(rung.task)
    return [latest] if latest else []
