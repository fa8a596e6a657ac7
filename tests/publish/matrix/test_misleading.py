"""Ordinary situations in which a gate could open on a failure, or a badge turn green. The cards are made up."""

import json
import os
from datetime import UTC, datetime, timedelta

import pytest

from gfxforge.base.ladder import LADDER, Status
from gfxforge.evidence import Results, read_results
from gfxforge.evidence.history import History
from gfxforge.plan import Selection, make_plan
from gfxforge.publish.matrix import make_matrix
from gfxforge.publish.matrix.badges import badges
from gfxforge.publish.matrix.document import to_json
from gfxforge.publish.matrix.gate import judge
from gfxforge.publish.matrix.markdown import to_markdown
from gfxforge.publish.matrix.page import to_html
from support import CHECKOUT, gfxforge, gfxforge_json
from support.sample_records import FULL, NO_ASM, checks, content_id, on_card, pushed, record, rehearsed, saved

GREEN = LADDER[-1].colours[0]
GFX1030 = "gfx1030-rocm6.4-debian-full"
NEIGHBOUR = {"cards": [{"name": "RX 6700 XT", "real_target": "gfx1031"}], "override": "10.3.0"}


def rules(*arguments, **options):
    verdict = judge(*arguments, **options)
    return verdict.ok, [finding.rule for finding in verdict.findings]


def entry_of(plan, records, cell=NO_ASM):
    return next(entry for entry in make_matrix(plan, records).entries if entry.id == cell)


def gate(results, *flags, exit_code=1):
    findings = gfxforge_json("gate", "--results", results, *flags, exit_code=exit_code)["findings"]
    return {finding["rule"]: finding["message"] for finding in findings}


@pytest.mark.parametrize("second_is_pushed", [False, True])
def test_a_second_build_hides_no_failure(second_is_pushed):
    published = [*rehearsed(), pushed()]
    baseline = [*published, on_card("passed")]
    results = [*published, on_card("failed"), *rehearsed(image="second"), *[pushed(image="second")] * second_is_pushed]
    ok, found = rules(results, baseline)
    assert (ok, found[0]) == (False, "regression")


def test_the_published_image_stays_the_cells_and_other_builds_stand_beside_it(plan):
    records = [*rehearsed(), pushed(), on_card("passed"), *rehearsed(image="own")]
    entry = entry_of(plan, records)
    assert (entry.status, entry.doubt, entry.pull_reference) == ("passed", "", records[3].pull_reference)
    assert [evidence.content_id for evidence in entry.history.beside] == [content_id(NO_ASM + "own")]

    for failure in (record("build", "failed", image=None), on_card("failed", image="own")):
        matrix = make_matrix(plan, [*records, failure])
        assert "passed, another build failed" in badges(matrix)["gfx803.svg"]
        assert GREEN not in badges(matrix)["gfx803.svg"]
        assert "Other failures" in to_html(matrix)


def test_a_newer_build_is_judged_although_the_published_image_speaks():
    baseline = [*rehearsed(), pushed()]
    newer = [*rehearsed(image="own")[:2], record("rehearse", "rehearsed", image="own", checks=checks(x="rehearsed"))]
    assert rules([*baseline, *newer], baseline) == (False, ["regression"])


def test_records_from_the_future_are_named_and_set_aside(tmp_path):
    later, soon = (datetime.now(UTC) + timedelta(hours=hours) for hours in (87_600, 13))
    future = [record("build", "built", image="old", date=later), on_card("passed", image="old", date=later)]
    saved(tmp_path, [*future, *rehearsed(), on_card("failed", date=soon)])

    found = gate(tmp_path, "--require", "passed")

    assert set(found) == {"not-read", "new-failure", "no-evidence"}
    assert f"dated {later:%Y-%m-%d}" in found["not-read"]
    assert Results(tmp_path).evidence(future[0].content_id).status == "untested"


def test_only_cells_of_the_matrix_file_speak_for_a_target():
    plan, custom = make_plan(Selection(arch=["gfx803"])), FULL + "_custom-1a2b3c4d"
    matrix = make_matrix(plan, [on_card("failed"), on_card("passed", custom), on_card("passed", GFX1030)])
    drawn = badges(matrix)
    assert [row.best for row in matrix.rows] == [None, None]
    assert ("gfx803: failed" in drawn["gfx803.svg"], "gfx1030: untested" in drawn["gfx1030.svg"]) == (True, True)
    assert GREEN in drawn[f"{custom}.svg"]


def test_a_run_under_an_override_speaks_only_for_the_cell_that_is_meant_for_that_card(plan):
    passed, failed = ([*rehearsed(GFX1030), on_card(word, GFX1030, **NEIGHBOUR)] for word in ("passed", "failed"))
    assert rules(passed, None, [GFX1030], Status.PASSED) == (False, ["no-evidence"])
    assert rules(failed, None) == (True, ["not-counted"])
    assert entry_of(plan, passed, GFX1030).label == "rehearsed; passed on gfx1031"
    assert entry_of(plan, failed, GFX1030).label == "rehearsed; failed on gfx1031"
    assert History(passed).current.passed_on(kernel="6.8.0", target="gfx1031")

    meant = f"{GFX1030}_for-gfx1031"
    assert rules([on_card("passed", meant, **NEIGHBOUR)], None, [meant], Status.PASSED) == (True, [])
    assert rules([on_card("passed", meant)], None, [meant], Status.PASSED)[0] is False


def test_results_behind_links_are_read_once(tmp_path):
    results, card = saved(tmp_path / "results", rehearsed()), saved(tmp_path / "card", [on_card("failed")])
    (results / "card").symlink_to(card)
    (card / "back").symlink_to(results)
    assert list(gate(results)) == ["new-failure"]
    assert len(read_results([results]).records) == 4


@pytest.mark.parametrize("target", ["unmounted", "card"])
def test_a_link_that_leads_nowhere_closes_the_gate(tmp_path, target):
    (saved(tmp_path, rehearsed()) / "card").symlink_to(target)
    assert list(read_results([tmp_path]).damaged) == [tmp_path / "card"]
    assert str(tmp_path / "card") in gate(tmp_path)["not-read"]


def test_a_directory_that_may_not_be_read_is_named(tmp_path, monkeypatch):
    """Root may read anything, so the refusal is planted."""
    card, scandir = saved(saved(tmp_path, rehearsed()) / "card", [on_card("failed")]), os.scandir

    def refusing(path):
        if path == card:
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert read_results([tmp_path]).damaged == {card: "Permission denied"}


def test_a_damaged_failure_closes_the_gate_and_takes_the_green_away(tmp_path, matrix_file):
    results = saved(tmp_path / "results", [*rehearsed(), on_card("passed")])
    sound = saved(tmp_path / "sound", rehearsed())
    path = Results(results).save(on_card("failed"))
    path.write_bytes(path.read_bytes()[:200])

    assert path.name in gate(results)["not-read"]
    assert "not-read" in gate(sound, "--baseline", results)
    gfxforge_json("matrix", "--results", results, "--matrix", matrix_file, "--out", tmp_path / "site")
    badge = (tmp_path / "site/badges/gfx803.svg").read_text()
    assert ("passed, 1 record not read" in badge, GREEN in badge) == (True, False)
    assert "could not be counted" in (tmp_path / "site/index.html").read_text()


def test_an_empty_baseline_is_a_finding_and_no_baseline_is_none(tmp_path):
    results = saved(tmp_path / "results", rehearsed())
    assert list(gate(results, "--baseline", saved(tmp_path / "empty", []))) == ["empty-baseline"]
    assert gate(results, exit_code=0) == {}


def rehearsal(status, image, **steps):
    bad = {name: "failed" for name, counts in steps.items() if "failed" in counts}
    listed = [{"name": x, "status": bad.get(x, "rehearsed"), "required": True, "steps": steps[x]} for x in steps]
    return [record("rehearse", status, image=image, checks=listed)]


def inspection(image, *paths):
    findings = [{"rule": "target-missing", "severity": "error", "path": path, "message": ""} for path in paths]
    return [record("inspect", "failed", image=image, findings=findings)]


@pytest.mark.parametrize(
    ("before", "now", "said"),
    [
        (
            rehearsal("rehearsed", "a", gemm={"rehearsed": 51}, conv={"rehearsed": 3}),
            rehearsal("rehearsed", "b", gemm={"rehearsed": 51}),
            "conv was rehearsed and is gone",
        ),
        (
            rehearsal("rehearsed", "a", gemm={"rehearsed": 51}),
            rehearsal("rehearsed", "b", gemm={"rehearsed": 1, "skipped": 50}),
            "gemm had 51 good steps and has 1",
        ),
        (
            rehearsal("failed", "a", gemm={"failed": 1}),
            rehearsal("failed", "b", gemm={"failed": 30}),
            "gemm failed in 1 of its steps and fails in 30",
        ),
        (
            rehearsal("failed", "a", gemm={"failed": 1}),
            rehearsal("failed", "b", gemm={"failed": 1}, conv={"failed": 1}),
            "conv was not run and is failed",
        ),
        (inspection("a", "x.so"), inspection("b", "x.so", "y.so", "z.so"), "target-missing is new in y.so"),
    ],
    ids=["check-gone", "steps-gone", "more-steps-fail", "new-check-fails", "more-libraries"],
)
def test_less_proof_or_more_faults_is_a_regression(before, now, said):
    (finding,) = judge(now, before).findings
    assert (finding.rule, said in finding.message) == ("regression", True), finding.message
    assert "regression" not in rules(before, now)[1]


def test_a_failure_is_known_only_on_the_cards_that_showed_it():
    baseline, other = [on_card("failed")], [{"name": "R9 Nano", "real_target": "gfx803"}]
    assert rules([on_card("failed", image="new", kernel="7.0")], baseline) == (True, ["known-failure"])
    assert rules([on_card("failed", image="new", cards=other)], baseline) == (False, ["new-failure"])


def test_a_build_that_failed_in_the_baseline_is_known_although_an_older_image_is_published():
    baseline = [*rehearsed(), pushed(), record("build", "failed", image=None)]
    assert rules([record("build", "failed", image=None)], baseline) == (True, ["known-failure"])


def test_the_emulators_limit_closes_the_gate_only_if_it_is_new():
    results = [*rehearsed(), record("emulate", "untested", checks=checks(gemm="unsupported"))]
    assert rules(results, None) == (True, ["not-run"])
    assert rules(results, [record("emulate", "emulated", image="old")]) == (False, ["regression", "not-run"])


def declaring(directory, **entry):
    path = directory / "matrix.yaml"
    entry = {"cell": NO_ASM, "at": "rehearse", "reason": "its kernels are <missing>"} | entry
    path.write_text(f"arch: [gfx803, gfx906]\nexpected_failures:\n  - {json.dumps(entry)}\n")
    return path


@pytest.mark.parametrize(
    ("records", "ok", "found"),
    [
        ([record("rehearse", "failed")], True, ["expected-failure"]),
        ([record("rehearse", "failed"), on_card("failed")], True, ["expected-failure"] * 2),
        ([record("inspect", "failed")], False, ["new-failure"]),
        ([record("rehearse", "failed", FULL)], False, ["new-failure"]),
        (rehearsed(), True, ["no-longer-fails"]),
        (rehearsed()[:2], True, []),
    ],
)
def test_an_expected_failure_excuses_its_step_and_the_later_ones(tmp_path, records, ok, found):
    plan = make_plan(Selection(matrix=declaring(tmp_path)))
    assert rules(records, None, expected=plan.expected_failures) == (ok, found)


def test_an_expected_failure_is_still_a_failure_and_may_not_get_worse(tmp_path):
    file, before = declaring(tmp_path), rehearsal("failed", "a", gemm={"failed": 1})
    flags = ("--matrix", file, "--optional", "gfx906-rocm6.4-debian-full")
    old, new = saved(tmp_path / "old", before), saved(tmp_path / "new", rehearsal("failed", "b", gemm={"failed": 2}))

    assert "its kernels are <missing>" in gate(old, *flags, exit_code=0)["expected-failure"]
    assert "no-evidence" in gate(old, "--matrix", file)
    assert "no-evidence" in gate(old, *flags, "--require", "rehearsed")
    assert "regression" in gate(new, *flags, "--baseline", old)
    matrix = make_matrix(make_plan(Selection(matrix=file)), before)
    cell = to_json(matrix)["cells"][0]
    assert (cell["status"], cell["expected_failure"]["at"]) == ("failed", "rehearse")
    assert "its kernels are &lt;missing&gt;" in to_html(matrix)
    assert r"its kernels are \<missing\>" in to_markdown(matrix)


@pytest.mark.parametrize(
    ("entry", "said"),
    [({"cell": "gfx803-rocm6.4-debian-noasm"}, f"Did you mean {NO_ASM}"), ({"at": "push"}, "inspect, rehearse")],
)
def test_a_mistyped_declaration_is_refused(tmp_path, entry, said):
    done = gfxforge("plan", "--matrix", declaring(tmp_path, **entry))
    assert (done.returncode, "matrix.yaml:3" in done.stderr, said in done.stderr) == (2, True, True), done.stderr


def test_an_untested_cell_says_why_until_it_has_a_record(tmp_path):
    file = tmp_path / "matrix.yaml"
    file.write_text(f"arch: gfx803\nuntested:\n  - {{cell: {NO_ASM}, reason: <No> server.}}\n")
    without, with_records = (make_matrix(make_plan(Selection(matrix=file)), each) for each in ([], rehearsed()))

    assert [to_json(each)["cells"][0]["reason"] for each in (without, with_records)] == ["<No> server.", ""]
    assert "&lt;No&gt; server." in to_html(without)
    assert r"\<No\> server." in to_markdown(without)


def test_the_gate_excuses_an_untested_cell_only_while_it_has_never_had_a_record(tmp_path):
    file, other = tmp_path / "matrix.yaml", saved(tmp_path / "other", rehearsed(FULL))
    file.write_text(f"arch: gfx803\nuntested:\n  - {{cell: {NO_ASM}, reason: No server.}}\n")

    assert "No server." in gate(other, "--matrix", file, exit_code=0)["not-run"]
    assert "no-evidence" in gate(other, "--matrix", file, "--require", "built")
    assert "no-evidence" in gate(other, "--matrix", file, "--baseline", saved(tmp_path / "old", rehearsed()))


def test_the_gate_is_open_on_the_shipped_records():
    found = gate(CHECKOUT / "results", "--matrix", CHECKOUT / "matrix.yaml", exit_code=0)
    assert "expected-failure" in found
