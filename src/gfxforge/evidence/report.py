"""What a check, and a run of checks, came to."""

import math
from collections.abc import Callable
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, computed_field, field_validator

from gfxforge.base.ladder import LADDER, STATUSES, Rung, Status
from gfxforge.evidence.cost import KernelCost, total
from gfxforge.evidence.coverage import Coverage
from gfxforge.evidence.findings import Finding

FORMAT = 1


class Outcome(StrEnum):
    """gfxcheck writes these words, but for the first three, for which it has "ok", and the last."""

    PASSED = "passed"
    REHEARSED = "rehearsed"
    EMULATED = "emulated"
    WRONG = "wrong"
    HAZARD = "hazard"
    FAILED = "failed"
    CRASHED = "crashed"
    DEVICE_ASSERTION = "device-assertion"
    TIMED_OUT = "timed-out"
    OUT_OF_MEMORY = "out-of-memory"
    UNSUPPORTED = "unsupported"
    # The limit of our emulator, and no fault of the image.
    NOT_EMULATED = "not-emulated"
    SKIPPED = "skipped"
    # Only in stored records, whose IDs hash the word: a check of `validate` went well on something else than a card.
    SIMULATED = "simulated"

    @property
    def is_good(self) -> bool:
        return self is Outcome.SIMULATED or self.value in STATUSES

    @property
    def is_bad(self) -> bool:
        """Counts against the image. The rest say only that nothing was learned."""
        neutral = (Outcome.OUT_OF_MEMORY, Outcome.UNSUPPORTED, Outcome.NOT_EMULATED, Outcome.SKIPPED)
        return not self.is_good and self not in neutral


class Stored(BaseModel):
    # Unknown keys are ignored, so that a later release can add some without a new format.
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class Metric(Stored):
    name: str
    value: float
    unit: str


class Card(Stored):
    name: str
    real_target: str

    @property
    def arch(self) -> str:
        """Without the xnack and sramecc modes."""
        return self.real_target.partition(":")[0]


class StepResult(BaseModel, defer_build=True):
    name: str
    status: Outcome
    detail: str = ""
    kernels: list[str] = []
    # What it exercises in a library that compiles its kernels as it runs: a group, and a number in that.
    covers: list[tuple[str, int]] = Field(default=[], exclude=True)
    missing_files: list[str] = Field(default=[], exclude=True)


class CheckResult(StepResult):
    required: bool = False
    # None if the check took all devices, or never ran.
    device: int | None = None
    alone: bool = False
    # On the ROCm inside a cell's wheel, and not on the image's own.
    on_wheel: bool = False
    seconds: float = 0
    steps: list[StepResult] = []
    metrics: list[Metric] = []
    notes: list[str] = []
    # Of a project's own tests: how many passed, failed and were skipped.
    counts: dict[str, int] | None = None
    # On the emulator: one for each instruction of each wave, in all kernels but the runtime's own.
    instructions: int | None = None
    costs: list[KernelCost] = []
    # As the HIP runtime reported them.
    card: str | None = None
    target: str | None = None
    stand_in: str | None = None
    runtime: str | None = None
    kfd: bool = False
    # The end of what it printed, if it did not go well.
    output: str = ""
    trace: str | None = None
    # The run lists them, with those that were suppressed apart.
    findings: list[Finding] = Field(default=[], exclude=True)
    # Why gfxcheck has ended a program early, with no blame: "late" or "silent".
    stopped: str | None = Field(default=None, exclude=True)
    absent: str | None = Field(default=None, exclude=True)
    # False if what the check is about does not exist in this image, so that it is not required.
    applies: bool = Field(default=True, exclude=True)
    # Of a component's program, which does not say what it ran on.
    is_program: bool = Field(default=False, exclude=True)
    # As in a record's check.
    cases: list[str] = Field(default=[], exclude=True)
    partial: bool = Field(default=False, exclude=True)
    excused: bool = Field(default=False, exclude=True)

    @field_validator("metrics", mode="before")
    @classmethod
    def _finite(cls, metrics: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [metric for metric in metrics if math.isfinite(dict(metric)["value"])]

    @property
    def cost(self) -> dict[str, int]:
        return total(each.counts for each in self.costs)

    @property
    def title(self) -> str:
        where = "" if self.device is None else f" [GPU {self.device}{' alone' if self.alone else ''}]"
        return self.name + (" [wheel]" if self.on_wheel else "") + where


class Run(BaseModel, defer_build=True):
    format: int = FORMAT
    # The noun of its rung.
    mode: str
    image: str
    arch: str
    # With the xnack and sramecc modes.
    target_id: str | None = None
    cell: str | None
    content_id: str
    judge: str | None = None
    date: datetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    status: Status = Status.UNTESTED
    reason: str = "the run did not finish"
    # Whether all that was asked for went well. A part of the suite can be ok without the cell having passed.
    ok: bool = False
    # Whether the verdict speaks for the image as shipped: it is a fault of the image, or nothing was left out.
    whole: bool = False
    # Whether the user changed nothing about the image or its GPU, and whether required checks were left out.
    as_shipped: bool = Field(default=False, exclude=True)
    partial: bool = Field(default=False, exclude=True)
    stand_in: str | None = None
    cards: list[Card] = []
    override: str | None = None
    kernel: str | None = None
    driver: str | None = None
    seed: int | None = None
    warnings: list[str] = []
    checks: list[CheckResult] = []
    coverage: list[Coverage] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def findings(self) -> list[Finding]:
        return [finding for check in self.checks for finding in check.findings if not finding.suppressed_by]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def suppressed(self) -> list[Finding]:
        return [finding for check in self.checks for finding in check.findings if finding.suppressed_by]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def cost(self) -> dict[str, int]:
        return total(check.cost for check in self.checks)

    @property
    def rung(self) -> Rung:
        return next(rung for rung in LADDER if rung.noun == self.mode)

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def settle(self) -> None:
        """Sets `ok`, or else the status and reason. What a run that went well has earned depends on its mode."""
        bad = (result for result in self.checks if result.status.is_bad)
        if failure := min(bad, key=lambda result: result.excused, default=None):
            self.status, self.reason = Status.FAILED, f"{failure.title}: {failure.detail}"
        elif gap := next((result for result in self.checks if result.required and not result.status.is_good), None):
            self.reason = f"{gap.title} is required, but ended as {gap.status}: {gap.detail}"
        elif not any(result.status.is_good for result in self.checks):
            self.reason = "; ".join(["no check ran", *(f"{c.title}: {c.detail}" for c in self.checks[:1])])
        else:
            self.ok = True


# Called after each check, with the run so far.
OnUpdate = Callable[[Run], None]
