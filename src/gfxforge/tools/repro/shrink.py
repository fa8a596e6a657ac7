"""Makes a failing case smaller for as long as it still fails. Runs nothing itself: `fails` does."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

_LABEL = re.compile(
    r"(?P<input>b?f16|f32|f64|i8)(?:>(?P<output>f32|i32))?(?:/(?P<compute>f32))? (?P<transposes>[NT]{2}) "
    r"(?P<m>\d+)x(?P<n>\d+)x(?P<k>\d+)(?: batch (?P<batch>\d+))?(?: pad (?P<pad>\d+))?"
    r"(?: alpha (?P<alpha>-?\d+))?(?: beta (?P<beta>-?\d+))?"
)
_PLAINEST = {"batch": 1, "pad": 0, "alpha": 1, "beta": 0}


@dataclass(frozen=True)
class Gemm:
    """A real matrix product, as the suite labels its steps."""

    # Of the input, the output and the sums.
    types: tuple[str, str, str]
    transposes: str
    m: int
    n: int
    k: int
    batch: int = 1
    pad: int = 0
    alpha: int = 1
    beta: int = 0

    @classmethod
    def of_label(cls, label: str) -> "Gemm | None":
        if not (match := _LABEL.fullmatch(label)):
            return None
        output = match["output"] or match["input"]
        numbers = {name: int(match[name]) for name in ("m", "n", "k", *_PLAINEST) if match[name]}
        return cls((match["input"], output, match["compute"] or output), match["transposes"], **numbers)

    @property
    def label(self) -> str:
        given, output, compute = self.types
        types = given if output == given else f"{given}>{output}"
        if compute != output:
            types += f"/{compute}"
        extras = (f" {name} {getattr(self, name)}" for name, plain in _PLAINEST.items() if getattr(self, name) != plain)
        return f"{types} {self.transposes} {self.m}x{self.n}x{self.k}{''.join(extras)}"

    @property
    def arguments(self) -> list[str]:
        return [str(number) for number in (self.m, self.n, self.k, self.batch, self.pad, self.alpha, self.beta)]


def size_of(label: str) -> int:
    """A guess at a step's size from the numbers in its label, less those in names such as f32."""
    return math.prod(int(number) or 1 for number in re.findall(r"(?<![a-wyz\d])\d+", label))


def smallest_gemm(gemm: Gemm, fails: Callable[[Gemm], bool]) -> Gemm:
    """Every case that is accepted has been seen to fail. A smaller one may exist where failures come in islands."""

    def with_value(name: str, value: int) -> Gemm:
        return replace(gemm, **{name: value})  # type: ignore[arg-type]

    for name, plain in _PLAINEST.items():
        if getattr(gemm, name) != plain and fails(with_value(name, plain)):
            gemm = with_value(name, plain)
    for name in ("k", "n", "m", "batch"):
        passing, value = 0, 1
        while getattr(gemm, name) - passing > 1:
            if fails(with_value(name, value)):
                gemm = with_value(name, value)
            else:
                passing = value
            value = (passing + getattr(gemm, name)) // 2
    return gemm


def fewest(items: Sequence[str], fails: Callable[[Sequence[str]], bool]) -> list[str]:
    """Drops halves, then quarters and so on, of the items that a failure seems to need."""
    kept, size = list(items), len(items)
    while size > 1:
        size, start = (size + 1) // 2, 0
        while start < len(kept):
            rest = kept[:start] + kept[start + size :]
            kept, start = (rest, start) if fails(rest) else (kept, start + size)
    return kept
