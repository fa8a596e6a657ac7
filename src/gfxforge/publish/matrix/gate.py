"""Judges one set of results against an earlier one. More results never take back a failure."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from gfxforge.base.ladder import LADDER, RUNGS, Status, height
from gfxforge.evidence import Evidence, Record
from gfxforge.evidence.history import History, histories
from gfxforge.plan.matrixfile import Declaration, ExpectedFailure
from gfxforge.publish.matrix.comparing import counterpart, losses, lost_proof
from gfxforge.publish.matrix.runs import setting
from gfxforge.publish.matrix.verdict import GateFinding, Verdict

_NAMED = 5
# Each is a rule and a message.
Found = Iterator[tuple[str, str]]


def judge(
    results: Sequence[Record],
    baseline: Sequence[Record] | None,
    required: Collection[str] | None = None,
    rung: Status | None = None,
    *,
    expected: Mapping[str, ExpectedFailure] | None = None,
    untested: Mapping[str, Declaration] | None = None,
    unread: Mapping[Path, str] | None = None,
) -> Verdict:
    """The required cells must have a verdict, and reach `rung` if there is one. With a rung alone, all must."""
    now, before = histories(results), histories(baseline or ())
    findings = [GateFinding("not-read", None, f"{path} does not count: {why}") for path, why in (unread or {}).items()]
    if not _has_verdicts(now):
        findings.append(GateFinding("nothing-ran", None, "The results hold no verdict on any cell."))
    if baseline is not None and not _has_verdicts(before):
        findings.append(GateFinding("empty-baseline", None, "The baseline holds no verdict to compare with."))
    cells = {}
    for cell in sorted({*now, *before, *(required or ())}):
        new, old, declared = now.get(cell) or History(), before.get(cell) or History(), (expected or {}).get(cell)
        cells[cell] = (old.current.status, new.current.status)
        lack = _lack(new.current, rung) if (rung if required is None else cell in required) else None
        if lack and not (rung or new.records or old.records) and (excuse := (untested or {}).get(cell)):
            findings.append(GateFinding("not-run", cell, f"It has no records, as expected: {excuse.reason}"))
            continue
        found = (
            *_empty_runs(new.current),
            *_changes(new, old, declared),
            *([("no-evidence", lack)] if lack else _lost(new.current, old.current)),
            *(_recovered(new.current, declared) if declared else ()),
        )
        findings += (GateFinding(rule, cell, text) for rule, text in dict.fromkeys(found))
    return Verdict(sorted(findings, key=lambda finding: not finding.fails), cells)


def _has_verdicts(cells: Mapping[str, History]) -> bool:
    return any(evidence.verdicts for history in cells.values() for evidence in (history.current, *history.others))


def _lack(evidence: Evidence, rung: Status | None) -> str | None:
    if not evidence.verdicts:
        return "It is required, and has no verdict."
    failed_on_the_way = evidence.failed_at and height(evidence.failed_at) <= height(rung)
    if rung and (failed_on_the_way or height(evidence.reached) < height(rung)):
        return f"It must be {rung}, and is {evidence.status}."
    return None


def _empty_runs(evidence: Evidence) -> Found:
    """A run whose checks were all skipped has no failure, and must not look good for that."""
    for rung in (rung for rung in LADDER if rung.runs_suite):
        empty = [
            record
            for record in evidence.records
            if record.kind is rung.task
            and record.result is Status.UNTESTED
            and not (rung.on_hardware and record.stand_in)
            and (record.whole or not any(check.status.is_good for check in record.checks))
        ]
        if empty and not evidence.latest(rung.task):
            # What the emulator cannot run is our limit. If it could in the baseline, `_lost` says so.
            rule = "not-run" if rung.yields_to_hardware else "nothing-ran"
            yield rule, f"Its {rung.noun} came to no verdict: {empty[-1].reason}"


def _changes(new: History, old: History, declared: ExpectedFailure | None) -> Found:
    """Judges what speaks for the cell or is newer, and every failure: no other build and no later run undoes one."""
    known = {record.id for record in old.records}
    speaking = {record.id for record in new.current.verdicts}
    judged = speaking | {record.id for evidence in new.beside for record in evidence.verdicts}
    for record in new.records:
        failed = record.failed
        if not (record.id in speaking if record.id in known else failed or record.id in judged):
            continue
        what = _title(record, new)
        if record.set_aside:
            yield "not-counted", f"{what} failed, but does not count: {record.set_aside}."
            continue
        earlier = record if record.id in known else counterpart(record, old)
        is_declared = declared and height(record.rung.status) >= height(RUNGS[declared.at].status)
        if failed and not (earlier and earlier.failed):
            if declared and is_declared:
                yield "expected-failure", f"{what} failed, as expected: {declared.reason}"
            elif earlier:
                yield "regression", f"{what} failed, where the baseline is {earlier.status}: {record.why}"
            else:
                yield "new-failure", f"{what} failed: {record.why}"
        elif worse := list(losses(record, earlier)) if earlier else []:
            yield "regression", f"{what} got worse: {_listed(worse)}."
        elif failed:
            yield "known-failure", f"{what} failed, as in the baseline: {record.why}"
        if earlier and (lost := list(lost_proof(record, earlier, required=False))):
            yield "not-run", f"{what} proves less, in checks that are not required: {_listed(lost)}."


def _listed(losses: Sequence[str]) -> str:
    return ", ".join(losses[:_NAMED]) + (f", and {len(losses) - _NAMED} more" if len(losses) > _NAMED else "")


def _title(record: Record, history: History) -> str:
    where = f" on {setting(record)}" if record.rung.on_hardware else ""
    if record.content_id and record.content_id != history.content_id:
        return f"The {record.rung.noun} of its other image {record.content_id[:19]}{where}"
    return f"Its {record.rung.noun}{where}"


def _recovered(evidence: Evidence, declared: ExpectedFailure) -> Found:
    runs = [record for record in evidence.verdicts if record.kind is declared.at]
    if runs and not any(record.failed for record in runs):
        cure = "Take it out of expected_failures, or name a later step."
        yield "no-longer-fails", f"Its {runs[0].rung.noun} was expected to fail, and did not. {cure}"


def _lost(new: Evidence, old: Evidence) -> Found:
    if old.verdicts and not new.records:
        yield "not-run", f"It has no records; the baseline is {old.status}."
        return
    for rung in (rung for rung in LADDER[1:] if not rung.on_hardware):
        if old.latest(rung.task) and not new.failures and height(new.reached) < height(rung.status):
            yield "regression", f"It is only {new.status}: the baseline has its {rung.noun}, and these results none."
            break
    # A runner that is switched off is no fault of the image. `--require passed` insists.
    if old.on_hardware and not new.on_hardware:
        yield "not-run", "It ran on a card in the baseline, and not now."
