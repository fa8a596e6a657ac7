"""What is known about the faults and the kernels that a run has met."""

import re
from collections.abc import Iterator

from gfxforge.catalog.issues import KnownIssue
from gfxforge.evidence.report import CheckResult, Outcome, Run
from gfxforge.explain import match_of
from gfxforge.suite.subject import Subject


def of_failures(subject: Subject, run: Run) -> Iterator[str]:
    bad = {result.name: result for result in run.checks if result.status.is_bad}
    for issue in subject.catalog.issues.values():
        names = [name for name, result in bad.items() if issue.shows_in(name) and _may_explain(issue, result)]
        if names and subject.is_open_to(issue, run.arch):
            known = match_of(issue, arch=run.arch)
            yield f"The failure of {', '.join(names)} fits a known fault: {known.message}. {known.cure}"


def of_kernels(subject: Subject, run: Run) -> Iterator[str]:
    """For a run that computes no number which could show that a kernel is bad."""
    for issue in subject.catalog.issues.values():
        # A mended kernel keeps its name.
        if not issue.kernels or not subject.is_open_to(issue, run.arch):
            continue
        calls = [
            result.name if step is result else f"{result.name} {step.name}"
            for result in run.checks
            for step in result.steps or [result]
            if any(re.search(issue.kernels, kernel) for kernel in step.kernels)
        ]
        if calls:
            others = f" and {len(calls) - 1} other calls" if len(calls) > 1 else ""
            known = match_of(issue, arch=run.arch)
            yield f"{known.message} on {run.arch}, and {calls[0]}{others} chose one. {known.cure}"


def _may_explain(issue: KnownIssue, result: CheckResult) -> bool:
    """A hazard names its own cause, so only an issue that knows those words fits it."""
    return result.status is not Outcome.HAZARD or any(re.search(sign, result.detail) for sign in issue.signs)
