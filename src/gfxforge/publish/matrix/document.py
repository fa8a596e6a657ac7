"""matrix.json."""

from dataclasses import asdict
from typing import Any

from gfxforge.base.ladder import Status
from gfxforge.evidence import Record
from gfxforge.evidence.store import file_name
from gfxforge.publish.matrix.model import Entry, Matrix
from gfxforge.publish.matrix.runs import outcome_counts, tallies

FORMAT = 1
_RUN_KEYS = {"kind", "date", "cards", "kernel", "driver", "override", "log_url"}


def to_json(matrix: Matrix) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "date": matrix.date.isoformat() if matrix.date else None,
        "counts": matrix.counts,
        "unread": len(matrix.unread),
        "targets": [
            {"arch": row.arch, "cards": row.cards, "best": row.best.id if row.best else None} for row in matrix.rows
        ],
        "cells": [_cell(entry) for entry in matrix.entries],
    }


def _cell(entry: Entry) -> dict[str, Any]:
    evidence = entry.evidence
    return {
        "id": entry.id,
        "arch": entry.name.runs_on,
        "rocm": entry.name.rocm,
        "stack": entry.name.vendor,
        "tensile": entry.name.tensile,
        "status": entry.status,
        "reason": entry.reason,
        "failed_at": evidence.failed_at,
        "conflict": evidence.conflict,
        "hardware": _hardware(entry),
        "ever_built": entry.history.ever_built,
        "untried_recipes": entry.untried_recipes,
        "content_id": entry.history.content_id,
        "size_bytes": entry.size_bytes,
        "pull": entry.pull_reference,
        "components": [component.model_dump() for component in entry.components],
        "runs": [_run(record) for record in evidence.verdicts],
        "coverage": [each.model_dump(exclude={"which"}) for each in evidence.coverage],
        "missing": [rung.task for rung in evidence.missing],
        "older_judge": entry.older_judge,
        "stale": [{"content_id": earlier.content_id, "status": earlier.status} for earlier in entry.history.others],
        "listed": entry.is_listed,
        "expected_failure": entry.expected_failure and entry.expected_failure.model_dump(exclude={"cell"}),
        "other_failures": [file_name(record) for record in entry.other_failures],
        "unread": entry.unread,
        "tested_on": [asdict(tally) for tally in tallies(entry)],
    }


def _hardware(entry: Entry) -> Status:
    results = {record.status for record in entry.evidence.on_hardware}
    return Status.FAILED if "failed" in results else Status.PASSED if results else Status.UNTESTED


def _run(record: Record) -> dict[str, Any]:
    facts = record.model_dump(mode="json", include=_RUN_KEYS)
    return facts | {
        "status": record.result,
        "reason": record.why,
        "checks": outcome_counts(record),
        "record": file_name(record),
    }
