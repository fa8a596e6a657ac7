"""The calls of a user's own program, as its log gives them, for a check to make again."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from gfxforge.base.errors import BadInput

# They reach the check as arguments.
MOST_CALLS = 5000
_KINDS_NAMED = 8


class NotTaken(Exception):
    """A call that no check can make. The message names its kind."""


@dataclass(frozen=True)
class Replay:
    # Each call once, in the form that the check reads.
    rows: Sequence[str]
    # How many lines there are of each kind that was not taken.
    untaken: Mapping[str, int]

    @classmethod
    def of(cls, lines: Iterable[str], rows_of: Callable[[str], Iterable[str]]) -> "Replay":
        rows: set[str] = set()
        untaken: Counter[str] = Counter()
        # A log repeats its lines at every step.
        for line, count in Counter(lines).items():
            try:
                rows.update(rows_of(line))
            except NotTaken as kind:
                untaken[str(kind)] += count
        return cls(sorted(rows), dict(untaken.most_common()))

    @property
    def lack(self) -> str:
        """Empty if every line was taken."""
        kinds = [f"{count:,} of {kind}" for kind, count in self.untaken.items()]
        rest = sum(list(self.untaken.values())[_KINDS_NAMED:])
        named = ", ".join([*kinds[:_KINDS_NAMED], *([f"{rest:,} of other kinds"] if rest else [])])
        return named and f"lines not taken: {named}"

    def usable(self, path: Path, how_to_log: str) -> "Replay":
        if not self.rows:
            raise BadInput(f"{path} holds no call that can be replayed.", detail=self.lack, next_step=how_to_log)
        if len(self.rows) > MOST_CALLS:
            raise BadInput(
                f"{path} holds {len(self.rows):,} different calls, and the limit is {MOST_CALLS:,}.",
                next_step="Split it, and replay each part.",
            )
        return self


def options_in(words: Sequence[str]) -> dict[str, str]:
    """Each option with the word after it. A switch thus gets one that nobody reads."""
    return {word: after for word, after in pairwise(words) if word.startswith("-")}


def number_in(options: Mapping[str, str], names: Sequence[str], default: int | None = None) -> int:
    text = next((options[name] for name in names if name in options), str(default))
    if not (text.isascii() and text.isdecimal() and len(text) < 11 and int(text) < 2**31):
        raise ValueError(f"a bad {names[0]}")
    return int(text)
