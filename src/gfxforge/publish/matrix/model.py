"""What the matrix says, apart from how it is written."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from gfxforge.base.cell_id import CellId
from gfxforge.base.ladder import MEANINGS, Status, Task, height
from gfxforge.base.words import counted
from gfxforge.catalog import Catalog
from gfxforge.catalog.issues import KnownIssue
from gfxforge.catalog.model import Target
from gfxforge.evidence import BuiltComponent, Evidence, Record
from gfxforge.evidence.history import History, histories
from gfxforge.evidence.judge import judge_of
from gfxforge.plan import Cell, Plan, Unsupported
from gfxforge.plan.cell import REPOSITORY
from gfxforge.plan.compile_records import compiles_of, load_compile_records
from gfxforge.plan.matrixfile import Declaration, ExpectedFailure
from gfxforge.plan.selectors import default_cell

_MAKERS = {"debian": "Debian", "amd": "AMD"}


@dataclass(frozen=True)
class Column:
    vendor: str
    rocm: str

    @property
    def maker(self) -> str:
        return _MAKERS.get(self.vendor, self.vendor)

    @property
    def title(self) -> str:
        return f"{self.maker}'s ROCm {self.rocm}"

    @property
    def order(self) -> tuple[object, ...]:
        return [*_MAKERS, self.vendor].index(self.vendor), self.vendor, _version(self.rocm)


@dataclass(frozen=True)
class Entry:
    """One cell. With neither `cell` nor `refusal`, it is known only from records."""

    name: CellId
    history: History
    cell: Cell | None
    refusal: Unsupported | None
    faults: Sequence[KnownIssue]
    # The components that it compiles by a recipe that has never been seen to finish, for any target.
    untried_recipes: Sequence[str]
    # Those of this gfxforge.
    judges: Mapping[Task, str | None]
    expected_failure: ExpectedFailure | None = None
    # How many files that are named for this cell could not be counted. Any of them may hold a failure.
    unread: int = 0
    # Why the matrix file expects no record of it.
    untested: Declaration | None = None

    @property
    def is_listed(self) -> bool:
        """Only the cells of the matrix file speak for a target: nobody else may be able to build the others."""
        return bool(self.cell or self.refusal)

    @property
    def column(self) -> "Column":
        return Column(self.name.vendor, self.name.rocm)

    @cached_property
    def id(self) -> str:
        return str(self.name)

    @property
    def image(self) -> str:
        return f"{REPOSITORY}:{self.id}"

    @property
    def evidence(self) -> Evidence:
        return self.history.current

    @cached_property
    def status(self) -> Status:
        return Status.UNSUPPORTED if self.refusal and not self.history.records else self.evidence.status

    @property
    def label(self) -> str:
        """The status, with what qualifies it."""
        if self.evidence.conflict:
            return f"failed {len(self.evidence.failures)}, passed {len(self.evidence.passes)}"
        if self.evidence.failures:
            return f"failed {self.evidence.failures[0].rung.noun}"
        borrowed = self.evidence.under_override
        if borrowed and self.status is not Status.PASSED:
            outcome = Status.FAILED if any(record.status is Status.FAILED for record in borrowed) else Status.PASSED
            targets = {target for record in borrowed if record.status is outcome for target in record.other_targets}
            return f"{self.status}; {outcome} on {', '.join(sorted(targets))}"
        if missing := self.evidence.missing:
            return f"{self.status}; not {' or '.join(rung.status for rung in missing)}"
        return self.status.value

    @property
    def doubt(self) -> str:
        """What speaks against the status, though it does not change it."""
        if self.unread:
            return f"{counted(self.unread, 'record')} not read"
        failed_beside = any(evidence.failures for evidence in self.history.beside)
        return "another build failed" if failed_beside and self.status is not Status.FAILED else ""

    def has_older_judge(self, record: Record) -> bool:
        return record.judge != self.judges[record.kind]

    @property
    def older_judge(self) -> list[Task]:
        """The tasks of which no verdict is from the judge of this gfxforge."""
        renewed = {record.kind for record in self.evidence.verdicts if not self.has_older_judge(record)}
        return list(dict.fromkeys(record.kind for record in self.evidence.verdicts if record.kind not in renewed))

    @property
    def other_failures(self) -> list[Record]:
        """Newest first: those of other images, those that a later run has replaced, and those that do not count."""
        deciding = {record.id for record in self.evidence.failures}
        return [record for record in reversed(self.history.failed_runs) if record.id not in deciding]

    @property
    def is_partial(self) -> bool:
        """Less in the image makes a pass easier, and the image less useful."""
        return bool(self.name.choice("only") or self.name.choice("without"))

    @property
    def reason(self) -> str:
        if self.refusal and self.status is Status.UNSUPPORTED:
            return self.refusal.error.message
        if self.untested and not self.history.records:
            return self.untested.reason
        return next((failure.reason for failure in self.evidence.standing), "")

    @property
    def size_bytes(self) -> int | None:
        return next((record.size_bytes for record in self.evidence.records if record.size_bytes), None)

    @property
    def date(self) -> datetime | None:
        return self.evidence.records[-1].when if self.evidence.records else None

    @cached_property
    def components(self) -> Sequence[BuiltComponent]:
        """As built, or else as planned."""
        if (build := self.evidence.latest(Task.BUILD)) and build.components:
            return build.components
        return [BuiltComponent.model_validate(part.to_json()) for part in self.cell.parts] if self.cell else ()

    @property
    def pull_reference(self) -> str | None:
        push = self.evidence.latest(Task.PUSH)
        return push.pull_reference if push else None

    def has(self, component: str) -> bool:
        return any(part.name == component and part.how != "skipped" for part in self.components)


@dataclass(frozen=True)
class TargetRow:
    arch: str
    # None if only records name it.
    target: Target | None
    entries: Sequence[Entry]
    # The ID of the cell that plain `build` makes for it.
    default: str | None

    @property
    def cards(self) -> list[str]:
        return [card.name for card in self.target.cards] if self.target else []

    @property
    def listed(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_listed]

    def at(self, column: Column) -> list[Entry]:
        return [entry for entry in self.entries if entry.column == column]

    @cached_property
    def candidates(self) -> list[Entry]:
        """For the best image and the target's tag: the default cell alone, unless that has failed or is not listed."""
        usable = [
            entry
            for entry in self.listed
            if entry.status not in (Status.FAILED, Status.UNSUPPORTED) or entry.evidence.conflict
            if not entry.expected_failure
        ]
        return [entry for entry in usable if self.is_sound_default(entry)] or usable

    @cached_property
    def best(self) -> Entry | None:
        """The image to try first. One that failed is never it, unless it also passed on some card."""
        return max(self.candidates, key=self.merit, default=None)

    def is_sound_default(self, entry: Entry) -> bool:
        return entry.id == self.default and entry.status is not Status.FAILED

    def merit(self, entry: Entry) -> tuple[object, ...]:
        return (
            self.is_sound_default(entry),
            not entry.is_partial,
            # A conflict has passed on some card, so it ranks just below a clean pass.
            height(entry.evidence.reached) - entry.evidence.conflict / 2,
            not entry.untried_recipes,
            -len(entry.faults),
            bool(self.target and entry.name.variant == self.target.default_tensile),
            bool(entry.cell and entry.cell.stack.preferred),
            _version(entry.name.rocm),
        )


@dataclass(frozen=True)
class Matrix:
    catalog: Catalog
    rows: Sequence[TargetRow]
    records: Sequence[Record]
    # The names of the files that could not be counted.
    unread: Sequence[str] = ()

    @cached_property
    def entries(self) -> list[Entry]:
        return [entry for row in self.rows for entry in row.entries]

    @cached_property
    def columns(self) -> list[Column]:
        return sorted({entry.column for entry in self.entries}, key=lambda column: column.order)

    @property
    def counts(self) -> dict[Status, int]:
        counts = Counter(entry.status for entry in self.entries)
        return {status: counts[status] for status in MEANINGS if counts[status]}

    @property
    def date(self) -> datetime | None:
        """Of the newest record, so that the same records always give the same files."""
        return max((record.when for record in self.records), default=None)

    @property
    def headline(self) -> str:
        tried = sum(bool(entry.evidence.on_hardware) for entry in self.entries)
        if not tried and any(evidence.on_hardware for entry in self.entries for evidence in entry.history.others):
            return "Only other builds of these images have been tested on an AMD GPU."
        if not tried:
            return "None of these images has been tested on an AMD GPU."
        return f"Tested on an AMD GPU: {tried} of {len(self.entries)} cells."

    @property
    def other_targets(self) -> list[Target]:
        listed = {row.arch for row in self.rows}
        return [target for target in self.catalog.targets.values() if target.name not in listed]

    def row(self, arch: str | None) -> TargetRow | None:
        return next((row for row in self.rows if row.arch == arch), None)


def make_matrix(plan: Plan, records: Iterable[Record], unread: Sequence[str] = ()) -> Matrix:
    catalog, kept = plan.catalog, list(records)
    cells = {cell.id: cell for cell in plan.cells}
    refusals = {item.id: item for item in plan.unsupported}
    known, compiles = histories(kept), load_compile_records()
    judges = {task: judge_of(task, catalog) for task in Task}
    by_target = defaultdict(list)
    for text in sorted({*cells, *refusals, *known}):
        cell, name = cells.get(text), catalog.cell_id(text)
        # An image that runs under an override is listed with the cards that it is for.
        arch = name.runs_on
        faults = cell.known_faults(catalog) if cell else catalog.card_faults(arch)
        history = known.get(text) or History()
        unproved = cell.from_recipes if cell and not history.ever_built else ()
        untried = [part.name for part in unproved if not compiles_of(part.recipe, compiles)]
        expected, lost = plan.expected_failures.get(text), sum(file.startswith(f"{text}.") for file in unread)
        entry = Entry(
            name, history, cell, refusals.get(text), faults, untried, judges, expected, lost, plan.untested.get(text)
        )
        by_target[arch].append(entry)
    order = [*(name for name in catalog.targets if name in by_target), *sorted(set(by_target) - set(catalog.targets))]
    rows = []
    for arch in order:
        target, entries = catalog.targets.get(arch), sorted(by_target[arch], key=lambda entry: entry.column.order)
        rows.append(TargetRow(arch, target, entries, default_cell(target, catalog).id if target else None))
    return Matrix(catalog, rows, kept, sorted(unread))


def _version(rocm: str) -> tuple[int, ...]:
    return tuple(map(int, rocm.split(".")))
