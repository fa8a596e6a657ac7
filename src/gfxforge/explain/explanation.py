"""Turns the lines that match known issues into findings, the cause first."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from gfxforge.catalog import Catalog
from gfxforge.catalog.issues import KnownIssue, Severity
from gfxforge.explain import cmake_messages
from gfxforge.explain.context import LogContext
from gfxforge.explain.issue_match import IssueMatch, match_of
from gfxforge.explain.scan import LogBlock, blocks

MOST_UNRECOGNISED = 5
# A message that differs from line to line, as by a file's name, is listed this often at most.
MOST_VARIANTS = 5
SHOWN_CHARACTERS = 300
LAST_LINES = 3
_MOST_KEPT = 10_000

# BuildKit starts each line with the number of its step.
_STEP = re.compile(r"#\d+(?= )")
_STEP_DONE, _STEP_FAILED = r"^(#\d+) DONE ", r"^(#\d+) ERROR"
_LOOKS_FATAL = (
    r"(?<![\w./-])error(?::| \d)(?! 0\b)",
    r"Error(?:[:!]| at | in | response from )",
    r"Exception during processing",
    r"command not found",
    r"\bpanic: ",
    r"\bERROR\b",
    r"\bFATAL\b",
    r"\bfatal:",
    r"Exception: ",
    r"what\(\): ",
    r"Assertion .* failed",
    r"(?:^|\d )E: ",
    r"CMake Error",
    r"\berror [A-Z]+\d{4}: ",
)
# Messages without the word "error". Sound logs have such words too, so they count only near the end.
_COMPLAINT = re.compile(
    r"(?i)\bfailed|\bcan(?:not|'t) |\bcould(?: not|n't) |unable to |not (?:found|supported)|unsupported |invalid "
    r"| exceeds | larger than |\] Error \d"
)
_NEAR_THE_END = 40
# CMake's probes, warnings, the source lines that a compiler quotes, and counts of nothing.
_NO_COMPLAINT = re.compile(r"(?:^|\s)-- |(?i:warn)|\bnote: |\d \| |\b0 (?:tests )?failed")
# The issues that say what the emulator's kinds of finding mean.
_EMULATOR_ISSUES = "emulator-"


@dataclass(frozen=True)
class Explanation:
    findings: tuple[IssueMatch, ...]
    # The first lines that look like errors and match no known issue, by number.
    unrecognised: tuple[tuple[int, str], ...]
    arch: str | None
    empty: bool = False
    # The last lines, if nothing else can be shown of a failure.
    ending: tuple[tuple[int, str], ...] = ()

    @property
    def cause(self) -> IssueMatch | None:
        """The fatal line that explains most. It is a symptom only if the log shows nothing better."""
        return next((finding for finding in self.findings if finding.severity is Severity.ERROR), None)

    def to_json(self) -> dict[str, Any]:
        return {
            "arch": self.arch,
            "empty": self.empty,
            "findings": [finding.to_json() for finding in self.findings],
            "unrecognised": [{"line": number, "text": text} for number, text in self.unrecognised],
            "ending": [{"line": number, "text": text} for number, text in self.ending],
        }


@dataclass
class _MatchedLines:
    """Lines that the same issues claim with the same words."""

    line: int
    text: str
    step: str | None
    claims: list[tuple[KnownIssue, dict[str, str]]]
    count: int = 0


@dataclass
class _LogScan:
    catalog: Catalog
    context: LogContext
    empty: bool = True
    matched_lines: dict[tuple[Any, ...], _MatchedLines] = field(default_factory=dict)
    variants: Counter[tuple[Any, ...]] = field(default_factory=Counter)
    conditions_met: set[str] = field(default_factory=set)
    unrecognised: dict[str, int] = field(default_factory=dict)
    # The last lines that no issue claims.
    ending: deque[tuple[int, str]] = field(default_factory=lambda: deque(maxlen=_NEAR_THE_END))
    steps_done: set[str] = field(default_factory=set)
    steps_failed: set[str] = field(default_factory=set)

    def read(self, block: LogBlock) -> None:
        issues = self.catalog.issues
        self.empty = self.empty and not block.text.strip()
        order = list(issues)
        owners: dict[str, list[KnownIssue]] = {}
        for issue in issues.values():
            for source in (issue, *(issues[name] for name in issue.explains if name in issues)):
                for sign in source.signs:
                    owners.setdefault(sign, []).append(issue)
        claimed: dict[int, dict[str, tuple[KnownIssue, re.Match[str]]]] = {}
        for sign, claimants in owners.items():
            for number, match in block.matches(sign):
                for issue in claimants:
                    # CMake goes on after a warning, whatever it says.
                    if issue.severity is not Severity.ERROR or not cmake_messages.WARNING.search(match.string):
                        claimed.setdefault(number, {}).setdefault(issue.id, (issue, match))
        for number in sorted(claimed):
            self._record(number, sorted(claimed[number].values(), key=lambda claim: order.index(claim[0].id)))
        conditions = {pattern for issue in issues.values() for pattern in (*issue.when, *issue.unless)}
        self.conditions_met.update(
            pattern for pattern in conditions - self.conditions_met if any(block.matches(pattern))
        )
        self.context.read(block)
        self.steps_done.update(match[1] for _, match in block.matches(_STEP_DONE))
        self.steps_failed.update(match[1] for _, match in block.matches(_STEP_FAILED))
        self.unrecognised = {
            text: line for text, line in self.unrecognised.items() if not self._got_over(_step_of(text))
        }
        if len(self.unrecognised) < MOST_UNRECOGNISED:
            for pattern in _LOOKS_FATAL:
                others = (
                    (number, match)
                    for number, match in block.matches(pattern)
                    if number not in claimed and not self._got_over(_step_of(match.string))
                )
                for number, match in islice(others, MOST_UNRECOGNISED):
                    self.unrecognised.setdefault(_excerpt(match), number)
        last = block.last_lines(_NEAR_THE_END + len(claimed))
        self.ending.extend((number, line[:SHOWN_CHARACTERS]) for number, line in last if number not in claimed)

    def complaints(self) -> list[tuple[int, str]]:
        return [
            (number, line)
            for number, line in self.ending
            if _COMPLAINT.search(line) and not _NO_COMPLAINT.search(line) and not self._got_over(_step_of(line))
        ]

    def _record(self, number: int, claims: list[tuple[KnownIssue, re.Match[str]]]) -> None:
        # The most particular issue gets the line, if the rest of the log allows it.
        claims.sort(key=lambda claim: _generality(*claim))
        ids, step = tuple(issue.id for issue, _ in claims), _step_of(claims[0][1].string)
        key = (ids, step, *(match.groups() for _, match in claims))
        if key not in self.matched_lines:
            self.variants[ids, None if len(self.variants) > _MOST_KEPT else step] += 1
            if not 0 < self.variants[ids, step] <= MOST_VARIANTS:
                return
            facts = [(issue, {k: v for k, v in match.groupdict().items() if v}) for issue, match in claims]
            self.matched_lines[key] = _MatchedLines(number, _excerpt(claims[0][1]), step, facts)
        self.matched_lines[key].count += 1

    def findings(self) -> Iterator[IssueMatch]:
        """Consequences come last, as they count only beside another error."""
        has_error = False
        for matched in sorted(self.matched_lines.values(), key=lambda each: each.claims[0][0].consequence):
            for issue, caught in matched.claims:
                facts = self.context.facts(caught)
                if self._holds(issue, facts) and (has_error or not issue.consequence):
                    found = match_of(issue, self.context.is_own, **facts)
                    if found.severity is Severity.ERROR and self._got_over(matched.step):
                        found = replace(found, severity=Severity.NOTE)
                    has_error = has_error or found.severity is Severity.ERROR
                    yield replace(found, line=matched.line, text=matched.text, count=matched.count)
                    break
            else:
                if not self._got_over(matched.step) and any(re.search(each, matched.text) for each in _LOOKS_FATAL):
                    self.unrecognised.setdefault(matched.text, matched.line)

    def _got_over(self, step: str | None) -> bool:
        """Whether a build step went on to succeed, as by falling back to another mirror."""
        return step in self.steps_done and step not in self.steps_failed

    def _holds(self, issue: KnownIssue, facts: dict[str, str | None]) -> bool:
        arch = facts["arch"]
        return (
            (not issue.when or not self.conditions_met.isdisjoint(issue.when))
            and self.conditions_met.isdisjoint(issue.unless)
            and (issue.situation is None or self.context.shows(issue.situation, facts))
            and (arch is None or issue.covers(arch))
        )


def explain_text(text: str, catalog: Catalog, arch: str | None = None) -> Explanation:
    """For what gfxforge's own builds and checks print. A check's verdict already says what its hazard is."""
    found = explain_chunks([text], catalog, arch, is_own=True)
    return replace(found, findings=tuple(each for each in found.findings if not each.rule.startswith(_EMULATOR_ISSUES)))


def explain_chunks(
    chunks: Iterable[str], catalog: Catalog, arch: str | None = None, *, is_own: bool = False
) -> Explanation:
    """`arch` is the GPU's target, for messages that do not name it."""
    scan = _LogScan(catalog, LogContext(catalog, arch, is_own=is_own))
    for block in blocks(chunks):
        scan.read(block)
    merged: dict[tuple[str, str, Severity], IssueMatch] = {}
    for finding in scan.findings():
        key = (finding.rule, finding.message, finding.severity)
        if key not in merged and sum(each[::2] == key[::2] for each in merged) >= MOST_VARIANTS:
            continue
        first = merged.setdefault(key, replace(finding, count=0))
        merged[key] = replace(first, count=first.count + finding.count)
    findings = sorted(merged.values(), key=lambda finding: (finding.severity.rank, finding.symptom, finding.line))
    unrecognised = sorted((number, text) for text, number in scan.unrecognised.items())
    found = Explanation(tuple(findings), tuple(unrecognised[:MOST_UNRECOGNISED]), scan.context.arch, scan.empty)
    if found.cause or found.unrecognised:
        return found
    if complaints := scan.complaints():
        return replace(found, unrecognised=tuple(complaints[-MOST_UNRECOGNISED:]))
    return found if findings else replace(found, ending=tuple(scan.ending)[-LAST_LINES:])


def _generality(issue: KnownIssue, match: re.Match[str]) -> tuple[int, ...]:
    unconditional = not (issue.when or issue.situation)
    return issue.consequence, issue.symptom, issue.general, unconditional, -len(match[0]), not issue.unless


def _step_of(line: str) -> str | None:
    return found[0] if (found := _STEP.match(line)) else None


def _excerpt(match: re.Match[str]) -> str:
    start = max(0, min(match.start() - SHOWN_CHARACTERS // 3, len(match.string) - SHOWN_CHARACTERS))
    return match.string[start : start + SHOWN_CHARACTERS]
