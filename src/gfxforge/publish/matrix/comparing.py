"""Which run of the baseline a run is held against, and in what ways it is worse."""

from collections.abc import Iterator

from gfxforge.base.ladder import Rung
from gfxforge.evidence import Evidence, Record
from gfxforge.evidence.history import History
from gfxforge.evidence.record import RecordedCheck
from gfxforge.evidence.report import Outcome
from gfxforge.publish.matrix.runs import setting

# Mildest first, as gfxcheck ranks the steps of a check.
_GRAVITY = (Outcome.FAILED, Outcome.HAZARD, Outcome.WRONG, Outcome.CRASHED, Outcome.DEVICE_ASSERTION, Outcome.TIMED_OUT)


def counterpart(record: Record, baseline: History) -> Record | None:
    """A run of the same image comes first. A failure on other cards excuses nothing, so it is never one."""
    same_image = baseline.of(record.content_id)
    if not record.rung.on_hardware:
        if record.content_id and (summed := _summed(same_image, record.rung)):
            return summed
        runs = (each for each in reversed(baseline.records) if each.kind is record.kind and not each.set_aside)
        return _summed(baseline.of(newest.content_id), record.rung) if (newest := next(runs, None)) else None
    on_cards = (same_image.on_hardware or baseline.current.on_hardware)[::-1]
    alike = [each for each in on_cards if setting(each) == setting(record)]
    passes = [each for each in on_cards if not each.failed]
    same_cards = [each for each in on_cards if (each.cards, each.override) == (record.cards, record.override)]
    return next(iter(alike or passes or same_cards), None)


def _summed(evidence: Evidence, rung: Rung) -> Record | None:
    """All that holds at a rung, as one run. Its failures may come from several."""
    success, failures = evidence.success(rung.task), evidence.failures_at(rung)
    if not failures:
        return success
    runs = filter(None, [success, *(failure.record for failure in failures)])
    checks = {check.name: check for run in runs for check in run.checks if not check.status.is_bad}
    checks |= {failure.check.name: failure.check for failure in failures if failure.check}
    return Record.model_validate(failures[-1].record.to_json() | {"checks": list(checks.values())})


def losses(record: Record, earlier: Record) -> Iterator[str]:
    """Faults that are new or worse, and required checks that prove less."""
    before = {check.name: check for check in earlier.checks}
    for check in record.faults:
        if fault := _worse_fault(before.get(check.name), check):
            yield f"{check.name} {fault}"
    yield from lost_proof(record, earlier, required=True)
    was, is_now = (
        {(finding.rule, finding.path) for finding in each.findings if finding.severity == "error"}
        for each in (earlier, record)
    )
    yield from (f"{rule} is new{path and f' in {path}'}" for rule, path in sorted(is_now - was))


def lost_proof(record: Record, earlier: Record, *, required: bool) -> Iterator[str]:
    # A partial run may rightly leave a check out. So may another machine, if the check needs two cards.
    if not record.whole or setting(record) != setting(earlier):
        return
    checks = {check.name: check for check in record.checks}
    for before in (check for check in earlier.checks if check.required == required):
        now = checks.get(before.name)
        if before.status.is_good and not (now and (now.status.is_good or now in record.faults)):
            yield f"{before.name} was {before.status} and is {now.status if now else 'gone'}"
        elif now and now.good_steps < before.good_steps and now.bad_steps <= before.bad_steps:
            yield f"{before.name} had {before.good_steps} good steps and has {now.good_steps}"


def _worse_fault(before: RecordedCheck | None, now: RecordedCheck) -> str | None:
    if not (before and before.status.is_bad) or _GRAVITY.index(now.status) > _GRAVITY.index(before.status):
        return f"was {before.status if before else 'not run'} and is {now.status}"
    if now.bad_steps > before.bad_steps > 0:
        return f"failed in {before.bad_steps} of its steps and fails in {now.bad_steps}"
    return None
