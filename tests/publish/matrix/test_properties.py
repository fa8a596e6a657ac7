"""Seeded histories of many machines, with clocks that disagree. The cards are made up."""

import random
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from gfxforge.base.ladder import LADDER, Status
from gfxforge.evidence import Evidence
from gfxforge.evidence.history import histories
from gfxforge.evidence.store import file_name
from gfxforge.publish.matrix import make_matrix
from gfxforge.publish.matrix.badges import badges
from gfxforge.publish.matrix.document import to_json
from gfxforge.publish.matrix.gate import judge
from gfxforge.publish.matrix.markdown import to_markdown
from gfxforge.publish.moving_tags import _best_pushed
from support.sample_records import FULL, NO_ASM, checks, content_id, on_card, record

CELLS = (NO_ASM, FULL, FULL + "_custom-1a2b3c4d", "gfx1030-rocm6.4-debian-full")
# A card runs the first two.
CHECKS = ("gemm", "copy", "conv")
REPOSITORY = "registry.example/forge"
SEEDS = range(60)


def suite_run(dice, rung, cell, image, *, failed, **facts):
    """Whole or partial, and now and then on an image that the user has changed."""
    names, as_shipped = dice.sample(CHECKS, dice.choice((1, 2, 3, 3, 3))), dice.random() < 0.9
    outcomes = dict.fromkeys(names, rung.status.value) | (
        {names[0]: dice.choice(("wrong", "hazard"))} if failed else {}
    )
    facts |= {"checks": checks(**outcomes), "as_shipped": as_shipped, "whole": as_shipped and len(names) == len(CHECKS)}
    return record(rung.task, "failed" if failed else rung.status, cell, image, **facts)


def machine(dice):
    """Few images and few moments, so that machines meet on the same ones."""
    clock, records = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=dice.randrange(6)), []
    for _ in range(dice.randint(1, 4)):
        cell, image = dice.choice(CELLS), dice.choice("abc")
        for rung in LADDER[dice.choice((0, 0, -1)) :]:
            clock += timedelta(hours=dice.randrange(2))
            failed = dice.random() < 0.12
            if rung.on_hardware:
                target = dice.choice([cell.partition("-")[0]] * 5 + ["gfx1031"])
                cards = [{"name": dice.choice("xy"), "real_target": target}]
                facts = {"cards": cards, "kernel": dice.choice(("6.8", "6.12")), "date": clock}
                records.append(on_card("failed" if failed else "passed", cell, image, **facts))
            elif rung.runs_suite:
                records.append(suite_run(dice, rung, cell, image, date=clock, failed=failed))
            else:
                made = None if failed and rung is LADDER[0] else image
                records.append(record(rung.task, "failed" if failed else rung.status, cell, made, date=clock))
            if failed or dice.random() < 0.15:
                break
        if records[-1].content_id and dice.random() < 0.4:
            where = {"repository": REPOSITORY, "digest": content_id(image)}
            records.append(record("push", "built", cell, image, date=clock, **where))
    return records


def merged(machines):
    return list({each.id: each for records in machines for each in records}.values())


def world(seed):
    dice = random.Random(seed)
    return dice, merged(machine(dice) for _ in range(3)), [machine(dice) for _ in range(6)]


def counts(run):
    return run.as_shipped is not False and not run.other_targets


def blamed(results, baseline):
    """The cells that the gate is closed on for a failed run."""
    findings = judge(results, baseline).findings
    return {finding.cell for finding in findings if finding.fails and " failed" in finding.message}


@pytest.mark.parametrize("seed", SEEDS)
def test_more_records_never_open_the_gate_on_a_failure(seed):
    _, baseline, machines = world(seed)
    for against in (baseline, None):
        growing = [blamed(merged(machines[:count]), against) for count in range(1, len(machines) + 1)]
        assert all(fewer <= more for fewer, more in pairwise(growing))
    failed = {each.cell for each in merged(machines) if each.status == "failed" and counts(each)}
    assert growing[-1] == failed


@pytest.mark.parametrize("seed", SEEDS)
def test_the_matrix_names_every_failure_and_is_green_only_without_doubt(plan, seed):
    records = merged(world(seed)[2])
    matrix = make_matrix(plan, records)
    cells, drawn = to_json(matrix)["cells"], badges(matrix)
    named = {run["record"] for cell in cells for run in cell["runs"] if run["status"] == "failed"}
    named |= {name for cell in cells for name in cell["other_failures"]}
    assert named == {file_name(each) for each in records if each.status == "failed"}

    for cell in (cell for cell in cells if LADDER[-1].colours[0] in drawn[f"{cell['id']}.svg"]):
        own = [each for each in records if (each.cell, each.content_id) == (cell["id"], cell["content_id"])]
        on_its_cards = [each.status for each in own if each.cards and each.cards[0].arch == cell["arch"]]
        assert set(on_its_cards) == {"passed"}


@pytest.mark.parametrize("seed", SEEDS)
def test_only_a_push_displaces_a_published_image(seed):
    _, known, machines = world(seed)
    unpublished = [each for each in merged(machines) if each.kind != "push"]
    before, after = histories(known), histories(merged([known, unpublished]))
    for cell in {each.cell for each in known if each.kind == "push"}:
        assert after[cell].content_id == before[cell].content_id
        if any(each.status is Status.FAILED for each in before[cell].current.on_hardware):
            assert after[cell].current.status is Status.FAILED


@pytest.mark.parametrize("seed", SEEDS)
def test_the_order_of_merging_never_matters(plan, seed):
    dice, baseline, machines = world(seed)

    def outcome(results, old):
        matrix = make_matrix(plan, results)
        return judge(results, old, CELLS, Status.PASSED), to_json(matrix), to_markdown(matrix), badges(matrix)

    records = merged(machines)
    shuffled = (dice.sample(each, len(each)) for each in (records, baseline))
    assert outcome(*shuffled) == outcome(records, baseline)


def one_image(seed, rung):
    """Runs of one rung, and sometimes a card's, on one image."""
    dice, runs = random.Random(seed), []
    for failed in (dice.random() < 0.35 for _ in range(dice.randint(1, 7))):
        if rung.on_hardware or dice.random() < 0.1:
            runs.append(on_card("failed" if failed and rung.on_hardware else "passed"))
        elif rung.runs_suite:
            runs.append(suite_run(dice, rung, NO_ASM, "first", failed=failed))
        else:
            runs.append(record(rung.task, "failed" if failed else rung.status))
    return runs


def unanswered(runs, rung):
    """The rule, written a second time: the checks whose last word at this rung is a failure."""
    words = {}
    for run in (run for run in runs if run.kind is rung.task and counts(run)):
        for name, status in [(check.name, check.status) for check in run.checks] or [("all", run.status)]:
            if not (rung.on_hardware and words.get(name)):
                words[name] = status != rung.status
    if rung.status == "emulated":
        words |= {check.name: False for run in runs if run.cards for check in run.checks}
    return {name for name, is_bad in words.items() if is_bad}


@pytest.mark.parametrize("rung", LADDER, ids=lambda rung: rung.task)
def test_a_failure_stands_until_that_very_check_passes(rung):
    seen = set()
    for runs in (one_image(seed, rung) for seed in range(400)):
        evidence, expected = Evidence(runs), unanswered(runs, rung)
        assert {failure.check.name if failure.check else "all" for failure in evidence.standing} == expected
        assert (evidence.status == "failed") == bool(expected)
        assert not (expected and judge(runs, None).ok)
        # A run on a changed image neither condemns nor clears.
        assert Evidence(filter(counts, runs)).status in (evidence.status, "untested")
        seen.add((any(run.failed for run in runs), bool(expected)))
    assert seen >= {(False, False), (True, True), (not rung.on_hardware, False)}


@pytest.mark.parametrize("seed", SEEDS)
def test_no_failed_image_gets_a_tag_and_the_default_is_best_unless_it_has_failed(plan, seed):
    row = make_matrix(plan, merged(world(seed)[2])).row("gfx803")
    default, tagged = next(entry for entry in row.entries if entry.id == NO_ASM), _best_pushed(row, REPOSITORY)
    assert not (tagged and tagged.evidence.standing)
    if default.status != "failed":
        assert (row.best, tagged or default) == (default, default)


def test_the_histories_reach_every_rule_that_compares(plan):
    worlds = [world(seed) for seed in SEEDS]
    rules = {finding.rule for _, old, new in worlds for finding in judge(merged(new), old).findings}
    assert rules >= {"regression", "new-failure", "known-failure", "not-counted", "not-run"}
    entries = [entry for _, _, new in worlds for entry in make_matrix(plan, merged(new)).entries]
    assert any(entry.status == "passed" and not entry.doubt for entry in entries)
    assert any(entry.evidence.conflict for entry in entries)
