import pytest

from gfxforge.base.ladder import Status
from gfxforge.publish.matrix.gate import judge
from support import gfxforge, gfxforge_json
from support.sample_records import FULL, NO_ASM, checks, on_card, record, rehearsed, saved


def rules(results, baseline=None, required=None, rung=None):
    verdict = judge(results, baseline, required, rung and Status(rung))
    return verdict.ok, [finding.rule for finding in verdict.findings]


def with_card(status, image="first", **facts):
    return [*rehearsed(image=image), on_card(status, image=image, **facts)]


def test_the_same_and_better_results_pass():
    assert rules(with_card("passed", "new"), with_card("passed")) == (True, [])
    assert rules(with_card("passed", "new"), with_card("failed")) == (True, [])
    assert rules(rehearsed()) == (True, [])


@pytest.mark.parametrize(
    "now",
    [
        lambda: with_card("failed", "new"),
        lambda: with_card("failed", "new", kernel="7.0"),
        lambda: [record("build", "failed", image=None)],
        lambda: [*rehearsed()[:2], record("rehearse", "failed")],
        lambda: rehearsed(image="new")[:1],
        lambda: [*rehearsed()[:2], record("rehearse", "rehearsed", checks=checks(gemm="skipped", x="rehearsed"))],
    ],
    ids=["card", "other-kernel", "build", "rehearsal", "unchecked", "check-skipped"],
)
def test_a_regression_fails(now):
    ok, found = rules(now(), with_card("passed"))
    assert (ok, found[0]) == (False, "regression")


def test_a_known_failure_passes_until_it_gets_worse():
    assert rules(with_card("failed")) == (False, ["new-failure"])
    assert rules(with_card("failed", "new"), with_card("failed")) == (True, ["known-failure"])
    worse = with_card("failed", "new", checks=checks(gemm="wrong", copy="crashed"))
    (finding,) = judge(worse, with_card("failed")).findings
    assert (finding.rule, "copy was passed and is crashed" in finding.message) == ("regression", True)


def emulation(image, whole=True, optional=None, **outcomes):
    listed = [*checks(**outcomes), *([{"name": "extra", "status": optional}] if optional else [])]
    status = "emulated" if set(outcomes.values()) == {"emulated"} else "failed"
    return record("emulate", status, image=image, checks=listed, whole=whole, as_shipped=True)


def test_a_failure_that_grows_graver_is_a_regression():
    assert rules([emulation("new", gemm="wrong")], [emulation("old", gemm="hazard")]) == (False, ["regression"])
    assert rules([emulation("new", gemm="hazard")], [emulation("old", gemm="wrong")]) == (True, ["known-failure"])


def test_a_lost_optional_check_warns():
    old, new = (emulation(word, gemm="emulated", optional=word) for word in ("emulated", "not-emulated"))
    assert rules([new], [old]) == (True, ["not-run"])
    assert rules([old], [new]) == (True, [])


def test_partial_runs_are_judged_and_compared_by_their_checks():
    whole, first = emulation("old", a="wrong", b="wrong", c="emulated"), emulation("new", False, a="wrong")
    assert rules([first]) == (False, ["new-failure"])
    assert rules([first], [whole]) == (True, ["known-failure"])
    assert rules([whole], [first, emulation("new", False, b="wrong")]) == (True, ["known-failure"])
    assert rules([first], [whole, emulation("old", False, a="emulated")]) == (False, ["regression"])


def test_a_failing_inspection_can_get_worse_too():
    def failing(*names):
        return [record("inspect", "failed", findings=[{"rule": x, "severity": "error", "message": ""} for x in names])]

    assert rules(failing("a"), failing("a")) == (True, ["known-failure"])
    assert rules(failing("a", "b"), failing("a")) == (False, ["regression"])


def test_a_card_is_compared_with_itself_under_the_same_kernel():
    baseline = [*with_card("passed", kernel="6.8"), on_card("failed", kernel="6.12")]
    assert rules(with_card("failed", "new", kernel="6.12"), baseline) == (True, ["known-failure"])
    assert rules(with_card("failed", "new", kernel="6.8"), baseline) == (False, ["regression"])


def test_results_that_include_the_baseline_are_no_worse_than_it():
    flaky = [*with_card("failed"), on_card("passed")]
    assert rules(flaky, flaky) == (True, ["known-failure"])


def test_a_dead_runner_warns_unless_a_pass_is_required():
    assert rules(rehearsed(), with_card("passed"), [NO_ASM]) == (True, ["not-run"])
    assert rules(rehearsed(), with_card("passed"), [NO_ASM], "passed") == (False, ["no-evidence"])


def test_a_required_cell_needs_evidence_for_its_current_image():
    assert rules(rehearsed(), required=[NO_ASM, FULL]) == (False, ["no-evidence"])
    assert rules([*with_card("passed", "old"), *rehearsed()], rung="passed") == (False, ["no-evidence"])
    assert rules(with_card("untested", stand_in="computing"), rung="passed") == (False, ["no-evidence"])
    assert rules(rehearsed(), rehearsed(FULL)) == (True, ["not-run"])


def test_a_known_failure_is_not_a_pass():
    mixed = [*with_card("failed"), on_card("passed")]
    assert rules(mixed, mixed, rung="rehearsed")[0]
    assert not rules(mixed, mixed, rung="passed")[0]


def test_a_run_in_which_nothing_ran_fails():
    assert rules([]) == (False, ["nothing-ran"])
    assert rules(with_card("untested", checks=checks(gemm="skipped", copy="skipped"))) == (False, ["nothing-ran"])
    assert rules(with_card("untested", checks=[], whole=False)) == (False, ["nothing-ran"])
    assert rules(with_card("untested", whole=False)) == (True, [])


def test_the_task_exits_1_and_adds_to_the_job_summary(tmp_path):
    old = saved(tmp_path / "old", with_card("passed"))
    new = saved(tmp_path / "new", with_card("failed", "new", reason="wrong\n::error::made up"))
    summary = tmp_path / "summary.md"
    summary.write_text("An earlier step.\n")

    done = gfxforge("gate", "--results", new, "--baseline", old, env={"GITHUB_STEP_SUMMARY": str(summary)})

    assert done.returncode == 1
    assert not any(line.lstrip().startswith("::") for line in done.stdout.splitlines())
    assert summary.read_text().startswith("An earlier step.\n## The gate is closed: 1 error.")
    assert f"| {NO_ASM} | ✔ passed | ✘ failed |" in summary.read_text()
    assert gfxforge_json("gate", "--results", old, "--arch", "RX 580", "--require", "passed")["ok"]


def test_a_mistyped_baseline_or_rung_does_not_open_the_gate(tmp_path):
    new = saved(tmp_path / "new", rehearsed())
    assert gfxforge("gate", "--results", new, "--baseline", tmp_path / "typo").returncode == 2
    assert "passed" in gfxforge_json("gate", "--results", new, "--require", "pased", exit_code=2)["error"]["next"]
