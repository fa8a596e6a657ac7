"""What a check, and a run of checks, came to."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel, Field

from gfxforge.status import Status

FORMAT = 1


class Outcome(StrEnum):
    """gfxcheck writes these words."""

    PASSED = "passed"
    SIMULATED = "simulated"
    REHEARSED = "rehearsed"
    WRONG = "wrong"
    FAILED = "failed"
    CRASHED = "crashed"
    DEVICE_ASSERTION = "device-assertion"
    TIMED_OUT = "timed-out"
    OUT_OF_MEMORY = "out-of-memory"
    UNSUPPORTED = "unsupported"
    SKIPPED = "skipped"

    @property
    def is_good(self) -> bool:
        return self in (Outcome.PASSED, Outcome.SIMULATED, Outcome.REHEARSED)

    @property
    def is_bad(self) -> bool:
        """Counts against the image. The rest say only that nothing was learned."""
        return not self.is_good and self not in (Outcome.OUT_OF_MEMORY, Outcome.UNSUPPORTED, Outcome.SKIPPED)


class StepResult(BaseModel):
    name: str
    status: Outcome
    detail: str = ""
    kernels: list[str] = []
    missing_files: list[str] = Field(default=[], exclude=True)


class Metric(BaseModel):
    name: str
    value: float
    unit: str


class CheckResult(StepResult):
    required: bool = False
    # None if the check took all devices, or never ran.
    device: int | None = None
    alone: bool = False
    seconds: float = 0
    steps: list[StepResult] = []
    metrics: list[Metric] = []
    notes: list[str] = []
    # As the HIP runtime reported them.
    card: str | None = None
    target: str | None = None
    stand_in: str | None = None
    runtime: str | None = None
    kfd: bool = False
    # The end of what it printed, if it did not go well.
    output: str = ""
    trace: str | None = None
    absent: str | None = Field(default=None, exclude=True)
    unkillable: bool = Field(default=False, exclude=True)

    @property
    def title(self) -> str:
        where = "" if self.device is None else f" [GPU {self.device}{' alone' if self.alone else ''}]"
        return self.name + where


class Card(BaseModel):
    name: str
    real_target: str


class Run(BaseModel):
    format: int = FORMAT
    mode: Literal["rehearsal", "validation"]
    image: str
    arch: str
    # With the xnack and sramecc modes.
    target_id: str | None = None
    cell: str | None
    content_id: str
    date: datetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    status: Status = Status.UNTESTED
    reason: str = "the run did not finish"
    # Whether all that was asked for went well. A part of the suite can be ok without the cell having passed.
    ok: bool = False
    # Whether the run speaks for the image as shipped: the full set of checks, with nothing changed.
    whole: bool = False
    stand_in: str | None = None
    cards: list[Card] = []
    override: str | None = None
    kernel: str | None = None
    driver: str | None = None
    seed: int | None = None
    warnings: list[str] = []
    checks: list[CheckResult] = []

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")
