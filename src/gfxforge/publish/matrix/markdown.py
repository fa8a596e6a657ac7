"""matrix.md, and the escaping that all our Markdown needs."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple

from jinja2.filters import do_filesizeformat

from gfxforge.base.ladder import MEANINGS, OLDER_JUDGE, SIGNS, Status
from gfxforge.evidence import Record
from gfxforge.publish.matrix.commands import for_cell
from gfxforge.publish.matrix.model import Entry, Matrix
from gfxforge.publish.matrix.runs import hardware_runs, setting, summary, tallies, wrong_numbers

# Markup, and what GitHub turns into links, mentions, emoji and formulas.
_SPECIAL = re.compile(r"[\\`*_\[\]<>|~&#@$]|:(?=\S)|(?<=www)\.", re.IGNORECASE)


def escape(text: str) -> str:
    """For use within a line or a table's cell."""
    return _SPECIAL.sub(r"\\\g<0>", " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split()))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def to_markdown(matrix: Matrix) -> str:
    as_of = f" The newest record is of {matrix.date:%Y-%m-%d}." if matrix.date else ""
    unread = f" **Files that could not be counted: {len(matrix.unread)}.**" if matrix.unread else ""
    tested = [[escape(entry.id), *map(str, astuple(tally))] for entry in matrix.entries for tally in tallies(entry)]
    header = ["Cell", "Image", "Card models", "Linux kernels", "Runs passed", "Runs failed"]
    legend = ([f"{SIGNS[status]} {status}", text] for status, text in MEANINGS.items())
    grid = (
        [
            f"**{row.arch}**",
            escape(", ".join(row.cards)),
            *("<br>".join(map(_link, row.at(column))) for column in matrix.columns),
        ]
        for row in matrix.rows
    )
    blocks = [
        "# ROCm compatibility matrix",
        f"**{matrix.headline}**{as_of}{unread}",
        table(["Target", "Cards", *(column.title for column in matrix.columns)], grid),
        table(["Status", "Meaning"], [*legend, OLDER_JUDGE]),
        *(["## Who has tested what", table(header, tested)] if tested else []),
        "## Cells",
        *(block for entry in matrix.entries for block in _section(entry)),
    ]
    return "\n\n".join(blocks) + "\n"


def _link(entry: Entry) -> str:
    stale = entry.history.stale and f"{SIGNS[Status.STALE]} stale: {entry.history.stale.status}"
    marks = (stale, entry.doubt, entry.older_judge and OLDER_JUDGE[0], not entry.is_listed and "unlisted")
    # GitHub drops the dots from a heading to make its anchor.
    link = f"[{SIGNS[entry.status]} {escape(entry.label)}](#{entry.id.replace('.', '')})"
    return " ".join([link, escape(entry.name.variant), *(f"({mark})" for mark in marks if mark)])


def _section(entry: Entry) -> list[str]:
    facts = [f"**{SIGNS[entry.status]} {escape(entry.label)}**"]
    if entry.doubt:
        facts.append(entry.doubt.capitalize())
    if not entry.is_listed:
        facts.append("Not in the matrix file, so it does not speak for its target")
    if expected := entry.expected_failure:
        facts.append(f"Expected to fail `{expected.at}`: {escape(expected.reason).removesuffix('.')}")
    if entry.reason:
        facts.append(escape(entry.reason).removesuffix("."))
    if entry.status is not Status.UNSUPPORTED and not entry.evidence.on_hardware:
        facts.append("Not tested on a card" if entry.history.ever_built else "Never built")
    if givers := sorted({part.giver for part in entry.components if part.giver}):
        facts.append(f"Relabelled from the code of {escape(', '.join(givers))}")
    if entry.untried_recipes:
        facts.append(f"Source recipes that have never been built for any target: {', '.join(entry.untried_recipes)}")
    if entry.size_bytes:
        facts.append(do_filesizeformat(entry.size_bytes))
    if stale := entry.history.stale:
        facts.append(f"Stale: another image of this cell was {stale.status} ({stale.records[-1].when:%Y-%m-%d})")
    blocks = [f"### {escape(entry.id)}", ". ".join(facts) + "."]
    if coverage := entry.evidence.coverage:
        blocks.append(f"Kernels launched and judged on the emulator: {escape('; '.join(map(str, coverage)))}.")
    if wrong := wrong_numbers(entry.evidence):
        blocks.append("\n".join(f"- Wrong in {escape(line)}" for line in wrong))
    runs = [record for record in entry.evidence.verdicts if not record.rung.on_hardware]
    if runs := runs + [shown.record for shown in hardware_runs(entry.evidence)]:
        blocks.append(table(["Run", "Result", "Date", "Detail"], (_run(record, entry) for record in runs)))
    if entry.history.records:
        commands = (f"# {purpose}\n{command}" for purpose, command in for_cell(entry).items())
        blocks.append("\n".join(["```sh", *commands, "```"]))
    return blocks


def _run(record: Record, entry: Entry) -> list[str]:
    failure = record.why if record.failed else ""
    detail = "; ".join(filter(None, (setting(record), summary(record), failure)))
    result = f"{record.result} ({OLDER_JUDGE[0]})" if entry.has_older_judge(record) else record.result
    return [record.rung.noun, result, f"{record.when:%Y-%m-%d}", escape(detail)]
