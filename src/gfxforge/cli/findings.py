"""Shows a run's findings: as text, and in GitHub Actions also at their lines."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from gfxforge.base.words import counted
from gfxforge.cli.output import Output, printable
from gfxforge.evidence.findings import Finding
from gfxforge.evidence.report import Run

_MOST_SHOWN = 50


def show_findings(out: Output, run: Run, source: str | None) -> None:
    """`source` is where the repository's files were when the program was compiled."""
    shown = run.findings[:_MOST_SHOWN]
    for finding in shown:
        out.say()
        out.say(finding.heading, "red")
        for line in finding.account():
            out.say(f"  {line}")
    if shown:
        out.say()
    if left := len(run.findings) - len(shown):
        out.say(f"--json and --junit give {counted(left, 'more finding')}.")
    if any(finding.lacks_lines for finding in shown):
        out.say("Kernels that are compiled with -g are shown with their files and lines.", "dim")
    for (where, kind), count in Counter((each.suppressed_by, each.kind) for each in run.suppressed).items():
        out.say(f"{where} suppressed {counted(count, f'{kind} finding')}.")
    if os.environ.get("GITHUB_ACTIONS") == "true":
        roots = [root for root in (source, os.environ.get("GITHUB_WORKSPACE")) if root]
        sys.stdout.flush()
        # The runner reads both streams, and --json has the other to itself.
        for finding in shown:
            out.note(annotation(finding, roots))


def annotation(finding: Finding, roots: Sequence[str]) -> str:
    """A workflow command. A file outside the repository has no line to show it at."""
    properties: dict[str, object] = {"title": finding.heading}
    path = PurePosixPath(finding.file or "")
    if inside := next((path.relative_to(root) for root in roots if path.is_relative_to(root)), None):
        properties = {"file": inside, "line": finding.line, "col": finding.column} | properties
    listed = ",".join(f"{name}={_escaped(str(value), ':,')}" for name, value in properties.items() if value)
    return f"::error {listed}::{_escaped(chr(10).join(finding.account()))}"


def _escaped(text: str, also: str = "") -> str:
    return printable(text).translate({ord(each): f"%{ord(each):02X}" for each in f"%\n{also}"})
