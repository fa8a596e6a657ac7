"""What the gate found, and how a job's summary shows it."""

from collections.abc import Sequence
from dataclasses import dataclass

from gfxforge.base.ladder import SIGNS, Status
from gfxforge.base.words import counted
from gfxforge.publish.matrix.markdown import escape, table

# The other rules only inform.
_FAILING_RULES = ("nothing-ran", "no-evidence", "regression", "new-failure", "not-read", "empty-baseline")
# GitHub drops a job summary of more than 1 MiB.
_ROWS_IN_SUMMARY = 300


@dataclass(frozen=True)
class GateFinding:
    rule: str
    cell: str | None
    message: str

    @property
    def fails(self) -> bool:
        return self.rule in _FAILING_RULES

    def to_json(self) -> dict[str, str | None]:
        severity = "error" if self.fails else "warning"
        return {"rule": self.rule, "severity": severity, "cell": self.cell, "message": self.message}


@dataclass(frozen=True)
class Verdict:
    findings: Sequence[GateFinding]
    # Each cell's status in the baseline, and now.
    cells: dict[str, tuple[Status, Status]]

    @property
    def ok(self) -> bool:
        return not any(finding.fails for finding in self.findings)

    @property
    def headline(self) -> str:
        errors = sum(finding.fails for finding in self.findings)
        passed = sum(now is Status.PASSED for _, now in self.cells.values())
        outcome = f"The gate is closed: {counted(errors, 'error')}." if errors else "The gate is open."
        return f"{outcome} Passed on a card: {passed} of {len(self.cells)} cells."

    def to_markdown(self) -> str:
        blocks = [f"## {self.headline}"]
        if self.findings:
            rows = (
                [f"**{item.rule}**" if item.fails else item.rule, escape(item.cell or ""), escape(item.message[:1000])]
                for item in self.findings[:_ROWS_IN_SUMMARY]
            )
            blocks.append(table(["Rule", "Cell", "Finding"], rows))
        changes = ([escape(cell), *(f"{SIGNS[word]} {word}" for word in pair)] for cell, pair in self.cells.items())
        return "\n\n".join([*blocks, table(["Cell", "Baseline", "Now"], changes)]) + "\n"
