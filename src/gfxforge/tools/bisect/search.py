"""The search itself. It runs nothing: from what is known so far, it names the candidate to try next."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from pydantic import BaseModel

# Once a failure is seen to come and go, a candidate must pass until it would have shown with this chance.
CONFIDENCE = 0.95
MOST_REPEATS = 60


class Attempts(BaseModel):
    """What is known of one candidate."""

    content_id: str | None = None
    passes: int = 0
    failures: int = 0
    # Why it cannot be judged, if it cannot.
    skipped: str | None = None
    # Of its failure.
    detail: str = ""


@dataclass(frozen=True)
class Boundary:
    """By position. The change lies after `before` and no later than `after`; None is off that end of the list."""

    before: int | None
    after: int | None
    # Candidates between the two, none of which could be judged.
    unjudged: tuple[int, ...]


@dataclass
class Search:
    findings: list[Attempts]
    repeat: int = 1
    # Looks for the first that passes instead.
    fixed: bool = False

    @property
    def passes_needed(self) -> int:
        failing = [each for each in self.findings if each.failures]
        runs = sum(each.passes + each.failures for each in failing)
        if runs == len(failing):
            return self.repeat
        rate = sum(each.failures for each in failing) / runs
        return max(self.repeat, min(math.ceil(math.log(1 - CONFIDENCE) / math.log(1 - rate)), MOST_REPEATS))

    def verdict(self, position: int) -> str:
        known = self.findings[position]
        if known.skipped:
            return "skipped"
        return "bad" if known.failures else "good" if known.passes >= self.passes_needed else "untested"

    def boundary(self) -> Boundary:
        old, new = ("bad", "good") if self.fixed else ("good", "bad")
        verdicts = [self.verdict(position) for position in range(len(self.findings))]
        after = verdicts.index(new) if new in verdicts else None
        before = max((position for position, verdict in enumerate(verdicts[:after]) if verdict == old), default=None)
        start = 0 if before is None else before + 1
        return Boundary(before, after, tuple(range(start, len(verdicts) if after is None else after)))

    def next(self, built: Collection[int]) -> int | None:
        """None when the search is over. Whatever is built already comes first, since it costs no build."""
        untested = [position for position in self.boundary().unjudged if self.verdict(position) == "untested"]
        if not untested:
            return None
        begun = [position for position in untested if self.findings[position].passes]
        cheap = begun or [position for position in untested if position in built] or untested
        middle = (len(untested) - 1) / 2
        return min(cheap, key=lambda position: abs(untested.index(position) - middle))
