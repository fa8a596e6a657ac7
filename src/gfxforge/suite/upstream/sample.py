"""Which cases a run takes, in what order, and which ones earlier runs have done."""

import json
import random
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gfxforge.base.files import write_atomically


@dataclass(frozen=True)
class Shard:
    # From 1.
    number: int = 1
    count: int = 1

    def has(self, name: str) -> bool:
        return zlib.crc32(name.encode()) % self.count == self.number - 1


def in_turns(names: Iterable[str], family: Callable[[str], str], seed: int | None) -> list[str]:
    """One of each family, then a second of each, and so on. Any start of it is then a broad sample."""
    shuffled = list(names)
    random.Random(seed).shuffle(shuffled)
    taken: Counter[str] = Counter()

    def turn(name: str) -> int:
        taken[kin := family(name)] += 1
        return taken[kin]

    return sorted(shuffled, key=turn)


def first_of(names: Iterable[str], count: int, most_bytes: int) -> set[str]:
    """So many, or as many as fit."""
    chosen, size = set(), 0
    for name in islice(names, count):
        if (size := size + len(name.encode()) + 1) > most_bytes:
            break
        chosen.add(name)
    return chosen


@dataclass(frozen=True)
class Bookmark:
    """What became of the cases of a run that did not get through them all. Those that failed are not in it."""

    path: Path

    def read(self) -> dict[str, str]:
        return dict(json.loads(self.path.read_bytes())) if self.path.exists() else {}

    def write(self, ended: Mapping[str, str]) -> None:
        done = {name: word for name, word in ended.items() if word != "failed"}
        write_atomically(self.path, json.dumps(done).encode())

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
