"""The `gate` task."""

import os
from pathlib import Path

from gfxforge.base.errors import BadInput, suggest
from gfxforge.base.ladder import STATUSES, Status
from gfxforge.catalog.spelling import split_list
from gfxforge.cli.flags.publishing import GateFlags
from gfxforge.cli.output import Output
from gfxforge.cli.records import load_records
from gfxforge.cli.selection import selection_of
from gfxforge.plan import make_plan
from gfxforge.publish.matrix.gate import judge


def gate(out: Output, flags: GateFlags) -> int:
    selection = selection_of(flags)
    if flags.require is not None and flags.require not in STATUSES:
        raise BadInput(f"{flags.require!r} is not a rung.", next_step=suggest(flags.require, STATUSES))
    plan = None if selection.is_empty else make_plan(selection)
    selected, excused = {cell.id for cell in plan.cells} if plan else set(), set(split_list(flags.optional))
    if unknown := sorted(excused - selected):
        raise BadInput(f"--optional names {unknown[0]}, which is not selected.", next_step="`plan` prints the IDs.")
    new, old = load_records(out, flags.results), load_records(out, flags.baseline) if flags.baseline else None
    verdict = judge(
        new.records,
        old.records if old else None,
        selected - excused if plan else None,
        Status(flags.require) if flags.require else None,
        expected=plan.expected_failures if plan else None,
        untested=plan.untested if plan else None,
        unread=new.damaged | (old.damaged if old else {}),
    )

    if summary := flags.summary or os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(summary).open("a", encoding="utf-8") as file:
            file.write(verdict.to_markdown())
    out.document(
        {
            "ok": verdict.ok,
            "findings": [finding.to_json() for finding in verdict.findings],
            "cells": [{"id": cell, "baseline": was, "status": now} for cell, (was, now) in verdict.cells.items()],
        }
    )
    for finding in verdict.findings:
        # On one line: a line of its own that starts with `::` would be a command to GitHub's runner.
        text = " ".join(f"{finding.cell or 'all cells'}: {finding.message} [{finding.rule}]".split())
        out.say(f"{'error' if finding.fails else 'warning'}: {text}", "red" if finding.fails else "yellow")
    out.say(verdict.headline, "bold")
    return 0 if verdict.ok else 1
