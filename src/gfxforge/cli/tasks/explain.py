"""The `explain` task."""

import shutil
import sys
import textwrap

from gfxforge.base.errors import BadInput
from gfxforge.base.textfile import read_chunks
from gfxforge.catalog import load_catalog
from gfxforge.catalog.spelling import read_target
from gfxforge.cli.flags.building import ExplainFlags
from gfxforge.cli.output import Output
from gfxforge.explain import Explanation, IssueMatch, explain_chunks

_STYLES = {"error": "red", "warning": "yellow", "note": "bold"}


def explain(out: Output, flags: ExplainFlags) -> None:
    if flags.file == "-" and sys.stdin.isatty():
        raise BadInput("No log is given.", next_step="Name a file, or pipe one in: PROGRAM 2>&1 | gfxforge explain")
    catalog = load_catalog(flags.recipes)
    target = None if flags.arch is None else read_target(flags.arch, catalog).processor
    explanation = explain_chunks(read_chunks(flags.file), catalog, arch=target)
    out.document(explanation.to_json())
    show_explanation(out, explanation)


def show_explanation(out: Output, explanation: Explanation) -> None:
    if explanation.empty:
        out.say("The log is empty. Errors go to standard error: save them with PROGRAM > LOG 2>&1.", "bold")
        return
    cause = explanation.cause
    known = cause is not None and not cause.symptom
    if cause is None:
        out.say(f"No {'fatal line' if explanation.findings else 'line'} of this log is recognised.", "bold")
    if not known:
        _show_unrecognised(out, explanation)
    for finding in explanation.findings:
        if finding is not cause or (explanation.unrecognised and not known):
            out.say()
        if finding.severity == "note":
            show_finding(out, finding, "harmless", brief=True)
        elif finding.severity == "error" and finding.symptom and finding is not cause:
            show_finding(out, finding, "a consequence", brief=True)
        else:
            show_finding(out, finding, "fatal" if finding is cause else finding.severity)
    if known:
        _show_unrecognised(out, explanation)


def _show_unrecognised(out: Output, explanation: Explanation) -> None:
    if lines := explanation.unrecognised or explanation.ending:
        out.say("\nIt ends with:" if explanation.ending else "\nThese look like errors, and are not known:", "bold")
        for number, text in lines:
            out.say(f"  line {number}: {text}")


def show_finding(out: Output, finding: IssueMatch, label: str, *, brief: bool = False) -> None:
    out.say(_wrapped(f"{label}: {finding.message}", ""), "dim" if brief else _STYLES[finding.severity])
    if finding.line:
        times = f" (and {finding.count - 1} more)" if finding.count > 1 else ""
        out.say(f"  line {finding.line}{times}: {finding.text}", "dim")
    if not (brief and finding.symptom):
        out.say(_wrapped(finding.cause, "  "))
    if not brief:
        out.say(_wrapped(f"Cure: {finding.cure}", "  "))
        for report in finding.reports:
            out.say(f"  {report}", "dim")


def _wrapped(text: str, indent: str) -> str:
    if not sys.stdout.isatty():
        return indent + text
    width = min(shutil.get_terminal_size().columns, 110)
    return textwrap.fill(
        text, width, initial_indent=indent, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
