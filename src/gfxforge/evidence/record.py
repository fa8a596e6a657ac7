"""The record of one run. Records come from other machines, so whatever reaches a command or a link has a pattern."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, Field, WithJsonSchema, model_validator

from gfxforge.base import cell_id
from gfxforge.base.ladder import RUNGS, STATUSES, Rung, Status, Task
from gfxforge.evidence.coverage import Coverage
from gfxforge.evidence.report import Card, Metric, Outcome, Stored

FORMAT = 1
# The name of the one check of a run of the user's own program.
COMMAND = "command"
LINK = r"^https?://[A-Za-z0-9._:-]+(/[A-Za-z0-9._~/%+-]*)?$"

Digest = Annotated[str, Field(pattern=r"^sha256:[0-9a-f]{64}$")]
CellName = Annotated[str, Field(pattern=cell_id.PATTERN, max_length=cell_id.MAX_LENGTH)]
Arch = Annotated[str, Field(pattern=r"^gfx[0-9a-z-]+$", max_length=32)]
Reference = Annotated[str, Field(pattern=r"^[A-Za-z0-9\[][A-Za-z0-9._/:\[\]-]*$", max_length=400)]
Link = Annotated[str, Field(pattern=LINK)]
Judge = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]
Count = Annotated[int, Field(ge=0, lt=2**63)]
Seconds = Annotated[float, Field(ge=0)]


class BuiltComponent(Stored):
    name: str
    how: Literal["package", "source", "skipped"]
    version: str | None = None
    reason: str = ""
    giver: str | None = Field(default=None, description="The target whose code was relabelled as this one's.")


class RecordedFinding(Stored):
    rule: str
    severity: str
    path: str = ""
    message: str


class FailedStep(Stored):
    name: str
    detail: str


class CheckFinding(Stored):
    kind: str
    where: str = Field(description="The kernel, or the call.")
    message: str
    place: str = Field(default="", description="The file and line, if there was debug information.")
    other: str = Field(default="", description="The other side of a race.")
    test: str = ""


# Not a model: a matrix holds hundreds of thousands of these, and slots take a third of the memory.
@dataclass(frozen=True, slots=True, kw_only=True)
class RecordedCheck:
    name: str
    status: Outcome
    required: bool = False
    detail: str = ""
    seconds: Seconds = 0
    steps: Annotated[dict[Outcome, Count] | None, Field(description="How many steps came to each outcome.")] = None
    kernels: Annotated[Count, Field(description="How many different kernels a rehearsal saw.")] = 0
    metrics: tuple[Metric, ...] = ()
    instructions: Annotated[Count | None, Field(description="How many its kernels' waves ran on the emulator.")] = None
    cost: Annotated[dict[str, Count] | None, Field(description="Those by kind, and the bytes that they moved.")] = None
    failed_steps: Annotated[tuple[FailedStep, ...], Field(description="The first few, with their wrong numbers.")] = ()
    cases: Annotated[tuple[str, ...], Field(description="What it ran besides its usual cases, such as `long`.")] = ()
    partial: Annotated[bool, Field(description="Whether some of its steps were held back.")] = False
    excused: Annotated[bool, Field(description="Whether the user's own deadline or input may have failed it.")] = False
    findings: Annotated[tuple[CheckFinding, ...], Field(description="The first few of the virtual GPU's.")] = ()
    suppressed: Annotated[Count, Field(description="How many more were suppressed.")] = 0

    def covers(self, other: "RecordedCheck") -> bool:
        """Whether it is the same check, and did all that the other did. With several cards, names end in the card."""
        same = self.name.partition(" [GPU")[0] == other.name
        return same and not self.partial and set(self.cases) >= set(other.cases)

    @property
    def account(self) -> str:
        return f"{self.name}: {self.detail or self.status}"

    @property
    def good_steps(self) -> int:
        return sum(count for outcome, count in (self.steps or {}).items() if outcome.is_good)

    @property
    def bad_steps(self) -> int:
        return sum(count for outcome, count in (self.steps or {}).items() if outcome.is_bad)


class Record(Stored):
    """What one run of gfxforge found out about one image."""

    format: Literal[1]
    kind: Task
    status: Annotated[Status, WithJsonSchema({"enum": [*STATUSES, Status.FAILED, Status.UNTESTED], "type": "string"})]
    reason: str = ""
    date: AwareDatetime
    gfxforge: str = Field(description="The version that made the record.")
    judge: Judge | None = Field(default=None, description="A hash of the code and recipes that gave the verdict.")
    cell: CellName | None = Field(default=None, description="Absent for an image that gfxforge did not build.")
    arch: Arch
    content_id: Digest | None = Field(default=None, description="Absent only if the build failed.")
    whole: bool = Field(default=False, description="Whether all checks were asked for, on the image as shipped.")
    as_shipped: bool | None = Field(default=None, description="Whether the image and its GPU were left unchanged.")
    seconds: Seconds | None = None
    size_bytes: Count | None = None
    stack: str | None = None
    components: tuple[BuiltComponent, ...] = ()
    files: Count | None = Field(default=None, description="How many files with device code an inspection read.")
    findings: tuple[RecordedFinding, ...] = ()
    checks: tuple[RecordedCheck, ...] = ()
    coverage: tuple[Coverage, ...] = Field(default=(), description="What its good steps launched, on the emulator.")
    warnings: tuple[str, ...] = ()
    stand_in: str | None = Field(default=None, description="What stood in for the GPU, if anything did.")
    cards: tuple[Card, ...] = ()
    target_id: str | None = None
    override: str | None = Field(default=None, description="HSA_OVERRIDE_GFX_VERSION, if it was set.")
    kernel: str | None = None
    driver: str | None = None
    seed: int | None = None
    repository: Reference | None = Field(default=None, description="Where the image was pushed.")
    digest: Digest | None = None
    log: str = Field(default="", description="The end of the output of what failed.")
    log_url: Link | None = Field(default=None, description="The CI run that made the record.")

    @model_validator(mode="after")
    def _claims_no_more_than_it_shows(self) -> Self:
        if not 2000 <= self.date.year <= 9000:
            raise ValueError("the date is out of range")
        if self.status not in (self.rung.status, Status.FAILED, Status.UNTESTED):
            raise ValueError(f"a {self.kind} run cannot yield {self.status}")
        if self.content_id is None and (self.kind, self.status) != (Task.BUILD, Status.FAILED):
            raise ValueError("content_id is missing")
        if self.kind is Task.PUSH and not (self.repository and self.digest):
            raise ValueError("a push needs repository and digest")
        return self

    def doubt_about(self, status: Status) -> str | None:
        """Why the checks do not bear out this status, if they do not."""
        if not (self.rung.runs_suite and status is self.rung.status):
            return None
        good = [check for check in self.checks if check.status.is_good]
        gaps = [check for check in self.checks if check.status.is_bad or (check.required and not check.status.is_good)]
        if gaps:
            return f"{gaps[0].name} is {gaps[0].status}"
        if self.rung.on_hardware:
            if self.stand_in or any(check.status is not Outcome.PASSED for check in good):
                return "it ran on a stand-in"
            if not self.cards:
                return "it names no card"
            if not self.whole:
                return "it was not the whole suite on the image as shipped"
            if not any(check.required for check in good):
                return "no required check ran"
        others = (f"{check.name} is {check.status}" for check in good if check.status.value != status.value)
        return next(others, None) if good else "no check ran"

    @property
    def rung(self) -> Rung:
        return RUNGS[self.kind]

    @cached_property
    def faults(self) -> tuple[RecordedCheck, ...]:
        """The failed checks that are the image's own doing, however much of the suite ran."""
        bad = tuple(each for each in self.checks if each.status.is_bad and not each.excused and each.name != COMMAND)
        if self.whole or self.as_shipped:
            return bad
        # Earlier releases did not say if a part of the suite ran as shipped. Users' settings seldom cause these two.
        untold = self.as_shipped is None and not self.rung.on_hardware
        return tuple(each for each in bad if untold and each.status in (Outcome.WRONG, Outcome.HAZARD))

    @property
    def failed(self) -> bool:
        """Earlier releases left a run `untested` if it was interrupted after a failure."""
        return self.status is Status.FAILED or bool(self.faults)

    @property
    def result(self) -> Status:
        return Status.FAILED if self.failed else self.status

    @property
    def why(self) -> str:
        """The reason for `result`."""
        return self.faults[0].account if self.result is not self.status else self.reason

    @cached_property
    def set_aside(self) -> str | None:
        """Why the run is shown but gives no status, if that is so."""
        if self.elsewhere or self.is_verdict:
            return self.elsewhere
        if self.failed and self.as_shipped:
            return "failed by the user's own deadline or input"
        return "came to no verdict" if self.whole else "not the whole set of checks on the image as shipped"

    @cached_property
    def elsewhere(self) -> str | None:
        """What it ran on, if that was not what the image is for."""
        if self.rung.on_hardware and self.stand_in:
            return "ran on a stand-in, not on a GPU"
        if self.cell and cell_id.CellId.parse(self.cell).arch != self.arch:
            return f"ran as {self.arch}, which the image is not for"
        return f"ran under an override, on {', '.join(self.other_targets)}" if self.other_targets else None

    @property
    def is_verdict(self) -> bool:
        """Whether it found a fault, or all checks came to a verdict. Nothing may have stood in for a card."""
        decided = bool(self.faults) or (self.whole and self.status is not Status.UNTESTED)
        return decided and not (self.rung.on_hardware and self.stand_in)

    @property
    def other_targets(self) -> list[str]:
        """Those of the cards, if none is what the cell is for. Such a run says nothing about the cell's own cards."""
        if not (self.cell and self.cards):
            return []
        targets = {card.arch for card in self.cards}
        return [] if cell_id.CellId.parse(self.cell).runs_on in targets else sorted(targets)

    @property
    def when(self) -> datetime:
        return self.date.astimezone(UTC)

    @property
    def pull_reference(self) -> str | None:
        return f"{self.repository}@{self.digest}" if self.repository and self.digest else None

    @cached_property
    def id(self) -> str:
        """A hash of all that the record says, so records that differ never share a file name."""
        return hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:16]

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


def record_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Record.model_json_schema()}
