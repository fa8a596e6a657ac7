import pytest

from gfxforge.evidence import Evidence
from gfxforge.evidence.history import History
from support.sample_records import NO_ASM, checks, content_id, on_card, pushed, record, rehearsed


def test_each_run_climbs_one_rung():
    records = [*rehearsed(), on_card("passed")]
    statuses = [Evidence(records[:length]).status for length in range(5)]
    assert statuses == ["untested", "built", "inspected", "rehearsed", "passed"]


def test_a_later_pass_does_not_erase_a_failure_on_a_card():
    evidence = Evidence([*rehearsed(), on_card("failed", kernel="6.12"), on_card("passed", kernel="6.14")])
    assert (evidence.status, evidence.conflict, evidence.failed_at) == ("failed", True, "passed")
    assert evidence.passed_on(kernel="6.14", target="gfx803")
    assert not evidence.passed_on(kernel="6.12", target="gfx803")
    assert not evidence.passed_on(kernel="6.14", target="gfx900")


def test_a_run_that_failed_as_a_whole_stands_until_a_whole_one_passes():
    first, failure = rehearsed(), record("rehearse", "failed")
    assert (Evidence([*first, failure]).status, Evidence([*first, failure]).failed_at) == ("failed", "rehearsed")
    assert Evidence([*rehearsed(), failure]).status == "rehearsed"


@pytest.mark.parametrize(
    "facts",
    [
        {"status": "failed", "stand_in": "computing"},
        {"status": "failed", "whole": False},
        {"status": "failed", "arch": "gfx1030"},
        {"status": "untested", "checks": checks(gemm="skipped")},
    ],
)
def test_some_runs_move_no_status(facts):
    evidence = Evidence([*rehearsed(), on_card(**facts)])
    assert (evidence.status, evidence.on_hardware) == ("rehearsed", [])


def test_a_changed_image_starts_again():
    history = History([*rehearsed(image="old"), on_card("passed", image="old"), *rehearsed(image="new")])
    assert (history.current.status, history.stale.status) == ("rehearsed", "passed")


def test_a_late_run_on_the_old_image_is_stale_too():
    history = History([*rehearsed(image="old"), *rehearsed(image="new"), on_card("passed", image="old")])
    assert (history.content_id, history.current.status) == (content_id(NO_ASM + "new"), "rehearsed")


def test_evidence_returns_with_the_image():
    records = [*rehearsed(image="a"), on_card("passed", image="a"), *rehearsed(image="b"), pushed(image="a")]
    assert (History(records).current.status, History(records).stale) == ("passed", None)


def test_a_failed_build_is_the_present():
    history = History([*rehearsed(), record("build", "failed", image=None)])
    assert (history.current.status, history.current.failed_at, history.stale.status) == ("failed", "built", "rehearsed")
