"""A measurement, and the table of them in a Markdown page."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from gfxforge.base.errors import BadInput

HEADER = ("Work", "gfxforge", "Compared with", "Ratio", "Goal", "Met")
# The goals are for whoever runs the benchmarks, and not for the page's readers.
_ON_THE_PAGE = HEADER.index("Goal")
_BETWEEN_MARKS = re.compile(r"(?<=<!-- bench -->\n)(.*?)(?=<!-- /bench -->)", re.S)
_UNITS = {
    "bytes": (1e6, ",.0f", " MB"),
    "seconds": (1, ",.2f", " s"),
    "milliseconds": (1e-3, ",.1f", " ms"),
    "count": (1, ",.0f", ""),
    "millions": (1e6, ",.1f", " million"),
}


@dataclass(frozen=True)
class Row:
    work: str
    ours: float
    reference: float
    reference_name: str
    unit: Literal["bytes", "seconds", "milliseconds", "count", "millions"]
    # The largest ratio that is good enough.
    goal: float
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.ours / self.reference

    @property
    def met(self) -> bool:
        return self.ratio <= self.goal

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "ratio": self.ratio, "met": self.met}

    def cells(self) -> tuple[str, ...]:
        scale, digits, unit = _UNITS[self.unit]
        ours, reference = (f"{value / scale:{digits}}{unit}" for value in (self.ours, self.reference))
        return (
            self.work,
            ours + (f" ({self.note})" if self.note else ""),
            f"{reference} ({self.reference_name})",
            f"{self.ratio:.3g}",
            f"≤ {self.goal:.3g}",
            "yes" if self.met else "no",
        )


def read_page(path: Path) -> str:
    page = path.read_text(encoding="utf-8") if path.exists() else "<!-- bench -->\n<!-- /bench -->\n"
    if not _BETWEEN_MARKS.search(page):
        raise BadInput(
            f"{path} has no place for the table.",
            next_step="Add the two lines <!-- bench --> and <!-- /bench -->, or name a new file.",
        )
    return page


def with_rows(page: str, rows: Iterable[Row]) -> str:
    """Rows that were not measured this time stay. One that no table has yet goes into the last."""
    tables = [
        {line.split("|")[1].strip(): line for line in table.splitlines()[2:] if line.startswith("|")}
        for table in _BETWEEN_MARKS.findall(page)
    ]
    for row in rows:
        next((table for table in tables if row.work in table), tables[-1])[row.work] = _line(row.cells()[:_ON_THE_PAGE])
    texts = (
        "\n".join((_line(HEADER[:_ON_THE_PAGE]), "|---" * _ON_THE_PAGE + "|", *table.values(), "")) for table in tables
    )
    return _BETWEEN_MARKS.sub(lambda _: next(texts), page)


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
