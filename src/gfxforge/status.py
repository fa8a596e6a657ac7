"""The status words of a cell, shared by the tasks, the records and the matrix."""

from enum import StrEnum


class Status(StrEnum):
    BUILT = "built"
    INSPECTED = "inspected"
    REHEARSED = "rehearsed"
    PASSED = "passed"
    FAILED = "failed"
    UNSUPPORTED = "unsupported"
    UNTESTED = "untested"
    STALE = "stale"


# Lowest rung first. Only real hardware reaches the last.
LADDER = (Status.BUILT, Status.INSPECTED, Status.REHEARSED, Status.PASSED)
