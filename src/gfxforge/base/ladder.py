"""The ladder of evidence. Words, signs, order and the rules of the records, the matrix and the gate derive from it."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    BUILT = "built"
    INSPECTED = "inspected"
    REHEARSED = "rehearsed"
    EMULATED = "emulated"
    PASSED = "passed"
    FAILED = "failed"
    UNSUPPORTED = "unsupported"
    UNTESTED = "untested"
    STALE = "stale"


class Task(StrEnum):
    """The tasks that leave records."""

    BUILD = "build"
    INSPECT = "inspect"
    REHEARSE = "rehearse"
    EMULATE = "emulate"
    VALIDATE = "validate"
    PUSH = "push"


@dataclass(frozen=True)
class Rung:
    status: Status
    task: Task
    # What one run is called.
    noun: str
    meaning: str
    # Colour alone must not carry a status.
    sign: str
    # On a light page and on a dark one. Green is for real hardware alone.
    colours: tuple[str, str]
    # Every `build` climbs it, and an image that fails it is not given the cell's tag.
    usual: bool = False
    runs_suite: bool = False
    # A run there depends on the card and the host too, so a newer one does not replace it.
    on_hardware: bool = False
    # It only imitates a card, so a check's failure gives way to that check's pass on a real one.
    yields_to_hardware: bool = False


# Lowest first.
LADDER = (
    Rung(Status.BUILT, Task.BUILD, "build", "The image exists. Nothing was checked.", "◔", ("#7a5600", "#e3b341")),
    Rung(
        Status.INSPECTED,
        Task.INSPECT,
        "inspection",
        "Every library holds loadable code for the target. Nothing ran.",
        "◑",
        ("#6639ba", "#cba6ff"),
        usual=True,
    ),
    Rung(
        Status.REHEARSED,
        Task.REHEARSE,
        "rehearsal",
        "Its own runtime and libraries ran on a virtual GPU, and every kernel that they chose exists. "
        "No numbers were computed.",
        "◕",
        ("#0757ba", "#8cc4ff"),
        usual=True,
        runs_suite=True,
    ),
    Rung(
        Status.EMULATED,
        Task.EMULATE,
        "emulation",
        "The image's own machine code ran on the CPU, computed right answers and showed no hazard. "
        "No real driver or card was involved.",
        "●",
        ("#09646d", "#5fd4de"),
        runs_suite=True,
        yields_to_hardware=True,
    ),
    Rung(
        Status.PASSED,
        Task.VALIDATE,
        "validation",
        "The suite computed right answers on a real card.",
        "✔",
        ("#116b2c", "#56d364"),
        runs_suite=True,
        on_hardware=True,
    ),
)
_OFF_THE_LADDER = {
    Status.FAILED: ("✘", "A build or a check failed."),
    Status.STALE: ("↺", "Evidence for another image of this cell. It says nothing about the current one."),
    Status.UNTESTED: ("○", "Planned, but there is no record of it."),
    Status.UNSUPPORTED: ("⊘", "Cannot work, for the reason given."),
}

# The most that a run of each task can prove. A push shows only that the image exists.
RUNGS = {rung.task: rung for rung in LADDER} | {Task.PUSH: LADDER[0]}
STATUSES = tuple(rung.status for rung in LADDER)
SIGNS = {rung.status: rung.sign for rung in LADDER} | {word: sign for word, (sign, _) in _OFF_THE_LADDER.items()}
# In the order of a legend.
MEANINGS = {rung.status: rung.meaning for rung in reversed(LADDER)} | {
    word: meaning for word, (_, meaning) in _OFF_THE_LADDER.items()
}
OLDER_JUDGE = (
    "older judge",
    "Other checks, or another emulator, gave this verdict than this gfxforge has. Today's may find more.",
)


def height(status: Status | None) -> int:
    """The place on the ladder, or -1 off it."""
    return STATUSES.index(status) if status in STATUSES else -1
